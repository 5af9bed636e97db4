/* How each producer shows which calls are kernels, copies and calls to the runtime. */
#include <xxhash.h>

#include "read/chrome/chrome.h"
#include "read/lanes/device_names.h"

/* What an event's place or arguments say, beyond its name and category. */
typedef enum { NO_HINT, CORRELATED, ROCPROF_HOST, ROCPROF_GPU, ROCPROF_COPY } role_hint;

static trf_role role_in_pytorch(trf_span category, trf_span name)
{
    /* Those with a capital are from older versions. */
    if (trf_span_is_any_case(category, "kernel"))
        return TRF_ROLE_KERNEL;
    if (trf_span_is(category, "gpu_memcpy") || trf_span_is(category, "Memcpy") ||
        trf_span_is(category, "gpu_memset") || trf_span_is(category, "Memset"))
        return trf_role_of_command(name);
    if (trf_span_is(category, "cuda_runtime") || trf_span_is(category, "Runtime") ||
        trf_span_is(category, "cuda_driver"))
        return TRF_ROLE_DEVICE_API;
    return TRF_ROLE_USER;
}

static trf_function function_in_rocprof(trf_span name, role_hint hint)
{
    trf_role role = trf_role_of_command(name);
    if (hint == ROCPROF_HOST)
        return (trf_function){.role = TRF_ROLE_DEVICE_API,
                              .group = trf_group_of_role(TRF_ROLE_DEVICE_API)};
    /* The HIP runtime's own commands are on a GPU's lane too. */
    bool is_command = hint == ROCPROF_COPY || trf_span_is(name, "FillBuffer") ||
                      trf_span_is(name, "Marker") || trf_span_is(name, "<barrier packet>") ||
                      (trf_span_starts_with(name, "Copy") && trf_is_copy(role));
    role = is_command ? role : TRF_ROLE_KERNEL;
    return (trf_function){.role = role, .group = trf_group_of_role(role)};
}

static trf_role role_named(trf_span name)
{
    for (trf_role role = TRF_ROLE_USER; role < TRF_ROLE_MARK; role++)
        if (trf_span_is(name, trf_role_name(role)))
            return role;
    return TRF_ROLE_USER;
}

static trf_function function_of(trf_chrome *file, const trf_span *fields, role_hint hint)
{
    trf_span name = trf_trim(fields[CHROME_NAME]);
    trf_span category = fields[CHROME_CAT];
    trf_function function = {.group = trf_intern(file->defs, category)};
    if (file->is_ours)
        function.role = role_named(fields[CHROME_ARG_ROLE]);
    else if (hint >= ROCPROF_HOST)
        function = function_in_rocprof(name, hint);
    else if (hint == CORRELATED)
        function.role = role_in_pytorch(category, name);
    else if (trf_span_is(category, "TAU"))
        return trf_chrome_tau_function(file, name);
    else if (trf_span_is(category, "Trace") && trf_span_is(fields[CHROME_PID], "Spans"))
        function.role = TRF_ROLE_LIFETIME;
    file->is_one_process |= hint == CORRELATED && function.role != TRF_ROLE_USER;
    function.name = trf_intern(file->defs, name);
    return function;
}

static uint32_t label_of(trf_chrome *file, const trf_span *fields, role_hint hint)
{
    trf_key key = trf_key_of(fields[CHROME_NAME].start, fields[CHROME_NAME].length);
    key.high ^= XXH3_64bits_withSeed(fields[CHROME_CAT].start, fields[CHROME_CAT].length, hint);
    if (fields[CHROME_ARG_ROLE].length)
        key.low ^= XXH3_64bits(fields[CHROME_ARG_ROLE].start, fields[CHROME_ARG_ROLE].length);
    uint32_t label = trf_index_find(&file->lanes.label_ids, key);
    return label != TRF_NONE
               ? label
               : trf_lanes_add_label(&file->lanes, key, function_of(file, fields, hint));
}

/* Its pids are kinds of lane, named before their use. A thread's HIP and HSA calls are under two.
 */
static role_hint place_in_rocprof(trf_chrome *file, const trf_span *fields, uint32_t *lane)
{
    const trf_chrome_process *process = trf_chrome_process_of(file, fields[CHROME_PID]);
    const char *name = process && process->name ? process->name : "";
    role_hint hint = trf_starts_with(name, "GPU")    ? ROCPROF_GPU
                     : trf_starts_with(name, "COPY") ? ROCPROF_COPY
                     : trf_starts_with(name, "CPU")  ? ROCPROF_HOST
                                                     : NO_HINT;
    trf_span queue = fields[CHROME_ARG_QUEUE_ID];
    file->is_one_process = true;
    *lane = trf_chrome_lane(file, hint == ROCPROF_HOST ? trf_span_of("0") : fields[CHROME_PID],
                            queue.length ? queue : fields[CHROME_TID]);
    return hint;
}

bool trf_chrome_classify(trf_chrome *file, const trf_chrome_event *event, trf_interval *call)
{
    const trf_span *fields = event->fields;
    role_hint hint = fields[CHROME_ARG_CORRELATION].length || fields[CHROME_ARG_STREAM].length
                         ? CORRELATED
                         : NO_HINT;
    if (fields[CHROME_ARG_BEGIN_NS].length)
        hint = place_in_rocprof(file, fields, &call->lane);
    else
        call->lane = trf_chrome_lane(file, fields[CHROME_PID], fields[CHROME_TID]);
    call->label = label_of(file, fields, hint);
    if (trf_failed(file->defs->log))
        return false;
    if (!file->is_ours && trf_span_is(fields[CHROME_CAT], "TAU"))
        trf_chrome_tau_place(file, fields, call);
    return true;
}
