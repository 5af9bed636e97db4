/* The text is cut where "},{" suggests the end of an event. That is only a guess. But if a slice
 * starts after an event and parses up to the end of one, then the guess was right. Any other
 * slice goes to the file's own parser, which therefore finds every fault. */
#include "read/chrome/slices.h"

#include "base/bytes.h"
#include "base/workers.h"
#include "io/lines.h"

enum { SLICES = 16, SLICE_BYTES = 128 << 10, BLOCK_BYTES = (SLICES + 1) * SLICE_BYTES };
enum { END_OF_FIELDS = CHROME_FIELD_COUNT };

/* The events of a slice. Each is its fields that have text, as number, length and text; then
 * END_OF_FIELDS, the count and the size of its series, and they. */
typedef struct {
    trf_log *log;
    trf_bytes bytes;
    uint64_t events;
    bool is_whole;
} recording;

typedef struct {
    trf_log *log;
    trf_chrome_handler handler;
    unsigned threads;
    trf_json *json;
    trf_span slices[SLICES];
    size_t slice_count, next_slice;
    /* One set is replayed while the other is recorded. */
    recording sets[2][SLICES], *recorded, *waiting;
    size_t waiting_count;
    uint64_t events_replayed; /* and those before them */
    char *block;              /* not zeroed, which would take longer than a small file does */
} slicer;

static void record(void *context, const trf_chrome_event *event)
{
    recording *tape = context;
    size_t room = 1 + 2 * sizeof(uint32_t) + event->series.count;
    for (uint32_t left = event->given; left; left &= left - 1)
        room += 1 + sizeof(uint16_t) + event->fields[__builtin_ctz(left)].length;
    if (!TRF_RESERVE(tape->log, tape->bytes, room))
        return;
    uint8_t *out = tape->bytes.items + tape->bytes.count;
    for (uint32_t left = event->given; left; left &= left - 1) {
        *out = (uint8_t)__builtin_ctz(left);
        trf_span text = event->fields[*out];
        out = mempcpy(trf_store_le16(out + 1, (uint16_t)text.length), text.start, text.length);
    }
    *out++ = END_OF_FIELDS;
    out = trf_store_le32(out, (uint32_t)event->series_count);
    out = trf_store_le32(out, (uint32_t)event->series.count);
    if (event->series.count)
        memcpy(out, event->series.items, event->series.count);
    tape->bytes.count += room;
    tape->events++;
}

static void replay(slicer *file, const recording *tape)
{
    trf_chrome_event event = {0};
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        event.fields[i].start = "";
    uint8_t *at = tape->bytes.items;
    for (uint64_t i = 0; i < tape->events && !trf_failed(file->log); i++) {
        trf_chrome_clear_event(&event);
        while (*at != END_OF_FIELDS) {
            trf_span text = {(const char *)at + 3, trf_load_le16(at + 1)};
            event.given |= UINT32_C(1) << *at;
            event.fields[*at] = text;
            at += 3 + text.length;
        }
        event.number = ++file->events_replayed;
        event.series_count = trf_load_le32(at + 1);
        event.series = (trf_bytes){.items = at + 9, .count = trf_load_le32(at + 5)};
        at += 9 + event.series.count;
        file->handler.event(file->handler.context, &event);
    }
}

static void replay_waiting(slicer *file)
{
    for (size_t i = 0; i < file->waiting_count; i++)
        replay(file, &file->waiting[i]);
    file->waiting_count = 0;
}

static void run_task(void *context, unsigned worker, size_t task)
{
    (void)worker;
    slicer *file = context;
    if (!task) {
        replay_waiting(file);
        return;
    }
    /* A copy, so that threads do not write to one line of the cache. */
    recording tape = {.log = file->log, .bytes = file->recorded[task - 1].bytes};
    tape.bytes.count = 0;
    tape.is_whole =
        trf_json_parse_more_events(file->json, file->slices[file->next_slice + task - 1],
                                   (trf_chrome_handler){&tape, record, NULL});
    file->recorded[task - 1] = tape;
}

