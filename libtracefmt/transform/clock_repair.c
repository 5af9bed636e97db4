#include "transform/clock_repair.h"

#include "transform/clock/devices.h"
#include "transform/clock/retime.h"
#include "transform/clock/survey.h"

typedef struct {
    trf_trace *trace;
    trf_run events;
    trf_run
        aligned; /* if ranks lie far apart: the same events, in an order that brings them close */
    trf_correction *corrections; /* by location; each step's own */
    trf_survey survey;
} repair;

/* The run must not be read any more. */
static void refill(repair *job, trf_run *run, trf_strand *events)
{
    trf_run_free(run);
    if (events)
        trf_run_drain(&job->trace->files, run, events);
}

static bool fit_devices(repair *job)
{
    trf_device_survey *survey = trf_device_survey_new(job->trace);
    if (!survey)
        return false;
    trf_stepper reader = {.strand = trf_run_read(&job->trace->files, &job->events)};
    for (const trf_event *event; (event = trf_step(&reader));)
        trf_survey_device_event(survey, event);
    trf_fit_devices(survey, job->corrections);
    trf_device_survey_free(survey);
    for (size_t i = 0; i < job->trace->defs.locations.count; i++)
        if (trf_corrects(&job->corrections[i]))
            return true;
    return false;
}

static void repair_devices(repair *job)
{
    trf_trace *trace = job->trace;
    if (!fit_devices(job))
        return;
    trf_retiming retiming = {.corrections = job->corrections};
    refill(job, &job->events, trf_retime(trace, &job->events, &retiming));
    const trf_location *queue = &trace->defs.locations.items[retiming.most_shifted];
    trf_note(&trace->log,
             "device clocks were set by their hosts', by up to %s (rank %d, thread %u)",
             trf_show_time(retiming.largest_shift).text, queue->rank, queue->thread);
}

/* Orders the events as if all ranks had begun to communicate at once, but keeps their times. */
static void align_starts(repair *job)
{
    trf_trace *trace = job->trace;
    const trf_definitions *defs = &trace->defs;
    trf_correction *by_rank = TRF_NEW(&trace->log, trf_correction, defs->ranks.count);
    if (!by_rank)
        return;
    trf_stepper reader = {.strand = trf_run_read(&trace->files, &job->events)};
    for (const trf_record *record; (record = trf_next_record(&reader));) {
        trf_correction *own = &by_rank[trf_rank_of(defs, record->event.location)];
        if (!own->offset && (TRF_MESSAGES | TRF_COLLECTIVES) >> record->event.kind & 1)
            own->offset = -(record->event.time | 1);
    }
    for (uint32_t i = 0; i < defs->locations.count; i++)
        job->corrections[i] = by_rank[trf_rank_of(defs, i)];
    trf_retiming retiming = {.corrections = job->corrections};
    reader = (trf_stepper){.strand = trf_retime(trace, &job->events, &retiming)};
    for (trf_record *record; (record = trf_next_record(&reader));) {
        record->event.time -= job->corrections[record->event.location].offset;
        trf_run_append(&trace->files, &job->aligned, &record->event, 1);
    }
    free(by_rank);
}

/* Returns the run whose positions the survey's points name. */
static trf_run *survey_ranks(repair *job)
{
    trf_survey *survey = &job->survey;
    for (trf_run *run = &job->events;; trf_survey_clear(survey)) {
        trf_survey_events(survey, run);
        if (survey->outcome == TRF_SURVEYED || trf_failed(&job->trace->log))
            return run;
        if (survey->outcome == TRF_MISJUDGED) {
            survey->by_timing = true;
        } else {
            survey->may_give_up = false;
            align_starts(job);
            run = &job->aligned;
        }
    }
}

static void report(const repair *job, const trf_clock_gauge *found, const trf_retiming *retiming,
                   uint64_t cyclic)
{
    trf_log *log = &job->trace->log;
    trf_note(log,
             "clocks were repaired: %ju receive%s or collective%s ended before %s cause, by up to "
             "%s; times moved by up to %s (rank %d)",
             (uintmax_t)found->violations, trf_plural(found->violations),
             trf_plural(found->violations), found->violations == 1 ? "its" : "their",
             trf_show_time(found->worst).text, trf_show_time(retiming->largest_shift).text,
             trf_rank_of(&job->trace->defs, retiming->most_shifted));
    if (cyclic)
        trf_note(log,
                 "messages or collectives form a cycle, which no clock can put in order, so some "
                 "are wrongly paired; %ju may still run backwards",
                 (uintmax_t)cyclic);
}

