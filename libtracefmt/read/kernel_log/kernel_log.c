/* The text logs of NVIDIA's command-line profiler, nvprof, rocprof and rocprofv3. See gpu-trace(5).
 */
#include <stdio.h>

#include "io/lines.h"
#include "read/format.h"
#include "read/kernel_log/rows.h"

/* The files of all processes go into one set of lanes, as a process may have written several. */
typedef struct {
    trf_lanes lanes;
    trf_index ranks; /* by what names a process */
    trf_index seen;  /* files */
    int32_t next_rank;
    trf_log_row row;
    char room[TRF_MAX_LINE_BYTES + (64 << 10)];
} log_set;

typedef struct {
    log_set *set;
    trf_lines lines;
    trf_log_reader reader;
    bool awaits_units, has_table;
} log_file;

static trf_bid probe(const trf_input *input)
{
    const char *head = (const char *)input->head;
    if (memchr(head, '\0', input->head_size))
        return TRF_NOT_MINE;
    if (strstr(head, "_PROFILE_LOG_VERSION") || strstr(head, "== NVPROF is profiling"))
        return TRF_BY_SHAPE;
    char room[TRF_HEAD_BYTES];
    trf_log_row row;
    trf_log_header header;
    head = trf_input_text(input);
    for (size_t length; *head; head += length + (head[length] != '\0')) {
        length = strcspn(head, "\r\n");
        if (trf_log_read_header((trf_span){head, length}, room, &row, &header))
            return TRF_BY_SHAPE;
    }
    return TRF_NOT_MINE;
}

static int32_t rank_of_process(log_set *set, trf_span process, const trf_input *scope)
{
    trf_key key = trf_key_of(process.start, process.length);
    key.high += (uintptr_t)scope;
    trf_slot *slot = trf_index_claim(&set->lanes.trace->log, &set->ranks, key);
    if (slot && slot->id == TRF_NONE)
        slot->id = (uint32_t)set->next_rank++;
    return slot ? (int32_t)slot->id : 0;
}

/* rocprofv3 writes PREFIX_kernel_trace.csv, PREFIX_hip_api_trace.csv and so on for one process. */
static trf_span process_of_path(const char *path)
{
    static const char *const kinds[] = {"kernel_trace.",  "memory_copy_trace.", "hip_api_trace.",
                                        "hsa_api_trace.", "marker_api_trace.",  "rccl_api_trace."};
    for (size_t i = 0; i < TRF_COUNT_OF(kinds); i++) {
        const char *kind = strstr(basename(path), kinds[i]);
        if (kind)
            return (trf_span){path, (size_t)(kind - path)};
    }
    return trf_span_of(path);
}

/* "==23641== Profiling result:" starts the table of that process. Other files may be of other
 * hosts, where the same id means another process. */
static void take_nvprof_line(log_file *file, trf_span line)
{
    trf_span process = trf_next_word(&line);
    line = trf_trim(line);
    if (trf_span_holds(line, "Profiling result") && !trf_span_is(process, "========"))
        file->reader.rank = rank_of_process(file->set, process, file->lines.input);
    if (trf_span_holds(line, "Warning") || trf_span_holds(line, "Error"))
        trf_note(&file->set->lanes.trace->log, "%s: nvprof said: %s", file->lines.input->name,
                 trf_intern(&file->set->lanes.trace->defs, line));
}

/* "# CUDA_DEVICE 0 Tesla C2050" */
static void take_comment(log_file *file, trf_span line)
{
    trf_definitions *defs = &file->set->lanes.trace->defs;
    trf_next_word(&line);
    trf_span key = trf_next_word(&line);
    if (trf_span_is(key, "CUDA_CONTEXT") || trf_span_is(key, "OPENCL_CONTEXT")) {
        file->reader.context = trf_intern(defs, trf_trim(line));
    } else if (trf_span_is(key, "CUDA_DEVICE") || trf_span_is(key, "OPENCL_DEVICE")) {
        const char *number = trf_intern(defs, trf_next_word(&line));
        file->reader.device = trf_arena_printf(defs->log, &defs->arena, "%s (%s)",
                                               trf_intern(defs, trf_trim(line)), number);
    }
}

/* Without the quotes and empty cells that a spreadsheet adds to a line of one cell. */
static trf_span bare(trf_span line)
{
    while (line.length && strchr(",;|\"\t ", line.start[line.length - 1]))
        line.length--;
    while (line.length && strchr("\"\t ", line.start[0]))
        line = (trf_span){line.start + 1, line.length - 1};
    return line;
}

/* "method=[ contrast ] gputime=[ 3452.096 ]" */
static bool find_pairs(log_file *file, trf_span line, trf_span *fields)
{
    const char *end = line.start + line.length;
    for (const char *at = line.start; at < end;) {
        const char *open = memmem(at, (size_t)(end - at), "=[", 2);
        const char *close = open ? memchr(open, ']', (size_t)(end - open)) : NULL;
        if (!close) {
            snprintf(file->reader.fault, sizeof file->reader.fault, "expected key=[ value ]");
            return false;
        }
        for (size_t i = 0; i < LOG_FIELD_COUNT; i++) {
            const char *column = file->reader.header.table->columns[i];
            if (column &&
                trf_span_is_any_case(trf_trim((trf_span){at, (size_t)(open - at)}), column))
                fields[i] = trf_trim((trf_span){open + 2, (size_t)(close - open - 2)});
        }
        at = close + 1;
    }
    return true;
}

