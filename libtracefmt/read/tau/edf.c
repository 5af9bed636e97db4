/* Parses an .edf file. */
#include "io/lines.h"
#include "read/tau/dictionary.h"
#include "read/tau/record.h"

static const char title[] = "dynamic_trace_events";

/* Merging renumbers these, so they are known by name. */
static const struct {
    const char *name;
    int32_t unmerged_id;
    trf_tau_action action;
} special_events[] = {
    {"EV_INIT", TRF_TAU_INIT_ID, TRF_TAU_SILENT}, {"FLUSH", 60001, TRF_TAU_FLUSH},
    {"FLUSH_CLOSE", 60003, TRF_TAU_CLOSE},        {"WALL_CLOCK", 60005, TRF_TAU_WALL_CLOCK},
    {"MESSAGE_SEND", 60007, TRF_TAU_SEND},        {"MESSAGE_RECV", 60008, TRF_TAU_RECEIVE},
};

static const struct {
    const char *name;
    trf_tau_action action;
} special_user_events[] = {
    {"TauTraceClockOffsetStart", TRF_TAU_CLOCKS_SYNCHRONISED},
    {"TauTraceClockOffsetEnd", TRF_TAU_UNWANTED},
    {TRF_TAU_SIZE_SENT, TRF_TAU_MESSAGE_SIZE},
    {TRF_TAU_SIZE_RECEIVED, TRF_TAU_MESSAGE_SIZE},
    {"Bytes copied from Device to Host", TRF_TAU_COPY_SIZE},
    {"Bytes copied from Device to Device", TRF_TAU_COPY_SIZE},
    {"ONESIDED_MESSAGE_SEND", TRF_TAU_COPY_SEND},
    {"ONESIDED_MESSAGE_RECV", TRF_TAU_COPY_RECEIVE},
    {"ONESIDED_MESSAGE_ID_TriggerValueT1", TRF_TAU_COPY_KEY},
    {"ONESIDED_MESSAGE_ID_TriggerValueT2", TRF_TAU_COPY_KEY_END},
    {"ONESIDED_MESSAGE", TRF_TAU_UNWANTED},
    {"ONESIDED_MESSAGE_RECIPROCAL_SEND", TRF_TAU_UNWANTED},
    {"ONESIDED_MESSAGE_RECIPROCAL_RECV", TRF_TAU_UNWANTED},

};

bool trf_tau_is_edf(const trf_input *input)
{
    return strcasestr((const char *)input->head, title) != NULL;
}

static trf_tau_action action_of_user_event(const char *name)
{
    if (strstr(name, " |"))
        return TRF_TAU_METADATA;
    for (size_t i = 0; i < TRF_COUNT_OF(special_user_events); i++)
        if (strcmp(name, special_user_events[i].name) == 0)
            return special_user_events[i].action;
    return TRF_TAU_USER_EVENT;
}

static trf_tau_action action_of(const trf_tau_entry *entry, int64_t tag, trf_span kind)
{
    if (tag == TRF_TAU_SEND_TAG || tag == TRF_TAU_RECEIVE_TAG)
        return tag == TRF_TAU_SEND_TAG ? TRF_TAU_SEND : TRF_TAU_RECEIVE;
    if (strcmp(entry->name, "RemoteMessageThreadID") == 0)
        return TRF_TAU_PEER_THREAD;
    if (trf_span_is_any_case(kind, "TriggerValue"))
        return tag == 1 ? TRF_TAU_METRIC : action_of_user_event(entry->name);
    bool is_state = trf_span_is_any_case(kind, "EntryExit");
    if (!is_state && !trf_span_is_any_case(kind, "none") && !trf_span_is_any_case(kind, "par"))
        return TRF_TAU_UNDEFINED;
    for (size_t i = 0; strcmp(entry->group, "TRACER") == 0 && i < TRF_COUNT_OF(special_events); i++)
        if (strcmp(entry->name, special_events[i].name) == 0 &&
            is_state == trf_tau_is_state(special_events[i].action))
            return special_events[i].action;
    return is_state ? TRF_TAU_STATE : TRF_TAU_SILENT;
}

