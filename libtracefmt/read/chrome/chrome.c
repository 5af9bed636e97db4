/* Chrome's JSON trace format, as PyTorch, rocprof, TAU and tr2perfetto write it. See gpu-trace(5).
 */
#include "read/chrome/chrome.h"

#include "read/chrome/slices.h"
#include "read/format.h"

enum { MAX_FACTS = 4096 };

static trf_bid probe(const trf_input *input)
{
    const char *first = trf_input_text(input);
    if (*first != '{' && *first != '[')
        return TRF_NOT_MINE;
    if (strstr(first, "\"traceEvents\"") || strstr(first, "\"ph\""))
        return TRF_BY_SHAPE;
    /* The events may come after any amount of other data. */
    char second = first[1 + strspn(first + 1, " \t\r\n")];
    return second && strchr(*first == '{' ? "\"" : "{]", second) ? TRF_BY_NAME : TRF_NOT_MINE;
}

static void keep_fact(trf_chrome *file, trf_span key, trf_span value)
{
    if (file->facts.count < MAX_FACTS)
        TRF_PUSH(file->defs->log, file->facts,
                 (trf_metadata){.key = trf_intern(file->defs, key),
                                .value = trf_intern(file->defs, value)});
}

static void take_fact(void *context, trf_span section, trf_span key, trf_span value)
{
    trf_chrome *file = context;
    if (trf_span_is(section, "schemaVersion")) {
        file->is_one_process = true;
    } else if (trf_span_is(section, "baseTimeNanoseconds")) {
        if (!trf_parse_decimal(value, '.', 0, &file->origin))
            trf_fail(file->defs->log, "%s: baseTimeNanoseconds is not a time", file->lanes.file);
    } else if (trf_span_is(section, "distributedInfo") && trf_span_is(key, "rank")) {
        file->is_one_process = true;
        file->rank = (int32_t)trf_chrome_count(value, INT32_MAX, TRF_UNKNOWN);
    } else if (trf_span_is(section, "deviceProperties") && trf_span_is(key, "name")) {
        keep_fact(file, trf_span_of("Device"), value);
    } else if (trf_span_is(section, "otherData")) {
        file->is_ours |= trf_span_is(key, "producer") && trf_span_is(value, "tracefmt");
        keep_fact(file, key, value);
    }
}

static void say_what_is_left_out(const trf_chrome *file)
{
    trf_log *log = file->defs->log;
    if (file->unusable > 1)
        trf_damage(log, "%s: %ju events in all are left out for such faults", file->lanes.file,
                   (uintmax_t)file->unusable);
    if (file->unsupported)
        trf_note(log, "%s: left out: %ju event%s of an asynchronous, sample or object phase",
                 file->lanes.file, (uintmax_t)file->unsupported, trf_plural(file->unsupported));
}

static bool open_file(trf_trace *trace, trf_input *input)
{
    trf_chrome file = {.defs = &trace->defs, .rank = TRF_UNKNOWN};
    trf_lanes_init(&file.lanes, trace, input->name);
    if (trf_parse_chrome(input, trace->threads,
                         (trf_chrome_handler){&file, trf_chrome_take_event, take_fact})) {
        int32_t rank = trf_chrome_settle_lanes(&file);
        for (size_t i = 0; i < file.facts.count; i++)
            trf_define_metadata(file.defs, rank, trf_span_of(file.facts.items[i].key),
                                trf_span_of(file.facts.items[i].value));
        say_what_is_left_out(&file);
    }
    trf_input_close(input);
    free(file.facts.items);
    free(file.processes.items);
    trf_index_free(&file.process_ids);
    trf_index_free(&file.senders);
    return trf_lanes_finish(&file.lanes, file.origin);
}

static bool open_chrome(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!open_file(trace, inputs[i]))
            return false;
    return true;
}

const trf_format trf_chrome_format = {
    .name = "chrome",
    .title = "Chrome JSON",
    .patterns = (const char *const[]){"*.pt.trace.json", "*.json", NULL},
    .patterns_are_loose = true,
    .probe = probe,
    .open = open_chrome,
};
