/* The OpenCL sections of AMD's .atp files, after AMD's manual and the source of its writer. See
 * gpu-trace(5). */
#include <ctype.h>

#include "io/lines.h"
#include "read/format.h"
#include "read/lanes/device_names.h"
#include "read/lanes/lanes.h"

/* The writer pads its columns and puts nothing between them. */
enum { NAME_WIDTH = 45, DEVICE_WIDTH = 30 };

typedef enum { HEADER, TIMESTAMPS, MARKERS, SKIPPED } section;

typedef struct {
    trf_lanes lanes;
    trf_lines lines;
    trf_definitions *defs;
    int32_t rank;
    section section;
    enum { THREAD_LINE, COUNT_LINE, ENTRY_LINE } expected;
    int64_t entries_left;
    uint32_t thread_lane;
    int64_t commands, untimed_commands;
    bool has_timestamps;
} atp_file;

static trf_bid probe(const trf_input *input)
{
    return trf_starts_with(trf_input_text(input), "TraceFileVersion=") ? TRF_BY_MAGIC
                                                                       : TRF_NOT_MINE;
}

static bool take_number(trf_span *line, int64_t *number)
{
    return trf_parse_integer(trf_next_word(line), number) && *number >= 0 &&
           *number <= TRF_TIME_LIMIT;
}

static void take_setting(atp_file *file, trf_span line)
{
    const char *equals = memchr(line.start, '=', line.length);
    trf_span key = {line.start, equals ? (size_t)(equals - line.start) : 0};
    /* The environment may hold secrets, and traces get passed around. */
    if (equals && !trf_span_is(key, "EnvVar"))
        trf_define_metadata(file->defs, file->rank, key,
                            (trf_span){equals + 1, line.length - key.length - 1});
}

static void start_section(atp_file *file, trf_span title)
{
    file->section = trf_span_holds(title, "ocl Timestamp Output") ||
                            trf_span_holds(title, "APP Profiler Timestamp Output")
                        ? TIMESTAMPS
                    : trf_span_holds(title, "Perfmarker Output") ? MARKERS
                                                                 : SKIPPED;
    file->expected = THREAD_LINE;
    file->has_timestamps |= file->section == TIMESTAMPS;
    if (trf_span_holds(title, "hsa Timestamp") || trf_span_holds(title, "hsa Kernel"))
        trf_note(file->defs->log, "%s: left out: %s", file->lanes.file,
                 trf_intern(file->defs, title));
}

static uint32_t lane_of(atp_file *file, int64_t number, const char *device)
{
    trf_key key = {device != NULL, (uint64_t)number};
    uint32_t lane = trf_index_find(&file->lanes.lane_ids, key);
    if (lane != TRF_NONE)
        return lane;
    const char *name =
        trf_arena_printf(file->defs->log, &file->defs->arena, "%s %s%jd",
                         device ? device : "thread", device ? "queue " : "", (intmax_t)number);
    return trf_lanes_add_lane(
        &file->lanes, key,
        (trf_source_lane){.place = {.rank = file->rank, .thread = TRF_NONE, .name = name},
                          .order = name});
}

/* A word that fills its column runs into the next, which is `length` bytes at its end. */
static trf_span give_back(trf_span *line, trf_span word, size_t length)
{
    *line = (trf_span){line->start - length, line->length + length};
    return (trf_span){word.start, word.length - length};
}

static size_t trailing_digits(trf_span word, size_t width)
{
    size_t digits = 0;
    while (word.length - digits > width &&
           isdigit((unsigned char)word.start[word.length - digits - 1]))
        digits++;
    return digits;
}

/* Kernels and transfers have more after the device, so if nothing follows, the two ran together. */
static const char *take_device(atp_file *file, trf_span *line, bool has_handle, bool has_size)
{
    trf_span device = trf_next_word(line);
    if (device.length > DEVICE_WIDTH) {
        const char *handle =
            memmem(device.start + DEVICE_WIDTH, device.length - DEVICE_WIDTH, "0x", 2);
        if (has_handle && handle)
            device = give_back(line, device, (size_t)(device.start + device.length - handle));
        else if (has_size && !line->length)
            device = give_back(line, device, trailing_digits(device, DEVICE_WIDTH));
    }
    return trf_intern(file->defs, device);
}

/* Command number and name, four times, queue and context (each a number and a handle), device. */
static bool take_command(atp_file *file, trf_span line, trf_interval *call)
{
    trf_interval command = {.bytes = TRF_UNKNOWN};
    int64_t unused, queue;
    bool whole = take_number(&line, &unused);
    trf_span name = trf_next_word(&line);
    trf_role role = trf_span_holds(name, "_KERNEL") || trf_span_is(name, "CL_COMMAND_TASK")
                        ? TRF_ROLE_KERNEL
                        : trf_role_of_command(name);
    whole = whole && take_number(&line, &unused) && take_number(&line, &unused) &&
            take_number(&line, &command.start) && take_number(&line, &command.end) &&
            take_number(&line, &queue) && trf_next_word(&line).length &&
            take_number(&line, &unused) && trf_next_word(&line).length;
    bool has_size =
        trf_is_copy(role) || trf_span_holds(name, "COMMAND_MAP_") || trf_span_holds(name, "_FILL_");
    const char *device = take_device(file, &line, role == TRF_ROLE_KERNEL, has_size);
    if (role == TRF_ROLE_KERNEL) {
        trf_next_word(&line);
        /* A native kernel has only its handle. */
        name = trf_span_holds(name, "NATIVE") ? name : trf_next_word(&line);
    } else if (line.length) {
        whole = whole && take_number(&line, &command.bytes);
    }
    if (!whole || !name.length)
        return false;
    if (!command.start || command.end < command.start) {
        file->untimed_commands++;
        return true;
    }
    call->tie = command.tie = file->commands++;
    command.lane = lane_of(file, queue, device);
    command.label = trf_label_named(&file->lanes, name, trf_group_of_role(role), role);
    trf_add_interval(&file->lanes, &command);
    return true;
}

