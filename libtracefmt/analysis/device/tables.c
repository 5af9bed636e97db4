#include "analysis/device/device.h"

enum { TOTAL_COLUMN = 5, BLOCKED_COLUMN = 3 };

static trf_device_sums regroup(const trf_devices *devices, trf_device_grouping by)
{
    const trf_definitions *defs = &devices->trace->defs;
    trf_device_sums sums = {0};
    for (size_t i = 0; i < devices->sums.list.count; i++) {
        trf_device_sum part = devices->sums.list.items[i];
        if (by != TRF_DEVICES_BY_QUEUE)
            part.location = by == TRF_DEVICES_BY_RANK
                                ? trf_main_location(defs, trf_rank_of(defs, part.location))
                                : 0;
        part.count = TRF_MAX(part.count, part.sized);
        part.time = TRF_MAX(part.time, part.sized_time);
        trf_device_add(defs->log, &sums, part);
    }
    trf_index_free(&sums.ids);
    return sums;
}

trf_table *trf_device_add_profile(const trf_devices *devices, trf_device_grouping by,
                                  trf_report *report)
{
    static const trf_column columns[] = {
        {"rank", TRF_COLUMN_ID},     {"device", TRF_COLUMN_ID},
        {"kind", TRF_COLUMN_TEXT},   {"name", TRF_COLUMN_TEXT},
        {"count", TRF_COLUMN_COUNT}, {"total_s", TRF_COLUMN_TIME},
        {"bytes", TRF_COLUMN_BYTES}, {"bytes_per_second", TRF_COLUMN_BYTES},
        {"queue", TRF_COLUMN_TEXT},  {0}};
    const trf_definitions *defs = &devices->trace->defs;
    bool by_queue = by == TRF_DEVICES_BY_QUEUE;
    trf_table *table = trf_report_add_table(
        report, "deviceprofile", by_queue ? "Work of each device queue" : "Work of the devices",
        columns);
    trf_device_sums sums = regroup(devices, by);
    uint64_t unsized = 0;
    for (size_t i = 0; i < sums.list.count; i++) {
        const trf_device_sum *sum = &sums.list.items[i];
        const trf_location *queue = &defs->locations.items[sum->location];
        double rate = 1e9 * (double)sum->bytes / (double)TRF_MAX(sum->sized_time, 1);
        if (sum->sized && sum->sized < sum->count)
            unsized += sum->count - sum->sized;
        trf_table_add_row(
            table,
            (trf_cell[]){
                TRF_INTEGER_CELL(by == TRF_DEVICES_BY_FUNCTION ? TRF_NO_INTEGER : queue->rank),
                TRF_INTEGER_CELL(by_queue ? (int64_t)queue->thread : TRF_NO_INTEGER),
                TRF_TEXT_CELL(trf_role_name(sum->role)),
                TRF_TEXT_CELL(defs->functions.items[sum->function].name),
                TRF_INTEGER_CELL(sum->count), TRF_INTEGER_CELL(sum->time),
                TRF_INTEGER_CELL(sum->sized ? sum->bytes : TRF_NO_INTEGER),
                TRF_INTEGER_CELL(sum->sized_time ? llround(fmin(rate, 0x1p62)) : TRF_NO_INTEGER),
                TRF_TEXT_CELL(by_queue ? queue->name : NULL)});
    }
    free(sums.list.items);
    if (unsized)
        trf_note(defs->log,
                 "no size was recorded for %ju device command%s; bytes and their rate are those of "
                 "the others",
                 (uintmax_t)unsized, trf_plural(unsized));
    if (!devices->sums.list.count)
        trf_table_remark(table, "The trace holds no work of a device.");
    else if (devices->trace->untimed)
        trf_table_remark(table, "The log has no timestamps, so idle time and overlap are unknown.");
    trf_table_sort(table, TOTAL_COLUMN);
    return table;
}

static const char *name_all_queues(const trf_devices *devices, trf_table *table, uint32_t device)
{
    trf_span name = trf_device_of_queue(devices->trace->defs.locations.items[device].name);
    if (!devices->shares_rank[device])
        return "all queues";
    if (!name.length)
        return "all queues of no known device";
    return trf_table_printf(table, "all queues of %.*s%s", (int)name.length, name.start,
                            name.start[name.length] == ':' ? "]" : "");
}

