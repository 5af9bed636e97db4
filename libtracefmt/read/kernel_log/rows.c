#include "read/kernel_log/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <xxhash.h>

#include "read/lanes/decimal.h"
#include "read/lanes/device_names.h"

enum { SIZE_DECIMALS = 6, SHOWN_BYTES = 40 };

static bool blame(trf_log_reader *reader, const trf_span *fields, trf_log_field field,
                  const char *cause)
{
    char shown[SHOWN_BYTES];
    trf_make_printable(shown, sizeof shown, fields[field].start, fields[field].length);
    snprintf(reader->fault, sizeof reader->fault, "%s \"%s\" %s",
             reader->header.table->columns[field], shown, cause);
    return false;
}

bool trf_log_take_units(trf_log_reader *reader, const trf_span *fields)
{
    static const struct {
        const char *name;
        int64_t scale;
        bool is_size;
    } units[] = {{"s", 9, false},       {"ms", 6, false},     {"us", 3, false},
                 {"ns", 0, false},      {"B", 1, true},       {"KB", 1 << 10, true},
                 {"MB", 1 << 20, true}, {"GB", 1 << 30, true}};
    for (trf_log_field field = LOG_START; field <= LOG_UNIFIED_BYTES; field++) {
        bool is_size = field >= LOG_BYTES;
        bool known =
            reader->header.columns[field] == SIZE_MAX || (is_size && !fields[field].length);
        reader->scales[field] = 0;
        for (size_t i = 0; !known && i < TRF_COUNT_OF(units); i++) {
            known =
                units[i].is_size == is_size && trf_span_is_any_case(fields[field], units[i].name);
            reader->scales[field] = units[i].scale;
        }
        if (!known)
            return blame(reader, fields, field,
                         "is not a unit; nvprof's row of units must follow its header");
    }
    return true;
}

/* A file has one decimal mark, so a second would be a separator of thousands. */
static bool read_fraction(trf_log_reader *reader, const trf_span *fields, trf_log_field field,
                          int scale, int64_t *value)
{
    trf_span text = fields[field];
    char point = (char)(trf_span_holds(text, ",")   ? ','
                        : trf_span_holds(text, ".") ? '.'
                                                    : reader->point);
    if ((reader->point && point != reader->point) || (point == ',' && trf_span_holds(text, ".")))
        return blame(reader, fields, field,
                     "makes both point and comma appear in numbers; save them without separators "
                     "of thousands");
    reader->point = point;
    return (trf_parse_decimal(text, point, scale, value) && *value >= 0) ||
           blame(reader, fields, field, "is not a plain number from 0 up");
}

static bool read_whole(trf_log_reader *reader, const trf_span *fields, trf_log_field field,
                       int64_t *value)
{
    if (trf_parse_integer(trf_without_zero_fraction(fields[field]), value) && *value >= 0 &&
        *value <= TRF_TIME_LIMIT)
        return true;
    return blame(reader, fields, field,
                 trf_span_holds(fields[field], "+")
                     ? "has been rounded, as spreadsheets do; use the profiler's own file"
                     : "is not a plain whole number from 0 to 2^62");
}

static bool read_hex(trf_log_reader *reader, const trf_span *fields, trf_log_field field,
                     int64_t *value)
{
    trf_span text = fields[field];
    size_t at = 0;
    for (*value = 0; at < text.length && isxdigit((unsigned char)text.start[at]) &&
                     *value <= TRF_TIME_LIMIT / 16;
         at++)
        *value = 16 * *value + (text.start[at] & 15) + (text.start[at] > '9' ? 9 : 0);
    return (at && at == text.length) ||
           blame(reader, fields, field, "is not a hexadecimal time; did a spreadsheet round it?");
}

