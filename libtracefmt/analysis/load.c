#include "analysis/load.h"

/* A period is a microsecond times a power of two, so that threads can agree on one at the end. */
enum { SHORTEST_PERIOD = 1000 };

void trf_load_free(void *state)
{
    trf_load *load = state;
    for (size_t i = 0; load->threads && i < load->trace->defs.locations.count; i++)
        free(load->threads[i].periods);
    free(load->threads);
    trf_activities_free(&load->activities);
    trf_ledger_free(&load->functions);
    free(load);
}

trf_load *trf_load_new(trf_trace *trace, bool by_function, bool by_time)
{
    trf_load *load = TRF_NEW(&trace->log, trf_load, 1);
    if (!load)
        return NULL;
    *load =
        (trf_load){.trace = trace,
                   .threads = TRF_NEW(&trace->log, trf_thread_load, trace->defs.locations.count),
                   .origin = trace->start,
                   .by_function = by_function,
                   .by_time = by_time};
    if (trf_activities_init(&load->activities, trace) && load->threads)
        return load;
    trf_load_free(load);
    return NULL;
}

static void double_period(trf_thread_load *thread)
{
    for (size_t i = 0; i < TRF_PERIODS; i++)
        thread->periods[i] =
            2 * i < TRF_PERIODS ? thread->periods[2 * i] + thread->periods[2 * i + 1] : 0;
    thread->period *= 2;
}

static void add_to_periods(trf_load *load, trf_thread_load *thread, int64_t from, int64_t to)
{
    if (!thread->periods) {
        thread->periods = TRF_NEW(&load->trace->log, int64_t, TRF_PERIODS);
        thread->period = SHORTEST_PERIOD;
        if (!thread->periods)
            return;
    }
    from = TRF_MAX(from - load->origin, 0);
    to -= load->origin;
    while (to / TRF_PERIODS >= thread->period)
        double_period(thread);
    while (from < to) {
        int64_t part = TRF_MIN(to - from, thread->period - from % thread->period);
        thread->periods[from / thread->period] += part;
        from += part;
    }
}

static inline void charge(trf_load *load, uint32_t location, uint32_t function, int64_t from,
                          int64_t to)
{
    const trf_activity *activity = &load->activities.of[location];
    trf_thread_load *thread = &load->threads[location];
    bool computes = trf_is_computation(&load->activities, activity, function);
    bool is_mpi = load->activities.traits[function] & TRF_IS_MPI;
    thread->computation += computes ? to - from : 0;
    thread->mpi += is_mpi ? to - from : 0;
    if (load->by_time && computes && to > from)
        add_to_periods(load, thread, from, to);
    if (load->by_function && (computes || is_mpi) && to > from)
        trf_ledger_at(&load->trace->log, &load->functions, (int32_t)location, function,
                      activity->has_called_init)
            ->time += to - from;
}

static void add_marks(trf_thread_load *thread, int64_t first, int64_t last)
{
    thread->first_mark = thread->has_marks ? TRF_MIN(thread->first_mark, first) : first;
    thread->last_mark = thread->has_marks ? TRF_MAX(thread->last_mark, last) : last;
    thread->has_marks = true;
}

void trf_load_feed(void *state, const trf_event *events, size_t count)
{
    trf_load *load = state;
    for (const trf_event *event = events; event < events + count; event++) {
        trf_activity *activity = &load->activities.of[event->location];
        trf_thread_load *thread = &load->threads[event->location];
        if (event->kind == TRF_MARK)
            add_marks(thread, event->time, event->time);
        if (!(TRF_CALLS >> event->kind & 1) || !trf_activity_is_on(activity, event->time))
            continue;
        charge(load, event->location, activity->function, activity->time, event->time);
        if (trf_activity_apply(&load->activities, activity, event) == TRF_RUN_BEGAN) {
            free(thread->periods);
            thread->periods = NULL;
            thread->computation = thread->mpi = 0;
        }
    }
}

void trf_load_absorb(void *state, void *other)
{
    trf_load *load = state;
    trf_load *part = other;
    for (size_t i = 0; i < load->trace->defs.locations.count; i++) {
        trf_thread_load rest = part->threads[i];
        if (load->activities.of[i].phase == TRF_UNSEEN) { /* its calls are all in one part */
            load->activities.of[i] = part->activities.of[i];
            rest = load->threads[i];
            load->threads[i] = part->threads[i];
            part->threads[i].periods = NULL;
        }
        if (rest.has_marks)
            add_marks(&load->threads[i], rest.first_mark, rest.last_mark);
    }
    for (size_t i = 0; i < part->functions.sums.count; i++) {
        const trf_sum *sum = &part->functions.sums.items[i];
        *trf_ledger_at(&load->trace->log, &load->functions, sum->rank, sum->function,
                       sum->pattern) = *sum;
    }
}

void trf_load_carry(void *state, trf_wire *wire)
{
    trf_load *load = state;
    for (size_t i = 0; i < load->trace->defs.locations.count; i++) {
        trf_thread_load *thread = &load->threads[i];
        int64_t *periods = trf_carry_array(wire, thread->periods, TRF_PERIODS, sizeof *periods);
        TRF_CARRY(wire, *thread);
        thread->periods = periods;
        TRF_CARRY(wire, load->activities.of[i]);
    }
    TRF_CARRY_VECTOR(wire, load->functions.sums);
}

/* Marks may be in another strand than the calls, so they lengthen a run only now. */
static void extend_to_marks(trf_load *load, uint32_t location)
{
    trf_activity *activity = &load->activities.of[location];
    const trf_thread_load *thread = &load->threads[location];
    if (!thread->has_marks || activity->phase == TRF_NOT_A_THREAD)
        return;
    if (trf_activity_is_on(activity, thread->first_mark) && thread->last_mark > activity->time) {
        charge(load, location, activity->function, activity->time, thread->last_mark);
        activity->time = thread->last_mark;
    }
    if (!activity->has_called_init && thread->first_mark < activity->start)
        charge(load, location, load->activities.outside, thread->first_mark, activity->start);
}

static void align_periods(trf_load *load)
{
    load->first_period = TRF_PERIODS;
    load->last_period = -1;
    for (size_t i = 0; i < load->trace->defs.locations.count; i++) {
        trf_thread_load *thread = &load->threads[i];
        while (thread->periods && thread->period < load->period)
            double_period(thread);
        for (int64_t period = 0; thread->periods && period < TRF_PERIODS; period++) {
            if (thread->periods[period]) {
                load->first_period = TRF_MIN(load->first_period, period);
                load->last_period = TRF_MAX(load->last_period, period);
            }
        }
    }
}

void trf_load_finish(trf_load *load)
{
    if (load->is_finished)
        return;
    load->is_finished = true;
    for (uint32_t i = 0; i < load->trace->defs.locations.count; i++) {
        extend_to_marks(load, i);
        if (load->threads[i].periods)
            load->period = TRF_MAX(load->period, load->threads[i].period);
    }
    align_periods(load);
    trf_note_lacking_mpi_calls(load->trace);
}

trf_ledger trf_load_by_function(const trf_load *load)
{
    trf_ledger by_rank = {0};
    for (size_t i = 0; i < load->functions.sums.count; i++) {
        const trf_sum *part = &load->functions.sums.items[i];
        uint32_t location = (uint32_t)part->rank;
        if (part->pattern != load->activities.of[location].has_called_init)
            continue;
        trf_sum *sum = trf_ledger_at(&load->trace->log, &by_rank,
                                     trf_rank_of(&load->trace->defs, location), part->function, 0);
        sum->time = trf_add_clamped(sum->time, part->time);
    }
    return by_rank;
}
