#include "analysis/check/inspection.h"

#include "analysis/activity.h"
#include "pipeline/pipeline.h"

enum { IS_MPI = 1, IS_FINALIZE = 2, IS_FLUSH = 4, IS_INIT = 8, IS_PAUSE = 16 };

static uint8_t traits_of(const trf_function *function)
{
    uint16_t traits = trf_traits_of(function);
    if (traits & TRF_IS_MPI)
        return IS_MPI | (traits & TRF_IS_INIT ? IS_INIT : 0) |
               (traits & TRF_IS_FINALIZE ? IS_FINALIZE : 0);
    if (strcmp(function->name, TRF_PAUSE_MARK) == 0)
        return IS_PAUSE;
    bool writes = strcasestr(function->name, "flush") || strstr(function->name, "write2disk");
    return function->role == TRF_ROLE_TRACER && writes ? IS_FLUSH : 0;
}

/* NULL on failure. */
static trf_cases *count_case(trf_inspection *inspection, trf_finding_kind kind,
                             const trf_event *event)
{
    trf_log *log = &inspection->trace->log;
    trf_slot *slot = trf_index_claim(log, &inspection->case_ids, (trf_key){kind, event->location});
    if (!slot || !TRF_RESERVE(log, inspection->cases, 1))
        return NULL;
    if (slot->id == TRF_NONE) {
        slot->id = (uint32_t)inspection->cases.count++;
        inspection->cases.items[slot->id] = (trf_cases){kind, event->location, 0, 0, *event};
    }
    trf_cases *cases = &inspection->cases.items[slot->id];
    cases->count++;
    if (event->time < cases->first.time)
        cases->first = *event;
    return cases;
}

static void check_order(trf_inspection *inspection, trf_finding_kind kind, int64_t cause,
                        const trf_event *effect)
{
    trf_cases *cases = effect->time < cause ? count_case(inspection, kind, effect) : NULL;
    if (cases)
        cases->amount = TRF_MAX(cases->amount, cause - effect->time);
}

/* NULL for a rank that was not recorded, and on failure. */
static trf_rank_record *record_of(trf_inspection *inspection, int32_t rank)
{
    if (rank < 0 || rank >= TRF_MAX_RANKS)
        return NULL;
    while (inspection->ranks.count <= (size_t)rank)
        if (!TRF_PUSH(&inspection->trace->log, inspection->ranks,
                      (trf_rank_record){.last_mpi_call = TRF_NONE}))
            return NULL;
    return &inspection->ranks.items[rank];
}

static void keep_latest(trf_event *kept, const trf_event *send)
{
    if (!kept->kind || send->time > kept->time)
        *kept = *send;
}

static void take_lone_end(trf_inspection *inspection, const trf_event *end)
{
    trf_rank_record *peer = record_of(inspection, end->peer);
    int32_t rank = trf_rank_of(&inspection->trace->defs, end->location);
    count_case(inspection, end->kind == TRF_SEND ? TRF_FOUND_LONE_SEND : TRF_FOUND_LONE_RECEIVE,
               end);
    if (!peer)
        return;
    peer->is_named = true;
    if (end->kind == TRF_SEND) {
        keep_latest(&peer->uncollected, end);
        keep_latest(&inspection->ranks.items[rank].unreceived, end);
    }
}

static void take_pairs(trf_inspection *inspection)
{
    for (size_t i = 0; i < inspection->matcher.pairs.count; i++) {
        const trf_pair *pair = &inspection->matcher.pairs.items[i];
        if (trf_is_whole(pair))
            check_order(inspection, TRF_FOUND_BACKWARD_MESSAGE, pair->from.event.time,
                        &pair->to.event);
        else
            take_lone_end(inspection, pair->from.event.kind ? &pair->from.event : &pair->to.event);
    }
    inspection->matcher.pairs.count = 0;
}

static void name_members(trf_inspection *inspection, uint32_t communicator)
{
    const trf_definitions *defs = &inspection->trace->defs;
    const trf_communicator *known = trf_communicator_at(inspection->trace, communicator);
    bool *is_done =
        &inspection->has_named_members[known ? communicator : defs->communicators.count];
    for (uint32_t i = 0; !*is_done && i < (known ? known->size : defs->ranks.count); i++) {
        trf_rank_record *member = record_of(inspection, known ? known->members[i] : (int32_t)i);
        if (member)
            member->is_named = true;
    }
    *is_done = true;
}

static void take_instance(trf_inspection *inspection, const trf_instance *instance)
{
    const trf_member *members = trf_members_of(&inspection->collectives, instance);
    if (instance->state == TRF_INSTANCE_PARTIAL)
        name_members(inspection, instance->communicator);
    for (const trf_member *one = members; one < members + instance->count; one++) {
        trf_event end = {.time = one->end, .location = one->location, .operation = one->operation};
        if (instance->state == TRF_INSTANCE_PARTIAL)
            count_case(inspection, TRF_FOUND_PARTIAL_COLLECTIVE, &end);
        else if (instance->state == TRF_INSTANCE_MISMATCHED)
            count_case(inspection, TRF_FOUND_MISMATCHED_COLLECTIVE, &end);
        else if (one->awaited != TRF_NONE)
            check_order(inspection, TRF_FOUND_EARLY_COLLECTIVE, members[one->awaited].begin, &end);
    }
}