static bool read_time(trf_log_reader *reader, const trf_span *fields, trf_log_field field,
                      int64_t *time)
{
    const trf_log_table *table = reader->header.table;
    if (table->has_unit_row)
        return read_fraction(reader, fields, field, (int)reader->scales[field], time);
    if (field == LOG_DURATION)
        return read_fraction(reader, fields, field, 3, time);
    return (table->has_hex_times ? read_hex : read_whole)(reader, fields, field, time);
}

static bool read_interval(trf_log_reader *reader, const trf_span *fields, trf_interval *interval)
{
    const size_t *columns = reader->header.columns;
    bool has_start = columns[LOG_START] != SIZE_MAX;
    bool has_end = columns[LOG_END] != SIZE_MAX;
    int64_t duration = 0;
    interval->start = reader->untimed_clock;
    if ((has_start && !read_time(reader, fields, LOG_START, &interval->start)) ||
        (has_end && !read_time(reader, fields, LOG_END, &interval->end)) ||
        (columns[LOG_DURATION] != SIZE_MAX && !read_time(reader, fields, LOG_DURATION, &duration)))
        return false;
    /* A duration is printed from a float, so two timestamps are more exact. */
    if (!has_end)
        interval->end = interval->start + duration;
    else if (!has_start)
        interval->start = interval->end - duration;
    if (!has_start && !has_end) {
        reader->lanes->trace->untimed = reader->lanes->file;
        reader->untimed_clock = TRF_MIN(interval->end, TRF_TIME_LIMIT);
    }
    if (interval->end > TRF_TIME_LIMIT)
        return blame(reader, fields, LOG_DURATION, "ends beyond the limit of 146 years");
    return interval->end >= interval->start ||
           blame(reader, fields, LOG_END, "is before the start");
}

static bool read_bytes(trf_log_reader *reader, const trf_span *fields, int64_t *bytes)
{
    bool is_migration = trf_span_starts_with(fields[LOG_NAME], "[Unified Memory Memcpy");
    trf_log_field field = is_migration && !fields[LOG_BYTES].length ? LOG_UNIFIED_BYTES : LOG_BYTES;
    *bytes = TRF_UNKNOWN;
    if (!fields[field].length)
        return true;
    if (!reader->header.table->has_unit_row)
        return read_whole(reader, fields, field, bytes);
    if (!reader->scales[field])
        return blame(reader, fields, field, "has no unit");
    if (!read_fraction(reader, fields, field, SIZE_DECIMALS, bytes))
        return false;
    *bytes = llround(fmin((double)*bytes / 1e6 * (double)reader->scales[field], 0x1p62));
    return true;
}

/* Takes "[230]" off "kernel(int) [230]", and all but the call off "cudaLaunch (kernel(int) [230])".
 */
static trf_span take_id(trf_span *name, bool is_host_call)
{
    const char *blank = is_host_call ? memmem(name->start, name->length, " (", 2) : NULL;
    const char *open = memrchr(name->start, '[', name->length);
    const char *close = name->start + name->length - 1 - (blank != NULL);
    trf_span id = {"", 0};
    int64_t number;
    if (open && open > name->start && *close == ']' && open < close &&
        trf_parse_integer((trf_span){open + 1, (size_t)(close - open - 1)}, &number)) {
        id = (trf_span){open + 1, (size_t)(close - open - 1)};
        *name = trf_trim((trf_span){name->start, (size_t)((blank ? blank : open) - name->start)});
    }
    return id;
}

static trf_role role_of(const trf_log_table *table, const trf_span *fields)
{
    trf_span name = fields[LOG_NAME];
    if (table->content == LOG_OF_HOST_CALLS)
        return trf_span_starts_with(fields[LOG_DOMAIN], "MARKER") || trf_span_starts_with(name, "[")
                   ? TRF_ROLE_USER
                   : TRF_ROLE_DEVICE_API;
    bool is_command = table->content == LOG_OF_COPIES;
    for (const char *const *prefix = table->command_prefixes; *prefix; prefix++)
        is_command |= trf_span_starts_with(name, *prefix);
    return is_command ? trf_role_of_command(name) : TRF_ROLE_KERNEL;
}

