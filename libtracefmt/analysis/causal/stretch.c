#include "analysis/causal/stretch.h"

/* Milestones are made once a thread has been read this many times over. They lie so far apart that
 * they take a quarter of the room of the slices, at most. */
enum { READINGS = 4, MIN_SHIFT = 5, SLICES_A_TOTAL = 4 };

static trf_times new_times(trf_log *log, uint32_t functions)
{
    return (trf_times){.time = TRF_NEW(log, int64_t, functions),
                       .is_listed = TRF_NEW(log, bool, functions),
                       .listed = TRF_NEW(log, uint32_t, functions)};
}

static void free_times(trf_times *times)
{
    free(times->time);
    free(times->is_listed);
    free(times->listed);
}

bool trf_stretches_init(trf_stretches *stretches, trf_history *history)
{
    uint32_t functions = history->activities.function_count;
    *stretches =
        (trf_stretches){.history = history,
                        .times = new_times(history->log, functions),
                        .running = new_times(history->log, functions),
                        .milestones = TRF_NEW(history->log, trf_milestones, history->thread_count),
                        .totals = trf_paged_new(&history->pager, sizeof(int64_t))};
    return !trf_failed(history->log);
}

void trf_stretches_free(trf_stretches *stretches)
{
    free_times(&stretches->times);
    free_times(&stretches->running);
    for (uint32_t i = 0; stretches->milestones && i < stretches->history->thread_count; i++)
        free(stretches->milestones[i].functions);
    free(stretches->milestones);
    trf_paged_free(&stretches->totals);
}

void trf_times_clear(trf_times *times)
{
    while (times->count) {
        uint32_t function = times->listed[--times->count];
        times->time[function] = 0;
        times->is_listed[function] = false;
    }
}

static inline void add_time(trf_times *times, uint32_t function, int64_t time)
{
    if (!times->is_listed[function]) {
        times->is_listed[function] = true;
        times->listed[times->count++] = function;
    }
    times->time[function] += time;
}

static inline void add_slices(trf_history *history, trf_times *times, uint32_t location,
                              uint32_t from, uint32_t to, int sign)
{
    trf_paged *slices = &history->threads[location].slices;
    while (from < to) {
        const trf_slice *slice = trf_paged_read(slices, from);
        uint32_t run = trf_paged_run(slices, from, to);
        for (uint32_t i = 0; i < run; i++)
            add_time(times, trf_slice_function(slice[i]),
                     sign * trf_slice_duration(history, slice[i]));
        from += run;
    }
}

static void make_milestones(trf_stretches *stretches, uint32_t location)
{
    trf_history *history = stretches->history;
    trf_milestones *own = &stretches->milestones[location];
    trf_times *running = &stretches->running;
    uint32_t first = history->threads[location].first_slice;
    uint32_t end = history->threads[location].slices.count;
    add_slices(history, running, location, first, end, 1);
    *own = (trf_milestones){.functions = TRF_NEW(history->log, uint32_t, running->count),
                            .function_count = running->count,
                            .shift = MIN_SHIFT,
                            .first = stretches->totals.count};
    if (own->functions)
        memcpy(own->functions, running->listed, running->count * sizeof *own->functions);
    trf_times_clear(running);
    while (1U << own->shift < SLICES_A_TOTAL * own->function_count)
        own->shift++;
    for (uint32_t at = 0; own->functions && at <= end; at += 1U << own->shift) {
        for (uint32_t i = 0; i < own->function_count; i++)
            *(int64_t *)trf_paged_append(&stretches->totals) = running->time[own->functions[i]];
        add_slices(history, running, location, TRF_MAX(at, first),
                   TRF_MIN(at + (1U << own->shift), end), 1);
    }
    trf_times_clear(running);
}

static void add_milestone(trf_stretches *stretches, const trf_milestones *own, uint32_t number,
                          int sign)
{
    uint32_t first = own->first + number * own->function_count;
    for (uint32_t i = 0; i < own->function_count; i++)
        add_time(&stretches->times, own->functions[i],
                 sign * *(const int64_t *)trf_paged_read(&stretches->totals, first + i));
}

static void add_range(trf_stretches *stretches, uint32_t location, uint32_t from, uint32_t to,
                      int sign)
{
    trf_history *history = stretches->history;
    trf_milestones *own = &stretches->milestones[location];
    own->slices_read += to - from;
    if (!own->functions &&
        own->slices_read > READINGS * (uint64_t)history->threads[location].slices.count)
        make_milestones(stretches, location);
    if (own->functions && (to - from) >> own->shift >= 2) {
        uint32_t first = ((from - 1) >> own->shift) + 1;
        uint32_t last = to >> own->shift;
        add_milestone(stretches, own, first, -sign);
        add_milestone(stretches, own, last, sign);
        add_slices(history, &stretches->times, location, last << own->shift, to, sign);
        to = first << own->shift;
    }
    add_slices(history, &stretches->times, location, from, to, sign);
}

void trf_add_stretch(trf_stretches *stretches, uint32_t location, uint32_t from, uint32_t to,
                     int sign)
{
    const trf_history *history = stretches->history;
    if (!from)
        add_time(&stretches->times, trf_lead_in_function(history, location),
                 sign * (trf_activity_of(history, location)->start - history->start));
    from = TRF_MAX(from, history->threads[location].first_slice);
    if (from < to)
        add_range(stretches, location, from, to, sign);
}