static char *copy_of(trf_log *log, trf_tau_dictionary *dictionary, trf_span text)
{
    return trf_arena_copy(log, &dictionary->texts, text.start, text.length);
}

/* ID GROUP TAG "NAME" KIND. Nothing is escaped, so the name runs to the last quote. */
static bool parse_entry(trf_log *log, trf_tau_dictionary *dictionary, trf_span line)
{
    const char *open = memchr(line.start, '"', line.length);
    const char *close = memrchr(line.start, '"', line.length);
    if (open == close)
        return false;
    trf_span front = {line.start, (size_t)(open - line.start)};
    trf_span kind = {close + 1, line.length - (size_t)(close + 1 - line.start)};
    int64_t id = 0;
    int64_t tag = 0;
    bool has_id = trf_parse_integer(trf_next_word(&front), &id) && id >= 0 && id <= INT32_MAX;
    /* The tag is the last word, in case a group has blanks. */
    trf_span group = trf_next_word(&front);
    trf_span last = trf_next_word(&front);
    for (trf_span next; (next = trf_next_word(&front)).length; last = next)
        group.length = (size_t)(last.start + last.length - group.start);
    if (!has_id || !trf_parse_integer(last, &tag))
        return false;
    trf_tau_entry entry = {
        .id = (int32_t)id,
        .group = copy_of(log, dictionary, group),
        .name =
            copy_of(log, dictionary, trf_trim((trf_span){open + 1, (size_t)(close - open - 1)}))};
    if (!entry.group || !entry.name)
        return false;
    entry.action = action_of(&entry, tag, trf_trim(kind));
    return entry.action != TRF_TAU_UNDEFINED && TRF_PUSH(log, dictionary->entries, entry);
}

/* Returns the count that the title line gives, or -1. */
static int64_t parse_title(trf_lines *lines)
{
    for (trf_span line; lines->number < 100 && trf_next_line(lines, &line);) {
        int64_t count = 0;
        if (trf_parse_integer(trf_next_word(&line), &count) &&
            trf_span_is_any_case(trf_next_word(&line), title))
            return count;
    }
    return -1;
}

static void parse(trf_log *log, trf_lines *lines, trf_tau_dictionary *dictionary)
{
    int64_t promised = parse_title(lines);
    uint64_t bad_lines = 0;
    uint64_t first_bad = 0;
    if (promised < 0) {
        dictionary->is_missing = true;
        trf_damage(log, "%s: %s", dictionary->name,
                   lines->number ? "no line says \"COUNT dynamic_trace_events\": it is cut, or not "
                                   "an .edf of a known kind"
                                 : "is empty");
        return;
    }
    for (trf_span line; trf_next_line(lines, &line) && !trf_failed(log);) {
        line = trf_trim(line);
        if (dictionary->entries.count >= TRF_MAX_DEFINITIONS)
            trf_fail(log, "%s: has more than the limit of %d definitions", dictionary->name,
                     TRF_MAX_DEFINITIONS);
        else if (line.length && line.start[0] != '#' && !parse_entry(log, dictionary, line) &&
                 !bad_lines++)
            first_bad = lines->number;
    }
    /* The tracer counts one too many. */
    if (bad_lines)
        trf_damage(log, "%s: line %ju is %s (%ju such line%s skipped)", dictionary->name,
                   (uintmax_t)first_bad,
                   first_bad == lines->number && lines->unterminated
                       ? "cut off"
                       : "not ID GROUP TAG \"NAME\" KIND",
                   (uintmax_t)bad_lines, trf_plural(bad_lines));
    else if ((int64_t)dictionary->entries.count < promised - 1)
        trf_damage(log, "%s: is cut off after line %ju, with %zu of its %jd definitions",
                   dictionary->name, (uintmax_t)lines->number, dictionary->entries.count,
                   (intmax_t)promised);
}