static const char *name_queue(trf_log_reader *reader, const trf_span *parts)
{
    trf_definitions *defs = &reader->lanes->trace->defs;
    const char *device = trf_intern(defs, parts[0]);
    const char *context = trf_intern(defs, parts[1]);
    const char *queue = trf_intern(defs, parts[2]);
    bool shows_context = *context && strcmp(context, "1") != 0;
    const trf_log_table *table = reader->header.table;
    /* nvprof gives the migrations of unified memory no stream. */
    const char *word = !*queue && table->has_unit_row ? NULL : table->queue_word;
    return trf_arena_printf(defs->log, &defs->arena, "%s%s%s%s%s%s%s%s",
                            !*device              ? "GPU"
                            : strchr(device, ' ') ? ""
                                                  : "GPU ",
                            device, shows_context ? " context " : "", shows_context ? context : "",
                            *queue || !word ? " " : "",
                            !word    ? "copies"
                            : *queue ? word
                                     : "",
                            *queue ? " " : "", queue);
}

static uint32_t lane_of(trf_log_reader *reader, const trf_span *fields, trf_role role)
{
    const trf_log_table *table = reader->header.table;
    bool on_host = table->content == LOG_OF_HOST_CALLS;
    bool from_source = role == TRF_ROLE_COPY_OUT && fields[LOG_SOURCE].length;
    trf_span parts[] = {reader->device ? trf_span_of(reader->device)
                                       : fields[from_source ? LOG_SOURCE : LOG_DEVICE],
                        reader->context ? trf_span_of(reader->context) : fields[LOG_CONTEXT],
                        fields[on_host ? LOG_THREAD : LOG_QUEUE]};
    trf_key key = {(uint64_t)reader->rank << 8 | table->content, 0};
    for (size_t i = 0; i < TRF_COUNT_OF(parts); i++) {
        parts[i] = trf_without_zero_fraction(parts[i]);
        key.low = XXH3_64bits_withSeed(parts[i].start, parts[i].length, key.low + 1);
    }
    uint32_t lane = trf_index_find(&reader->lanes->lane_ids, key);
    if (lane != TRF_NONE)
        return lane;
    const char *name = on_host ? NULL : name_queue(reader, parts);
    return trf_lanes_add_lane(
        reader->lanes, key,
        (trf_source_lane){.place = {.rank = reader->rank, .thread = TRF_NONE, .name = name},
                          .order =
                              on_host ? trf_intern(&reader->lanes->trace->defs, parts[2]) : name});
}

bool trf_log_take_row(trf_log_reader *reader, const trf_span *fields)
{
    const trf_log_table *table = reader->header.table;
    trf_span name = fields[LOG_NAME];
    trf_interval interval = {0};
    if (!name.length)
        return blame(reader, fields, LOG_NAME, "is empty");
    /* nvprof's page faults and markers. */
    if (table->has_unit_row && trf_span_starts_with(name, "[") && !fields[LOG_DURATION].length) {
        reader->instants++;
        return true;
    }
    if (!read_interval(reader, fields, &interval) || !read_bytes(reader, fields, &interval.bytes))
        return false;
    trf_span id = table->has_id_in_name ? take_id(&name, table->content == LOG_OF_HOST_CALLS)
                                        : fields[LOG_CORRELATION];
    trf_role role = role_of(table, fields);
    if (role == TRF_ROLE_KERNEL)
        interval.bytes = TRF_UNKNOWN;
    interval.tie = trf_tie_of(
        (uint32_t)reader->rank,
        trf_without_zero_fraction(fields[LOG_CORRELATION].length ? fields[LOG_CORRELATION] : id));
    interval.lane = lane_of(reader, fields, role);
    interval.label = trf_label_named(reader->lanes, name, trf_group_of_role(role), role);
    trf_add_interval(reader->lanes, &interval);
    reader->rows++;
    return true;
}
