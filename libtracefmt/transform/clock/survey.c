#include "transform/clock/survey.h"

#include "replay/collectives.h"
#include "replay/matcher.h"

/* Pairs of ranks past MAX_SERIES take no part in the fit, but the logical clock still sees them. */
enum { MAX_SERIES = 128 << 10, MAX_WAITING_ENDS = 400 << 10 };

static void observe(trf_survey *survey, trf_relation relation, uint32_t from_location,
                    uint32_t to_location, trf_time_pair reading)
{
    trf_log *log = &survey->trace->log;
    uint32_t from = (uint32_t)trf_rank_of(&survey->trace->defs, from_location);
    uint32_t to = (uint32_t)trf_rank_of(&survey->trace->defs, to_location);
    trf_key key = {(uint64_t)from << 32 | to, relation};
    uint32_t id = trf_index_find(&survey->series_ids, key);
    if (id == TRF_NONE) {
        id = (uint32_t)survey->series.count;
        if (from == to || id == MAX_SERIES ||
            !TRF_PUSH(log, survey->series,
                      (trf_series){.from = from, .to = to, .relation = relation}) ||
            !trf_index_put(log, &survey->series_ids, key, id))
            return;
    }
    trf_series_add(&survey->series.items[id], reading);
}

static void add_point(trf_survey *survey, trf_point point, uint32_t location, uint64_t position,
                      int64_t time)
{
    trf_record record = {.point = point};
    record.point.place = trf_place(trf_rank_of(&survey->trace->defs, location), position);
    record.point.time = time;
    record.point.kind = TRF_RECORD_KIND;
    trf_run_append(&survey->trace->files, &survey->points, &record.event, 1);
}

static void take_pairs(trf_survey *survey, trf_matcher *matcher)
{
    for (size_t i = 0; i < matcher->pairs.count; i++) {
        const trf_pair *pair = &matcher->pairs.items[i];
        const trf_event *send = &pair->from.event;
        const trf_event *receive = &pair->to.event;
        if (!trf_is_whole(pair))
            continue;
        trf_gauge_order(&survey->gauge, send->time, receive->time);
        observe(survey, TRF_CAUSES, send->location, receive->location,
                (trf_time_pair){send->time, receive->time});
        trf_point point = {.gate = survey->gates++, .causes = 1, .effects = 1};
        add_point(survey, point, send->location, pair->from.cookie, send->time);
        point.is_effect = true;
        add_point(survey, point, receive->location, pair->to.cookie, receive->time);
    }
    matcher->pairs.count = 0;
}

static void observe_dependence(trf_survey *survey, const trf_instance *instance,
                               const trf_member *giver, const trf_member *taker)
{
    if (giver->gives && taker->takes && (giver->side != taker->side) == instance->has_sides &&
        (instance->flow != TRF_FLOW_PREFIX || giver < taker))
        observe(survey, TRF_CAUSES, giver->location, taker->location,
                (trf_time_pair){giver->begin, taker->end});
}

/* All pairs would be too many. Each member is compared with one hub, and with what it outran. */
static void observe_instance(trf_survey *survey, const trf_instance *instance,
                             const trf_member *members)
{
    const trf_member *hub = members;
    for (const trf_member *one = members; one < members + instance->count; one++)
        if (instance->flow != TRF_FLOW_ALL &&
            trf_rank_of(&survey->trace->defs, one->location) == instance->root)
            hub = one;
    for (const trf_member *one = members; one < members + instance->count; one++) {
        observe_dependence(survey, instance, hub, one);
        observe_dependence(survey, instance, one, hub);
        if (one->awaited == TRF_NONE)
            continue;
        trf_gauge_order(&survey->gauge, members[one->awaited].begin, one->end);
        if (members[one->awaited].begin > one->end)
            observe_dependence(survey, instance, &members[one->awaited], one);
        if (instance->flow == TRF_FLOW_ALL && hub->takes && one->side == hub->side)
            observe(survey, TRF_COINCIDES, hub->location, one->location,
                    (trf_time_pair){hub->end, one->end});
    }
}

/* One gate from the members on one side to those that take from it. */
static void add_gate(trf_survey *survey, const trf_instance *instance, const trf_member *members,
                     unsigned side)
{
    const trf_member *end = members + instance->count;
    unsigned far_side = side ^ instance->has_sides;
    trf_point point = {.gate = survey->gates++};
    for (const trf_member *one = members; one < end; one++) {
        point.causes += one->gives && one->side == side;
        point.effects += one->takes && one->side == far_side;
    }
    for (const trf_member *one = members; one < end && point.causes && point.effects; one++) {
        point.is_effect = false;
        if (one->gives && one->side == side)
            add_point(survey, point, one->location, one->begin_cookie, one->begin);
        point.is_effect = true;
        if (one->takes && one->side == far_side)
            add_point(survey, point, one->location, one->end_cookie, one->end);
    }
}

