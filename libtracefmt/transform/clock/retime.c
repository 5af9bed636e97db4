#include "transform/clock/retime.h"

#include <inttypes.h>

typedef struct {
    trf_stretch stretch;
    int64_t start;
} rank_state;

typedef struct {
    int64_t recorded, now;
} last_enter;

typedef struct {
    trf_trace *trace;
    trf_retiming *retiming;
    rank_state *ranks;
    last_enter *enters; /* by location */
    trf_sorter sorter;
} retimer;

static void move_event(retimer *job, trf_event *event, int64_t time)
{
    trf_retiming *retiming = job->retiming;
    last_enter *enter = &job->enters[event->location];
    if (imaxabs(time - event->time) > retiming->largest_shift) {
        retiming->largest_shift = imaxabs(time - event->time);
        retiming->most_shifted = event->location;
    }
    /* A command goes on lasting as long as the call that shows it on the timeline. */
    if (event->kind == TRF_ENTER)
        *enter = (last_enter){event->time, time};
    else if (event->kind == TRF_COMMAND && event->time - enter->recorded == event->duration)
        event->duration = time - enter->now;
    if (event->kind == TRF_COMMAND || event->kind == TRF_LAUNCH)
        event->duration = TRF_MIN(event->duration, time + TRF_TIME_LIMIT);
    event->time = time;
    trf_sorter_add(&job->sorter, event, 1);
}

static void retime_all(retimer *job, trf_run *events, trf_stepper *stretches)
{
    trf_stepper reader = {.strand = trf_run_read(&job->trace->files, events)};
    const trf_record *next = trf_next_record(stretches);
    for (; next && next->stretch.position < 0; next = trf_next_record(stretches))
        job->ranks[next->stretch.rank] = (rank_state){next->stretch, -TRF_TIME_LIMIT};
    int64_t position = 0;
    for (trf_record *record; (record = trf_next_record(&reader)); position++) {
        trf_event *event = &record->event;
        rank_state *own = &job->ranks[trf_rank_of(&job->trace->defs, event->location)];
        int64_t time = trf_corrected(&job->retiming->corrections[event->location], event->time);
        for (; next && next->stretch.position == position; next = trf_next_record(stretches))
            *own = (rank_state){next->stretch, time};
        if (own->stretch.shift || own->stretch.end_shift)
            time = trf_stretched(&own->stretch, own->start, time);
        move_event(job, event, time);
    }
}

trf_strand *trf_retime(trf_trace *trace, trf_run *events, trf_retiming *retiming)
{
    retimer job = {.trace = trace,
                   .retiming = retiming,
                   .ranks = TRF_NEW(&trace->log, rank_state, trace->defs.ranks.count),
                   .enters = TRF_NEW(&trace->log, last_enter, trace->defs.locations.count),
                   .sorter = {.trace = trace}};
    trf_stepper stretches = {.strand = retiming->stretches};
    if (!trf_failed(&trace->log))
        retime_all(&job, events, &stretches);
    trf_close_strand(stretches.strand);
    free(job.ranks);
    free(job.enters);
    return trf_sorter_finish(&job.sorter);
}
