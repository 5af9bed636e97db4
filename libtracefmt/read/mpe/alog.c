/* The reader of ALOG, the text that Upshot read: "type process task data cycle time comment". */
#include "io/lines.h"
#include "read/format.h"
#include "read/mpe/legacy.h"

enum {
    CREATOR = -1,
    EVENT_COUNT = -2,
    LAST_TIME = -7,
    EVENT_NAME = -9,
    ROLLOVER = -11,
    STATE = -13,
    LAST_HEADER = -100
};
enum { PROBED_LINES = 8 };

typedef struct {
    int32_t type, process, task, data, cycle;
    int64_t microseconds;
    trf_span comment;
} fields;

typedef struct {
    trf_legacy_log *log;
    trf_lines lines;
    int64_t rollover;
    int64_t promised_events, events;
    int64_t promised_end, last_microseconds;
    uint64_t title_line; /* 0 if it has none */
    bool has_records;
} reader;

static bool split(trf_span line, fields *record)
{
    int32_t *integers[] = {&record->type, &record->process, &record->task, &record->data,
                           &record->cycle};
    for (size_t i = 0; i < TRF_COUNT_OF(integers); i++)
        if (!trf_legacy_next_integer(&line, integers[i]))
            return false;
    if (!trf_parse_integer(trf_next_word(&line), &record->microseconds))
        return false;
    record->comment = trf_trim(line);
    return true;
}

static bool is_header(const fields *record)
{
    return record->type < 0 && record->type >= LAST_HEADER;
}

/* Two headers among the first lines, so that a byte-order mark or a title does not hide them. */
static trf_bid probe(const trf_input *input)
{
    const char *at = (const char *)input->head;
    int headers = 0;
    for (int i = 0; i < PROBED_LINES && *at; i++, at += strspn(at, "\r\n")) {
        trf_span line = {at, strcspn(at, "\r\n")};
        fields record;
        headers += split(line, &record) && is_header(&record) && record.type >= STATE;
        at += line.length;
    }
    return headers >= 2                                              ? TRF_BY_SHAPE
           : input->head_size && trf_ends_with(input->name, ".alog") ? TRF_BY_NAME
                                                                     : TRF_NOT_MINE;
}

static void read_header(reader *file, const fields *record)
{
    trf_span rest = record->comment;
    if (record->type == CREATOR && rest.length) {
        trf_define_metadata(&file->log->trace->defs, TRF_UNKNOWN, trf_span_of("Creator"), rest);
    } else if (record->type == EVENT_COUNT) {
        file->promised_events = record->data;
    } else if (record->type == LAST_TIME) {
        file->promised_end = record->microseconds;
    } else if (record->type == EVENT_NAME) {
        trf_legacy_name_event(file->log, record->data, rest);
    } else if (record->type == ROLLOVER) {
        file->rollover = record->microseconds;
    } else if (record->type == STATE) {
        trf_span colour = trf_next_word(&rest);
        trf_legacy_define_state(file->log, record->task, record->data, colour, trf_trim(rest));
    }
}

/* An editor may drop the last line's end. A cut leaves events missing, or an early time. */
static bool seems_cut(const reader *file, const fields *record)
{
    return file->lines.unterminated &&
           (is_header(record) || file->events + 1 < file->promised_events ||
            record->microseconds < TRF_MAX(file->last_microseconds, file->promised_end));
}

static const char *read_event(reader *file, const fields *line)
{
    trf_legacy_record record = {.rank = line->process,
                                .thread = line->task,
                                .id = line->type,
                                .data = line->data,
                                .text = line->comment};
    if (line->cycle && file->rollover <= 0)
        return "the timer has wrapped around, and no header says at what time";
    if (__builtin_mul_overflow(file->rollover, line->cycle, &record.time) ||
        __builtin_add_overflow(record.time, line->microseconds, &record.time) ||
        __builtin_mul_overflow(record.time, 1000, &record.time) || record.time > TRF_TIME_LIMIT ||
        record.time < -TRF_TIME_LIMIT)
        return "the time is out of range";
    file->events++;
    file->last_microseconds = line->microseconds;
    return trf_legacy_add_event(file->log, &record);
}

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(reader *file, trf_span line)
{
    static const char cut[] = "the file is cut off in this line";
    fields record;
    if (!split(line, &record)) {
        if (file->has_records)
            return file->lines.unterminated ? cut
                                            : "does not start with the six integers of a record";
        file->title_line = file->lines.number;
        return NULL;
    }
    file->has_records = true;
    if (seems_cut(file, &record))
        return cut;
    if (!is_header(&record))
        return read_event(file, &record);
    read_header(file, &record);
    return NULL;
}

static void read_file(trf_legacy_log *log, trf_input *input)
{
    trf_log *notices = &log->trace->log;
    reader file = {.log = log, .lines = {.input = input}};
    const char *fault = NULL;
    for (trf_span line; !fault && !trf_failed(notices) &&
                        (file.has_records || file.lines.number < PROBED_LINES) &&
                        trf_next_line(&file.lines, &line);)
        fault = trf_trim(line).length ? read_line(&file, line) : NULL;
    if (file.has_records && file.title_line)
        trf_note(notices, "%s: the text up to line %ju holds no record, and is taken for a title",
                 input->name, (uintmax_t)file.title_line);
    if (!file.has_records)
        trf_fail(notices, "%s: does not start with ALOG records: six integers between blanks",
                 input->name);
    else if (fault)
        trf_damage(notices, "%s: line %ju: %s; only the lines before it are used", input->name,
                   (uintmax_t)file.lines.number, fault);
    else if (file.events < file.promised_events)
        trf_damage(notices, "%s: line %ju: the file ends after %jd of its %jd events", input->name,
                   (uintmax_t)file.lines.number, (intmax_t)file.events,
                   (intmax_t)file.promised_events);
    else
        trf_doubt_last_line(&file.lines);
    trf_lines_free(&file.lines);
    trf_input_close(input);
}

static bool open_files(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    return trf_legacy_open(trace, inputs, count, read_file);
}

static const char *const patterns[] = {"*.alog", NULL};

const trf_format trf_alog_format = {.name = "alog",
                                    .title = "ALOG",
                                    .patterns = patterns,
                                    .tracer_names = patterns,
                                    .probe = probe,
                                    .open = open_files};