/* NULL if the clocks are in order, and on failure. */
static trf_strand *repair_ranks(repair *job)
{
    trf_trace *trace = job->trace;
    trf_survey *survey = &job->survey;
    trf_run *events = survey_ranks(job);
    trf_clock_gauge found = survey->gauge;
    if (!found.violations)
        return NULL;
    trf_fit fit = trf_fit_survey(survey, job->corrections);
    if (!fit.of)
        return NULL;
    trf_strand *points = trf_run_to_strand(&trace->files, &survey->points);
    trf_survey_clear(survey);
    uint64_t cyclic = 0;
    trf_strand *knots =
        trf_forward_pass(trace, points ? trf_sort(trace, points) : NULL, &fit, &cyclic);
    free(fit.of);
    trf_retiming retiming = {.corrections = job->corrections,
                             .stretches = trf_backward_pass(trace, knots)};
    trf_strand *repaired = trf_retime(trace, events, &retiming);
    report(job, &found, &retiming, cyclic);
    return repaired;
}

/* A strand whose first batch has been read, to learn when the trace now starts. */
typedef struct {
    trf_strand strand;
    trf_stepper reader;
} peeked;

static size_t read_peeked(trf_strand *strand, trf_event *events, size_t capacity)
{
    trf_stepper *reader = &((peeked *)strand)->reader;
    size_t count = 0;
    for (const trf_event *event; count < capacity && (event = trf_step(reader));)
        events[count++] = *event;
    return count;
}

static void close_peeked(trf_strand *strand)
{
    trf_close_strand(((peeked *)strand)->reader.strand);
    free(strand);
}

/* Takes over the strand. `first` stays as it is if there are no events. */
static trf_strand *peek(trf_log *log, trf_strand *source, int64_t *first)
{
    peeked *wrapper = source ? TRF_NEW(log, peeked, 1) : NULL;
    if (!wrapper) {
        trf_close_strand(source);
        return NULL;
    }
    wrapper->strand = (trf_strand){.read = read_peeked, .close = close_peeked};
    wrapper->reader.strand = source;
    const trf_event *event = trf_peek(&wrapper->reader);
    if (event)
        *first = event->time;
    return &wrapper->strand;
}

trf_strand *trf_repaired(trf_trace *trace, trf_strand *events)
{
    repair job = {.trace = trace,
                  .corrections = TRF_NEW(&trace->log, trf_correction, trace->defs.locations.count),
                  .survey = {.trace = trace, .may_give_up = true}};
    int64_t recorded_first = 0;
    int64_t first = 0;
    trf_strand *result = NULL;
    refill(&job, &job.events, peek(&trace->log, events, &recorded_first));
    if (!trf_failed(&trace->log)) {
        repair_devices(&job);
        result = repair_ranks(&job);
    }
    if (!result && !trf_failed(&trace->log))
        result = trf_run_to_strand(&trace->files, &job.events);
    result = peek(&trace->log, result, &first);
    trace->start = trf_shifted(trace->start, first - recorded_first);
    trf_survey_clear(&job.survey);
    trf_run_free(&job.events);
    trf_run_free(&job.aligned);
    free(job.corrections);
    return result;
}

static trf_needs needs_for_repair(const void *settings, trf_needs after)
{
    (void)settings;
    return (trf_needs){after.kinds | TRF_CALLS | TRF_MESSAGES | TRF_COLLECTIVES | TRF_COMMANDS,
                       TRF_ORDER_TIME};
}

static bool apply_repair(trf_trace *trace, void *settings)
{
    (void)settings;
    trace->strands.count = 0;
    return trf_add_strand(trace, trf_repaired(trace, trace->strands.items[0]));
}

void trf_repair_clocks(trf_trace *trace)
{
    TRF_PUSH(&trace->log, trace->transforms, (trf_transform){needs_for_repair, apply_repair, NULL});
}