static bool find_cells(log_file *file, trf_span line, trf_span *fields)
{
    const trf_log_header *header = &file->reader.header;
    trf_log_row *row = &file->set->row;
    trf_log_split(line, header->separator, file->set->room, row);
    bool is_short =
        row->written < header->width && !header->table->has_short_rows && !file->awaits_units;
    if (row->has_open_quote || row->count > header->width || is_short) {
        snprintf(
            file->reader.fault, sizeof file->reader.fault,
            row->has_open_quote ? "a quote is not closed"
            : is_short
                ? "%zu cells, where the header has %zu"
                : "%zu cells, where the header has %zu; are commas in names or numbers not quoted?",
            row->written, header->width);
        return false;
    }
    for (size_t i = 0; i < LOG_FIELD_COUNT; i++)
        if (header->columns[i] < row->count)
            fields[i] = row->cells[header->columns[i]];
    return true;
}

static bool take_row(log_file *file, trf_span line)
{
    trf_span fields[LOG_FIELD_COUNT];
    for (size_t i = 0; i < LOG_FIELD_COUNT; i++)
        fields[i] = (trf_span){"", 0};
    bool has_pairs = file->reader.header.table->has_short_rows && trf_span_holds(line, "=[");
    if (!(has_pairs ? find_pairs(file, bare(line), fields) : find_cells(file, line, fields)))
        return false;
    if (file->awaits_units) {
        file->awaits_units = false;
        return trf_log_take_units(&file->reader, fields);
    }
    if (file->reader.rank == TRF_UNKNOWN)
        file->reader.rank =
            rank_of_process(file->set, process_of_path(file->lines.input->name), NULL);
    return trf_log_take_row(&file->reader, fields);
}

static bool take_header(log_file *file, trf_span line)
{
    if (!trf_log_read_header(line, file->set->room, &file->set->row, &file->reader.header))
        return false;
    const trf_log_table *table = file->reader.header.table;
    file->awaits_units = table->has_unit_row;
    file->has_table |= !table->refusal;
    return true;
}

static void take_line(log_file *file, trf_span line)
{
    trf_span text = bare(line);
    const trf_log_table *table = file->reader.header.table;
    if (!text.length)
        return;
    if (text.start[0] == '#')
        take_comment(file, text);
    else if (trf_span_starts_with(text, "=="))
        take_nvprof_line(file, text);
    else if (!table || table->refusal)
        take_header(file, line);
    else if (take_row(file, line))
        trf_doubt_last_line(&file->lines);
    else if (!take_header(file, line))
        trf_say(&file->set->lanes.trace->log,
                file->lines.unterminated && file->reader.rows ? TRF_DAMAGE : TRF_ERROR,
                "%s: line %ju%s: %s", file->lines.input->name, (uintmax_t)file->lines.number,
                file->lines.unterminated ? " seems cut off" : "", file->reader.fault);
}

static void read_file(log_set *set, trf_input *input)
{
    trf_log *log = &set->lanes.trace->log;
    log_file file = {
        .set = set, .lines.input = input, .reader = {.lanes = &set->lanes, .rank = TRF_UNKNOWN}};
    trf_slot *seen = trf_index_claim(log, &set->seen, trf_key_of(input->name, strlen(input->name)));
    if (seen && seen->id++ != TRF_NONE)
        trf_fail(log, "%s: is named twice; give each part of one run once", input->name);
    set->lanes.file = input->name;
    for (trf_span line; !trf_failed(log) && trf_next_line(&file.lines, &line);)
        take_line(&file, line);
    const trf_log_table *table = file.reader.header.table;
    if (!file.has_table)
        trf_fail(log, "%s: %s", input->name,
                 table ? table->refusal
                       : "has no header that names the columns of a trace; nvprof needs --csv "
                         "--print-gpu-trace");
    if (file.reader.instants)
        trf_note(log, "%s: left out: %ju row%s without a duration, such as page faults",
                 input->name, (uintmax_t)file.reader.instants, trf_plural(file.reader.instants));
    trf_lines_free(&file.lines);
    trf_input_close(input);
}

static bool open_logs(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    log_set *set = TRF_NEW(&trace->log, log_set, 1);
    if (!set)
        return false;
    set->next_rank = (int32_t)trace->defs.ranks.count;
    trf_lanes_init(&set->lanes, trace, inputs[0]->name);
    for (size_t i = 0; i < count && !trf_failed(&trace->log); i++)
        read_file(set, inputs[i]);
    bool opened = trf_lanes_finish(&set->lanes, 0);
    trf_index_free(&set->ranks);
    trf_index_free(&set->seen);
    free(set);
    return opened;
}

const trf_format trf_kernel_log_format = {
    .name = "kernel-log",
    .title = "GPU kernel log",
    .patterns = (const char *const[]){"cuda_profile_*.log", "opencl_profile_*.log",
                                      "*[ily]_trace.csv" /* api, kernel, memory_copy */, NULL},
    .tracer_names =
        (const char *const[]){"cuda_profile_[0-9]*.log", "opencl_profile_[0-9]*.log", NULL},
    .probe = probe,
    .open = open_logs,
};
