/* From TAU's timers and user events to the functions and counters of the model. */
#include <ctype.h>

#include "read/tau/dictionary.h"
#include "read/tau/record.h"

static void cut_at(const char *name, char *end)
{
    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
}

/* "main [{main.c} {12,1}]". Loops and OpenMP regions differ only in that part, and keep it. */
static const char *take_source(char *name)
{
    char *start = strstr(name, " [{");
    char *end = start ? strchr(start, '}') : NULL;
    const char *label = strstr(name, ": ");
    if (!end || !trf_ends_with(name, "}]") || (label && label < start))
        return NULL;
    *end = '\0';
    cut_at(name, start);
    return start + 3;
}

/* The wrappers of device libraries name a timer by its whole prototype. */
static bool take_device_call(char *name, trf_function *function)
{
    static const char *const libraries[][2] = {
        {"cl", "OpenCL"}, {"cuda", "CUDA"}, {"cu", "CUDA"}, {"hip", "HIP"}};
    char *end = trf_ends_with(name, ") C") ? strchr(name, '(') : NULL;
    char *start = end;
    while (end && start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    for (size_t i = 0; i < TRF_COUNT_OF(libraries); i++) {
        if (strcmp(function->group, libraries[i][1]) == 0)
            return true;
        if (end && trf_starts_with(start, libraries[i][0]) &&
            isupper((unsigned char)start[strlen(libraries[i][0])])) {
            *end = '\0';
            function->name = start;
            function->group = libraries[i][1];
            return true;
        }
    }
    return false;
}

static trf_role role_on_device(const trf_tau_entry *entry)
{
    static const struct {
        const char *name;
        trf_role role;
    } copies[] = {{"WriteBuffer", TRF_ROLE_COPY_IN},
                  {"ReadBuffer", TRF_ROLE_COPY_OUT},
                  {"CopyBuffer", TRF_ROLE_COPY_DEVICE},
                  {"MapBuffer", TRF_ROLE_DEVICE_OTHER}};
    if (entry->copy_role != TRF_ROLE_USER)
        return entry->copy_role;
    for (size_t i = 0; i < TRF_COUNT_OF(copies); i++)
        if (strcmp(entry->name, copies[i].name) == 0)
            return copies[i].role;
    return strcmp(entry->group, TRF_TAU_COPY_GROUP) == 0 ? TRF_ROLE_COPY_DEVICE : TRF_ROLE_KERNEL;
}

trf_function trf_tau_function_of(const trf_tau_entry *entry)
{
    char *name = entry->name;
    trf_function function = {.name = name, .group = entry->group};
    function.throttled = trf_ends_with(name, TRF_TAU_THROTTLED);
    if (function.throttled)
        cut_at(name, name + strlen(name) - strlen(TRF_TAU_THROTTLED));
    function.source = take_source(name);
    if (strcmp(entry->group, "TRACER") == 0) {
        function.role = TRF_ROLE_TRACER;
    } else if (strcmp(name, ".TAU application") == 0 ||
               strcmp(entry->group, TRF_TAU_LIFETIME_GROUP) == 0) {
        function.role = TRF_ROLE_LIFETIME;
        function.group = "TRACER"; /* TAU has had it in three groups */
    } else if (trf_starts_with(name, "MPI_") || strcmp(name, "MPI Collective Sync") == 0 ||
               strcmp(entry->group, "MPI") == 0) {
        function.role = TRF_ROLE_MPI;
        cut_at(name, strchrnul(name, '('));
    } else if (entry->runs_on_device) {
        function.role = role_on_device(entry);
        function.group =
            function.role == TRF_ROLE_KERNEL ? TRF_TAU_KERNEL_GROUP : TRF_TAU_COPY_GROUP;
    } else if (take_device_call(name, &function)) {
        function.role = TRF_ROLE_DEVICE_API;
    } else if (trf_ends_with(name, ") C")) {
        cut_at(name, name + strlen(name) - 1);
    }
    return function;
}

static void define_state(trf_trace *trace, const trf_tau_entry *entry, trf_tau_meaning *meaning,
                         trf_tau_throttled_list *throttled)
{
    trf_function function = trf_tau_function_of(entry);
    trf_collective collective =
        function.role == TRF_ROLE_MPI ? trf_collective_named(function.name) : TRF_OTHER_COLLECTIVE;
    if (collective != TRF_OTHER_COLLECTIVE)
        *meaning =
            (trf_tau_meaning){.action = TRF_TAU_COLLECTIVE, .operation = (uint8_t)collective};
    else if (trf_is_copy(function.role))
        *meaning = (trf_tau_meaning){.action = TRF_TAU_COPY, .operation = (uint8_t)function.role};
    else if (strcmp(function.name, "MPI_Init") == 0 ||
             strcmp(function.name, "MPI_Init_thread") == 0)
        meaning->action = TRF_TAU_MPI_INIT;
    if (function.throttled && function.role == TRF_ROLE_USER) {
        function.name = trf_intern_text(&trace->defs, function.name);
        function.group = trf_intern_text(&trace->defs, function.group);
        function.source = trf_intern_text(&trace->defs, function.source);
        TRF_PUSH(&trace->log, *throttled, (trf_tau_throttled){meaning, function});
    } else {
        meaning->ref = trf_define_function(&trace->defs, function);
    }
}

bool trf_tau_define(trf_trace *trace, trf_tau_dictionary *dictionary,
                    trf_tau_throttled_list *throttled)
{
    for (size_t i = 0; i < dictionary->entries.count; i++) {
        const trf_tau_entry *entry = &dictionary->entries.items[i];
        if (entry->action == TRF_TAU_UNDEFINED)
            continue;
        trf_tau_meaning *meaning = trf_tau_look_up(dictionary, entry->id);
        meaning->action = (uint8_t)entry->action;
        if (trf_tau_is_state(entry->action))
            define_state(trace, entry, meaning, throttled);
        else if (entry->action >= TRF_TAU_USER_EVENT && entry->action <= TRF_TAU_METRIC &&
                 entry->action != TRF_TAU_METADATA)
            meaning->ref = trf_define_counter(
                &trace->defs,
                (trf_counter){.name = entry->name, .accumulates = entry->action == TRF_TAU_METRIC});
        bool is_counter = entry->action == TRF_TAU_USER_EVENT || entry->action == TRF_TAU_METRIC;
        if (is_counter && !trf_needs_any(trace, TRF_KIND_BIT(TRF_COUNTER)))
            meaning->action = TRF_TAU_UNWANTED;
    }
    return !trf_failed(&trace->log);
}

bool trf_tau_define_throttled(trf_trace *trace, const trf_tau_throttled_list *throttled)
{
    trf_definitions *defs = &trace->defs;
    trf_index by_name = {0};
    for (uint32_t id = 0; throttled->count && id < defs->functions.count; id++)
        if (defs->functions.items[id].role == TRF_ROLE_USER)
            trf_index_put(defs->log, &by_name,
                          (trf_key){0, trf_string_id(defs->functions.items[id].name)}, id);
    for (size_t i = 0; i < throttled->count; i++) {
        trf_function function = throttled->items[i].function;
        uint32_t twin = trf_index_find(
            &by_name, (trf_key){0, trf_string_id(trf_intern_demangled(defs, function.name))});
        if (twin != TRF_NONE)
            function.group = defs->functions.items[twin].group;
        throttled->items[i].meaning->ref = trf_define_function(defs, function);
    }
    trf_index_free(&by_name);
    return !trf_failed(&trace->log);
}