static void take_instances(trf_inspection *inspection)
{
    trf_collectives *collectives = &inspection->collectives;
    for (size_t i = 0; i < collectives->instances.count; i++)
        take_instance(inspection, &collectives->instances.items[i]);
    collectives->instances.count = collectives->members.count = 0;
}

static void take_leave(trf_inspection *inspection, trf_rank_record *rank, const trf_event *event)
{
    uint64_t crossed = inspection->stacks.crossed_leaves;
    uint8_t traits = inspection->traits[event->ref];
    trf_call call;
    if (!trf_leave(&inspection->stacks, event, &call)) {
        count_case(inspection, TRF_FOUND_STRAY_LEAVE, event);
        return;
    }
    if (inspection->stacks.crossed_leaves != crossed)
        count_case(inspection, TRF_FOUND_CROSSED_CALLS, event);
    rank->last_mpi_call = traits & IS_MPI ? event->ref : rank->last_mpi_call;
    if (traits & IS_FLUSH) {
        trf_event start = {.time = call.frame.start, .location = event->location};
        trf_cases *cases = count_case(inspection, TRF_FOUND_FLUSH, &start);
        if (cases)
            cases->amount = trf_add_clamped(cases->amount, call.end - call.frame.start);
    }
}

static void take_event(trf_inspection *inspection, const trf_event *event)
{
    trf_rank_record *rank =
        &inspection->ranks.items[trf_rank_of(&inspection->trace->defs, event->location)];
    rank->last_time = event->time;
    rank->has_events = true;
    if (event->kind == TRF_ENTER) {
        trf_enter(&inspection->stacks, event, 0);
        uint8_t traits = inspection->traits[event->ref];
        rank->has_initialized |= (traits & IS_INIT) != 0;
        rank->has_finalized |= (traits & IS_FINALIZE) != 0;
        rank->is_paused &= !(traits & IS_MPI);
    } else if (event->kind == TRF_MARK) {
        rank->is_paused |= (inspection->traits[event->ref] & IS_PAUSE) != 0;
    } else if (event->kind == TRF_LEAVE) {
        take_leave(inspection, rank, event);
    } else if (TRF_MESSAGES >> event->kind & 1) {
        trf_match(&inspection->matcher, event, 0);
    } else if (TRF_COLLECTIVES >> event->kind & 1) {
        rank->collectives += event->kind == TRF_COLLECTIVE_BEGIN;
        trf_collect(&inspection->collectives, event, 0);
    }
}

static bool prepare(trf_inspection *inspection, trf_trace *trace)
{
    const trf_definitions *defs = &trace->defs;
    *inspection = (trf_inspection){.trace = trace,
                                   .devices = trf_device_survey_new(trace),
                                   .traits = TRF_NEW(defs->log, uint8_t, defs->functions.count),
                                   .has_named_members =
                                       TRF_NEW(defs->log, bool, defs->communicators.count + 1)};
    for (size_t i = 0; inspection->traits && i < defs->functions.count; i++)
        inspection->traits[i] = traits_of(&defs->functions.items[i]);
    record_of(inspection, (int32_t)defs->ranks.count - 1);
    return !trf_failed(defs->log) && trf_stacks_init(&inspection->stacks, trace) &&
           trf_matcher_init(&inspection->matcher, trace) &&
           trf_collectives_init(&inspection->collectives, trace);
}

bool trf_inspect(trf_inspection *inspection, trf_trace *trace)
{
    if (!prepare(inspection, trace))
        return false;
    const trf_event *events;
    for (size_t count; (count = trf_pull(trace, &events));) {
        for (size_t i = 0; i < count; i++)
            take_event(inspection, &events[i]);
        for (size_t i = 0; inspection->devices && i < count; i++)
            trf_survey_device_event(inspection->devices, &events[i]);
        take_pairs(inspection);
        take_instances(inspection);
    }
    while (trf_matcher_drain(&inspection->matcher))
        take_pairs(inspection);
    while (trf_collectives_drain(&inspection->collectives))
        take_instances(inspection);
    return !trf_failed(&trace->log);
}

void trf_inspection_free(trf_inspection *inspection)
{
    trf_stacks_free(&inspection->stacks);
    trf_matcher_free(&inspection->matcher);
    trf_collectives_free(&inspection->collectives);
    trf_device_survey_free(inspection->devices);
    free(inspection->traits);
    free(inspection->has_named_members);
    free(inspection->ranks.items);
    free(inspection->cases.items);
    trf_index_free(&inspection->case_ids);
}