static void give_meaning(trf_log *log, trf_tau_dictionary *dictionary, uint32_t index)
{
    trf_tau_entry *entry = &dictionary->entries.items[index];
    trf_tau_meaning meaning = {.action = (uint8_t)entry->action, .ref = index};
    trf_tau_meaning *known = trf_tau_look_up(dictionary, entry->id);
    if (known->action != TRF_TAU_UNDEFINED) {
        /* A process with 60,000 functions runs into the special ids, which come later. */
        trf_tau_entry *earlier = &dictionary->entries.items[known->ref];
        if (strcmp(earlier->name, entry->name) != 0)
            trf_damage(log, "%s: id %d is both \"%s\" and \"%s\"; it is read as the second",
                       dictionary->name, entry->id, earlier->name, entry->name);
        earlier->action = TRF_TAU_UNDEFINED;
        *known = meaning;
    } else if ((uint32_t)entry->id < dictionary->direct_count) {
        *known = meaning;
    } else if (TRF_PUSH(log, dictionary->meanings, meaning)) {
        trf_index_put(log, &dictionary->far_ids, (trf_key){0, (uint32_t)entry->id},
                      (uint32_t)dictionary->meanings.count - 1);
    }
    dictionary->has_devices |= trf_starts_with(entry->name, "Bytes copied from ") ||
                               trf_starts_with(entry->group, "TAU_GPU_");
    dictionary->has_opencl |=
        entry->action == TRF_TAU_STATE && strstr(entry->name, "clCreateCommandQueue");
    dictionary->has_clock_synchronisation |= entry->action == TRF_TAU_CLOCKS_SYNCHRONISED;
    dictionary->spawns |=
        entry->action == TRF_TAU_STATE && trf_starts_with(entry->name, "MPI_Comm_spawn");
}

bool trf_tau_read_edf(trf_log *log, trf_input *input, trf_tau_dictionary *dictionary)
{
    dictionary->is_missing = !input;
    if (input) {
        trf_lines lines = {.input = input};
        parse(log, &lines, dictionary);
        trf_lines_free(&lines);
        trf_input_close(input);
    }
    /* One more meaning stands for every undefined id. */
    dictionary->direct_count = (uint32_t)dictionary->entries.count + 1;
    for (uint32_t i = 0; i <= dictionary->direct_count; i++)
        if (!TRF_PUSH(log, dictionary->meanings, (trf_tau_meaning){0}))
            return false;
    for (uint32_t i = 0; i < dictionary->entries.count; i++)
        give_meaning(log, dictionary, i);
    for (size_t i = 0; i < TRF_COUNT_OF(special_events); i++) {
        if (trf_tau_look_up(dictionary, special_events[i].unmerged_id)->action != TRF_TAU_UNDEFINED)
            continue;
        trf_tau_entry entry = {.id = special_events[i].unmerged_id,
                               .action = special_events[i].action,
                               .group = copy_of(log, dictionary, trf_span_of("TRACER")),
                               .name =
                                   copy_of(log, dictionary, trf_span_of(special_events[i].name))};
        if (entry.group && entry.name && TRF_PUSH(log, dictionary->entries, entry))
            give_meaning(log, dictionary, (uint32_t)dictionary->entries.count - 1);
    }
    return !trf_failed(log);
}

void trf_tau_drop_entries(trf_tau_dictionary *dictionary)
{
    free(dictionary->entries.items);
    dictionary->entries.items = NULL;
    dictionary->entries.count = dictionary->entries.capacity = 0;
    trf_arena_free(&dictionary->texts);
}

void trf_tau_free_dictionary(void *dictionary)
{
    trf_tau_dictionary *own = dictionary;
    trf_tau_drop_entries(own);
    trf_index_free(&own->far_ids);
    free(own->meanings.items);
    free(own);
}