/* Takes slices up to the first that is not whole. */
static void parse_side_by_side(slicer *file)
{
    size_t count = file->slice_count - file->next_slice;
    recording *tapes = file->recorded;
    trf_share_tasks(1 + count, file->threads, run_task, file);
    file->recorded = file->waiting;
    file->waiting = tapes;
    file->events_replayed = trf_json_event_count(file->json);
    for (; file->waiting_count < count && tapes[file->waiting_count].is_whole;
         file->waiting_count++)
        trf_json_skip(file->json, file->slices[file->next_slice++].length,
                      tapes[file->waiting_count].events);
}

static bool parse_alone(slicer *file, trf_span text)
{
    replay_waiting(file);
    return !trf_failed(file->log) && trf_json_parse(file->json, text);
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* Just after the first brace of the next "},{", or NULL. */
static const char *find_cut(const char *at, const char *end)
{
    while ((at = memchr(at, '}', (size_t)(end - at)))) {
        const char *comma = skip_blanks(++at, end);
        const char *next = comma < end && *comma == ',' ? skip_blanks(comma + 1, end) : end;
        if (next < end && *next == '{')
            return at;
    }
    return NULL;
}

/* Leaves in `text` what follows the last cut. False after a fault. */
static bool parse_slices(slicer *file, trf_span *text)
{
    const char *end = text->start + text->length;
    file->slice_count = file->next_slice = 0;
    for (const char *cut;
         text->length > SLICE_BYTES && (cut = find_cut(text->start + SLICE_BYTES, end));
         *text = (trf_span){cut, (size_t)(end - cut)})
        file->slices[file->slice_count++] = (trf_span){text->start, (size_t)(cut - text->start)};
    /* One try a block bounds the work that is lost where the guesses are bad. */
    for (bool may_try = file->threads > 1; file->next_slice < file->slice_count;) {
        if (may_try && trf_json_is_after_event(file->json)) {
            parse_side_by_side(file);
            may_try = false;
        } else if (!parse_alone(file, file->slices[file->next_slice++])) {
            return false;
        }
    }
    return !trf_failed(file->log);
}

/* False after a fault. */
static bool parse_blocks(slicer *file, trf_input *input)
{
    size_t size = trf_input_read(input, file->block, BLOCK_BYTES);
    size_t mark = trf_byte_order_mark(input, (const uint8_t *)file->block, size);
    trf_json_skip(file->json, mark, 0);
    for (trf_span text = {file->block + mark, size - mark}; parse_slices(file, &text);) {
        if (size < BLOCK_BYTES)
            return parse_alone(file, text);
        if (!file->slice_count && !parse_alone(file, text))
            return false;
        size = file->slice_count ? text.length : 0;
        memmove(file->block, text.start, size);
        size += trf_input_read(input, file->block + size, BLOCK_BYTES - size);
        text = (trf_span){file->block, size};
    }
    return false;
}

bool trf_parse_chrome(trf_input *input, unsigned threads, trf_chrome_handler handler)
{
    trf_log *log = input->files->log;
    slicer *file = TRF_NEW(log, slicer, 1);
    if (!file)
        return false;
    file->log = log;
    file->handler = handler;
    file->threads = threads;
    file->recorded = file->sets[0];
    file->waiting = file->sets[1];
    file->block = trf_grow(log, NULL, &(size_t){0}, BLOCK_BYTES + TRF_JSON_SLACK, 1);
    file->json = file->block ? trf_json_new(log, input->name, handler) : NULL;
    if (file->json)
        trf_json_finish(file->json, parse_blocks(file, input));
    for (size_t i = 0; i < SLICES; i++) {
        free(file->sets[0][i].bytes.items);
        free(file->sets[1][i].bytes.items);
    }
    free(file->block);
    free(file);
    return !trf_failed(log);
}