/* A gate for each member, which waits for the gate before. */
static void add_chain(trf_survey *survey, const trf_instance *instance, const trf_member *members)
{
    const trf_member *last = members + instance->count - 1;
    while (last > members && !last->gives && !last->takes)
        last--;
    bool is_first = true;
    for (const trf_member *one = members; one <= last; one++) {
        if (!one->gives && (!one->takes || is_first))
            continue;
        trf_point point = {.gate = survey->gates++,
                           .causes = (uint32_t)one->gives + !is_first,
                           .effects = one->takes,
                           .leads_on = one < last};
        is_first = false;
        if (one->gives)
            add_point(survey, point, one->location, one->begin_cookie, one->begin);
        point.is_effect = true;
        if (one->takes)
            add_point(survey, point, one->location, one->end_cookie, one->end);
    }
}

static void take_instances(trf_survey *survey, trf_collectives *collectives)
{
    for (size_t i = 0; i < collectives->instances.count; i++) {
        const trf_instance *instance = &collectives->instances.items[i];
        const trf_member *members = trf_members_of(collectives, instance);
        if (instance->flow == TRF_FLOW_NONE || instance->count < 2)
            continue;
        observe_instance(survey, instance, members);
        if (instance->flow == TRF_FLOW_PREFIX)
            add_chain(survey, instance, members);
        else
            for (unsigned side = 0; side <= instance->has_sides; side++)
                add_gate(survey, instance, members, side);
    }
    collectives->instances.count = collectives->members.count = 0;
}

static void replay(trf_survey *survey, trf_run *events, trf_matcher *matcher,
                   trf_collectives *collectives)
{
    trf_stepper reader = {.strand = trf_run_read(&survey->trace->files, events)};
    uint64_t position = 0;
    for (const trf_record *record; (record = trf_next_record(&reader)); position++) {
        if (TRF_MESSAGES >> record->event.kind & 1) {
            trf_match(matcher, &record->event, position);
            take_pairs(survey, matcher);
        } else if (TRF_COLLECTIVES >> record->event.kind & 1) {
            trf_collect(collectives, &record->event, position);
            take_instances(survey, collectives);
        }
        if (survey->may_give_up && (trf_most_waiting(matcher) > MAX_WAITING_ENDS ||
                                    trf_collectives_pile_up(collectives))) {
            survey->outcome = TRF_TOO_FAR_APART;
            trf_close_strand(reader.strand);
            return;
        }
    }
    while (trf_matcher_drain(matcher))
        take_pairs(survey, matcher);
    while (trf_collectives_drain(collectives))
        take_instances(survey, collectives);
    survey->outcome = collectives->misjudged ? TRF_MISJUDGED : TRF_SURVEYED;
}

void trf_survey_events(trf_survey *survey, trf_run *events)
{
    trf_matcher matcher = {0};
    trf_collectives collectives = {0};
    if (trf_matcher_init(&matcher, survey->trace) &&
        trf_collectives_init(&collectives, survey->trace)) {
        collectives.by_timing |= survey->by_timing;
        replay(survey, events, &matcher, &collectives);
    }
    trf_matcher_free(&matcher);
    trf_collectives_free(&collectives);
}

trf_fit trf_fit_survey(const trf_survey *survey, trf_correction *by_location)
{
    const trf_definitions *defs = &survey->trace->defs;
    trf_fit fit = {.clocks = defs->ranks.count};
    fit.of = by_location ? TRF_NEW(defs->log, trf_correction, fit.clocks) : NULL;
    if (!fit.of)
        return fit;
    trf_fit_clocks(defs->log, survey->series.items, survey->series.count, &fit);
    for (uint32_t i = 0; i < defs->locations.count; i++)
        by_location[i] = fit.of[trf_rank_of(defs, i)];
    return fit;
}

void trf_survey_clear(trf_survey *survey)
{
    free(survey->series.items);
    trf_index_free(&survey->series_ids);
    trf_run_free(&survey->points);
    *survey = (trf_survey){
        .trace = survey->trace, .by_timing = survey->by_timing, .may_give_up = survey->may_give_up};
}