static void add_usage_row(const trf_devices *devices, trf_table *table, uint32_t id, bool of_device)
{
    const trf_device_usage *usage = of_device ? &devices->by_device[id] : &devices->by_queue[id];
    const trf_location *queue = &devices->trace->defs.locations.items[id];
    bool timed = !devices->trace->untimed;
    int64_t span = usage->last - usage->first;
    if (usage->has_worked)
        trf_table_add_row(
            table,
            (trf_cell[]){
                TRF_INTEGER_CELL(queue->rank),
                TRF_INTEGER_CELL(of_device ? TRF_NO_INTEGER : (int64_t)queue->thread),
                TRF_INTEGER_CELL(timed ? span : TRF_NO_INTEGER), TRF_INTEGER_CELL(usage->busy),
                TRF_REAL_CELL(timed && span ? (double)usage->busy / (double)span : NAN),
                TRF_INTEGER_CELL(usage->kernels), TRF_INTEGER_CELL(usage->copies),
                TRF_INTEGER_CELL(timed ? usage->overlap : TRF_NO_INTEGER),
                TRF_TEXT_CELL(of_device ? name_all_queues(devices, table, id) : queue->name)});
}

trf_table *trf_device_add_usage(const trf_devices *devices, trf_report *report)
{
    static const trf_column columns[] = {
        {"rank", TRF_COLUMN_ID},          {"device", TRF_COLUMN_ID},
        {"span_s", TRF_COLUMN_TIME},      {"busy_s", TRF_COLUMN_TIME},
        {"busy_share", TRF_COLUMN_SHARE}, {"kernel_s", TRF_COLUMN_TIME},
        {"copy_s", TRF_COLUMN_TIME},      {"overlap_s", TRF_COLUMN_TIME},
        {"queue", TRF_COLUMN_TEXT},       {0}};
    const trf_definitions *defs = &devices->trace->defs;
    trf_table *table = trf_report_add_table(
        report, "deviceusage", "Use of each queue, from its first work to its last", columns);
    for (uint32_t i = 0; table && i < defs->locations.count; i++) {
        add_usage_row(devices, table, i, false);
        add_usage_row(devices, table, i, true);
    }
    trf_table_sort(table, 0);
    return table;
}

trf_table *trf_device_add_waits(const trf_devices *devices, trf_report *report)
{
    static const trf_column columns[] = {{"rank", TRF_COLUMN_ID},
                                         {"function", TRF_COLUMN_TEXT},
                                         {"count", TRF_COLUMN_COUNT},
                                         {"blocked_s", TRF_COLUMN_TIME},
                                         {0}};
    const trf_definitions *defs = &devices->trace->defs;
    trf_table *table =
        trf_report_add_table(report, "devicewaits", "Host time blocked on the device", columns);
    for (size_t i = 0; i < devices->waits.list.count; i++) {
        const trf_device_sum *sum = &devices->waits.list.items[i];
        trf_table_add_row(table,
                          (trf_cell[]){TRF_INTEGER_CELL(trf_rank_of(defs, sum->location)),
                                       TRF_TEXT_CELL(defs->functions.items[sum->function].name),
                                       TRF_INTEGER_CELL(sum->count), TRF_INTEGER_CELL(sum->time)});
    }
    if (!devices->waits.list.count)
        trf_table_remark(table, "The trace holds no host call that waits for a device.");
    trf_table_sort(table, BLOCKED_COLUMN);
    return table;
}

trf_table *trf_device_add_gaps(const trf_devices *devices, trf_report *report)
{
    static const trf_column columns[] = {{"rank", TRF_COLUMN_ID},
                                         {"start_s", TRF_COLUMN_TIME},
                                         {"idle_s", TRF_COLUMN_TIME},
                                         {"host_function", TRF_COLUMN_TEXT},
                                         {"host_s", TRF_COLUMN_TIME},
                                         {"queue", TRF_COLUMN_TEXT},
                                         {0}};
    const trf_trace *trace = devices->trace;
    trf_table *table = trf_report_add_table(
        report, "devicegaps", "Longest times with a device idle, and where the host was", columns);
    for (size_t i = 0; table && !trace->untimed && i < devices->gap_count; i++) {
        const trf_device_gap *gap = &devices->gaps[i];
        const char *host = gap->host_function;
        trf_table_add_row(
            table, (trf_cell[]){TRF_INTEGER_CELL(gap->rank),
                                TRF_INTEGER_CELL(gap->start - devices->origin),
                                TRF_INTEGER_CELL(gap->end - gap->start), TRF_TEXT_CELL(host),
                                TRF_INTEGER_CELL(host ? gap->host_time : TRF_NO_INTEGER),
                                TRF_TEXT_CELL(name_all_queues(devices, table, gap->device))});
    }
    if (trace->untimed)
        trf_table_remark(table, "Unknown, as the log has no timestamps.");
    return table;
}
