/* The habits of tau_trace2json -chrome. Its pids are ranks and its tids threads. */
#include <stdio.h>

#include "read/chrome/chrome.h"
#include "read/tau/dictionary.h"

enum { SEVERAL_SENDERS = TRF_MAX_RANKS };

static trf_function function_on(trf_chrome *file, trf_span name, bool device)
{
    char text[TRF_MAX_NAME_BYTES + 1];
    char group[] = "TAU";
    snprintf(text, sizeof text, "%.*s", (int)name.length, name.start);
    trf_function function = trf_tau_function_of(&(trf_tau_entry){
        .action = TRF_TAU_STATE, .name = text, .group = group, .runs_on_device = device});
    function.name = trf_intern_text(file->defs, function.name);
    function.group = trf_intern_text(file->defs, function.group);
    function.source = trf_intern_text(file->defs, function.source);
    return function;
}

/* Copies are known by name. Any other name is a kernel only on a timeline that has copies. */
trf_function trf_chrome_tau_function(trf_chrome *file, trf_span name)
{
    trf_function function = function_on(file, name, true);
    return function.role == TRF_ROLE_KERNEL ? function_on(file, name, false) : function;
}

void trf_chrome_tau_place(trf_chrome *file, const trf_span *fields, const trf_interval *call)
{
    trf_source_lane *lane = &file->lanes.lanes.items[call->lane];
    if (lane->place.thread == TRF_NONE) {
        lane->place.thread = (uint32_t)trf_chrome_count(fields[CHROME_TID], TRF_NONE, TRF_NONE);
        file->processes.items[lane->process].rank =
            (int32_t)trf_chrome_count(fields[CHROME_PID], INT32_MAX, TRF_UNKNOWN);
    }
    lane->calls_are_kernels |= trf_is_copy(file->lanes.labels.items[call->label].function.role);
}

/* A receive does not name its sender. Its id is that of some send of that rank, but is missing if
 * several were under way; the sender is then known only if no other rank sent such a message. */
void trf_chrome_tau_message(trf_chrome *file, const trf_span *fields, trf_event *end)
{
    trf_log *log = file->defs->log;
    uint32_t own =
        (uint32_t)trf_chrome_count(fields[CHROME_PID], TRF_MAX_RANKS - 1, SEVERAL_SENDERS);
    trf_key id = trf_key_of(fields[CHROME_ID].start, fields[CHROME_ID].length);
    trf_key likeness = {(uint64_t)end->value, (uint64_t)end->peer << 32 | (uint32_t)end->tag};
    if (end->kind == TRF_SEND) {
        trf_index_put(log, &file->senders, id, own);
        trf_slot *like = trf_index_claim(log, &file->senders, likeness);
        if (like)
            like->id = like->id == TRF_NONE || like->id == own ? own : SEVERAL_SENDERS;
        return;
    }
    uint32_t sender = trf_index_take(&file->senders, id);
    sender = sender != TRF_NONE ? sender : trf_index_find(&file->senders, likeness);
    end->peer = sender < SEVERAL_SENDERS ? (int32_t)sender : TRF_UNKNOWN;
}

bool trf_chrome_tau_metadata(trf_chrome *file, const trf_chrome_event *event)
{
    trf_span name = event->fields[CHROME_NAME];
    const char *bar = memmem(name.start, name.length, " | ", 3);
    const char *key = (const char *)event->series.items;
    /* Of the three readings that each is written as, one is 1. */
    if (bar && event->series_count && strcmp(key + strlen(key) + 1, "1") == 0)
        trf_define_metadata(
            file->defs,
            (int32_t)trf_chrome_count(event->fields[CHROME_PID], TRF_MAX_RANKS - 1, TRF_UNKNOWN),
            (trf_span){name.start, (size_t)(bar - name.start)},
            (trf_span){bar + 3, name.length - (size_t)(bar + 3 - name.start)});
    return bar != NULL;
}