static bool take_call(atp_file *file, trf_span line)
{
    trf_interval call = {.lane = file->thread_lane, .bytes = TRF_UNKNOWN, .tie = TRF_NO_TIE};
    int64_t type;
    if (!take_number(&line, &type))
        return false;
    trf_span name = trf_next_word(&line);
    name = give_back(&line, name, trailing_digits(name, NAME_WIDTH));
    if (!take_number(&line, &call.start) || !take_number(&line, &call.end) ||
        call.end < call.start || (line.length && !take_command(file, line, &call)))
        return false;
    call.label = trf_label_named(&file->lanes, name, "OpenCL", TRF_ROLE_DEVICE_API);
    trf_add_interval(&file->lanes, &call);
    return true;
}

/* A blank is written as "&nbsp;". */
static uint32_t marker_label(atp_file *file, trf_span name)
{
    char plain[TRF_MAX_NAME_BYTES];
    size_t length = 0;
    for (size_t at = 0; at < name.length && length < sizeof plain;) {
        bool is_blank = name.length - at >= 6 && !memcmp(name.start + at, "&nbsp;", 6);
        plain[length++] = (char)(is_blank ? ' ' : name.start[at]);
        at += is_blank ? 6 : 1;
    }
    return trf_label_named(&file->lanes, (trf_span){plain, length},
                           trf_group_of_role(TRF_ROLE_USER), TRF_ROLE_USER);
}

static bool take_marker(atp_file *file, trf_span line)
{
    trf_interval half = {
        .lane = file->thread_lane, .label = TRF_NONE, .bytes = TRF_UNKNOWN, .tie = TRF_NO_TIE};
    trf_span word = trf_next_word(&line);
    bool begins = trf_span_is(word, "clBeginPerfMarker");
    if (begins)
        half.label = marker_label(file, trf_next_word(&line));
    if ((!begins && !trf_span_starts_with(word, "clEndPerfMarker")) ||
        !take_number(&line, &half.start))
        return false;
    trf_add_half(&file->lanes, begins ? TRF_ENTER : TRF_LEAVE, &half);
    return true;
}

/* A section is a run of blocks: a thread's id, a count, and that many entries. Returns what the
 * line should have been, or NULL. */
static const char *take_block_line(atp_file *file, trf_span line)
{
    int64_t number;
    if (file->expected == ENTRY_LINE) {
        file->expected = --file->entries_left ? ENTRY_LINE : THREAD_LINE;
        if (file->section == MARKERS)
            return take_marker(file, line) ? NULL : "a marker";
        return take_call(file, line) ? NULL : "a call with its times";
    }
    if (!take_number(&line, &number) || line.length)
        return file->expected == THREAD_LINE ? "a thread's id" : "a count of entries";
    if (file->expected == THREAD_LINE)
        file->thread_lane = lane_of(file, number, NULL);
    else
        file->entries_left = number;
    file->expected = file->expected == THREAD_LINE ? COUNT_LINE : number ? ENTRY_LINE : THREAD_LINE;
    return NULL;
}

static void check_block_is_whole(const atp_file *file)
{
    if (file->expected != THREAD_LINE)
        trf_damage(file->defs->log, "%s: line %ju: a thread's entries end before their count",
                   file->lanes.file, (uintmax_t)file->lines.number);
}

static void take_line(atp_file *file, trf_span line)
{
    if (trf_span_starts_with(line, "=====")) {
        check_block_is_whole(file);
        start_section(file, line);
    } else if (file->section == HEADER) {
        take_setting(file, line);
    } else if (file->section != SKIPPED) {
        const char *wanted = take_block_line(file, line);
        if (!wanted) {
            trf_doubt_last_line(&file->lines);
            return;
        }
        trf_damage(file->defs->log,
                   "%s: line %ju: expected %s; the rest of this section is left out",
                   file->lanes.file, (uintmax_t)file->lines.number, wanted);
        file->section = SKIPPED;
        file->expected = THREAD_LINE;
    }
}

static bool open_file(trf_trace *trace, trf_input *input)
{
    trf_log *log = &trace->log;
    atp_file file = {
        .lines.input = input, .defs = &trace->defs, .rank = (int32_t)trace->defs.ranks.count};
    trf_lanes_init(&file.lanes, trace, input->name);
    for (trf_span line; !trf_failed(log) && trf_next_line(&file.lines, &line);)
        if (trf_trim(line).length)
            take_line(&file, trf_trim(line));
    check_block_is_whole(&file);
    if (!file.has_timestamps)
        trf_fail(log, "%s: has no section of OpenCL timestamps", input->name);
    if (file.untimed_commands)
        trf_note(log, "%s: left out: %jd command%s for which the device gave no times", input->name,
                 (intmax_t)file.untimed_commands, trf_plural((uint64_t)file.untimed_commands));
    trf_lines_free(&file.lines);
    trf_input_close(input);
    return trf_lanes_finish(&file.lanes, 0);
}

static bool open_atp(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!open_file(trace, inputs[i]))
            return false;
    return true;
}

static const char *const patterns[] = {"*.atp", NULL};

const trf_format trf_atp_format = {
    .name = "atp",
    .title = "AMD .atp",
    .patterns = patterns,
    .tracer_names = patterns,
    .probe = probe,
    .open = open_atp,
};
