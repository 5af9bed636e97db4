#include "transform/clock/devices.h"

#include "replay/matcher.h"
#include "replay/stacks.h"

enum { HOST, QUEUE };
enum { MAX_HELD = 256, LONG_COPY = 100000 };

static const int64_t never = INT64_MAX;

/* A launch is held back from the matcher until the host has waited for it. Meanwhile its `value`
 * and `duration` become the start and length of the call that made it, or its `duration` is 0. */
typedef struct {
    TRF_VECTOR(trf_event) launches;
    uint32_t queues;
    uint32_t waits; /* for one queue, since the last launch */
} host;

typedef struct {
    trf_series series[2]; /* from launch to start, and from end to the host's return */
} queue;

struct trf_device_survey {
    trf_trace *trace;
    trf_matcher matcher;
    trf_stacks stacks;
    host *hosts;    /* by rank */
    queue **queues; /* by location */
};

/* No trace says which queue a call waits for, so it takes as many such calls as there are queues.
 */
static bool has_waited_for_all(host *own, const char *function)
{
    own->waits += trf_ends_with(function, "StreamSynchronize") || strcmp(function, "clFinish") == 0;
    return own->waits >= own->queues || trf_ends_with(function, "DeviceSynchronize") ||
           trf_ends_with(function, "CtxSynchronize");
}

static void observe(trf_device_survey *survey, const trf_pair *pair)
{
    const trf_event *launch = &pair->from.event;
    const trf_event *command = &pair->to.event;
    queue **own = &survey->queues[command->location];
    if (!*own && (*own = TRF_NEW(&survey->trace->log, queue, 1)))
        **own = (queue){{{.from = HOST, .to = QUEUE}, {.from = QUEUE, .to = HOST}}};
    if (!*own)
        return;
    trf_series_add(&(*own)->series[0],
                   (trf_time_pair){launch->time, trf_shifted(command->time, -command->duration)});
    /* No trace says whether a call blocks, but one that lasts about as long as its copy did. */
    bool blocked = trf_is_copy(command->operation) && command->duration >= LONG_COPY &&
                   launch->duration >= command->duration &&
                   launch->duration / 2 <= command->duration;
    int64_t back = blocked ? launch->value + launch->duration : (int64_t)pair->from.cookie;
    if (back != never)
        trf_series_add(&(*own)->series[1], (trf_time_pair){command->time, back});
}

static void match(trf_device_survey *survey, const trf_event *event, int64_t awaited_by)
{
    trf_matcher *matcher = &survey->matcher;
    trf_match(matcher, event, (uint64_t)awaited_by);
    for (size_t i = 0; i < matcher->pairs.count; i++)
        if (trf_is_whole(&matcher->pairs.items[i]))
            observe(survey, &matcher->pairs.items[i]);
    matcher->pairs.count = 0;
}

/* `wait` is a call that waited for all that was launched before it, or NULL. */
static void release(trf_device_survey *survey, host *own, const trf_call *wait)
{
    for (size_t i = 0; i < own->launches.count; i++) {
        const trf_event *launch = &own->launches.items[i];
        match(survey, launch, wait && launch->time < wait->frame.start ? wait->end : never);
    }
    own->launches.count = 0;
}

static void end_call(trf_device_survey *survey, host *own, const trf_call *call)
{
    const char *name = survey->trace->defs.functions.items[call->frame.function].name;
    trf_event *last = &own->launches.items[own->launches.count - 1];
    if (last->location == call->location && last->value == call->frame.start && !last->duration &&
        !strstr(name, "Async"))
        last->duration = call->end - call->frame.start;
    if (has_waited_for_all(own, name))
        release(survey, own, call);
}

void trf_survey_device_event(trf_device_survey *survey, const trf_event *event)
{
    host *own = &survey->hosts[trf_rank_of(&survey->trace->defs, event->location)];
    trf_call call;
    if (event->kind == TRF_ENTER) {
        trf_enter(&survey->stacks, event, 0);
    } else if (event->kind == TRF_LEAVE) {
        if (trf_leave(&survey->stacks, event, &call) && own->launches.count)
            end_call(survey, own, &call);
    } else if (event->kind == TRF_COMMAND) {
        match(survey, event, never);
    } else if (event->kind == TRF_LAUNCH) {
        const trf_frame *top = trf_top(&survey->stacks, event->location);
        if (own->launches.count == MAX_HELD)
            release(survey, own, NULL);
        trf_event launch = *event;
        launch.value = top ? top->start : never;
        launch.duration = 0;
        own->waits = 0;
        TRF_PUSH(&survey->trace->log, own->launches, launch);
    }
}

static trf_correction fit_queue(trf_log *log, const queue *own)
{
    trf_correction of[2];
    trf_fit fit = {.of = of, .clocks = 2, .margin = -1};
    /* That the host waited is an inference. It is dropped if the launches contradict it. */
    for (size_t count = 2; count && fit.margin < 0; count--) {
        memset(of, 0, sizeof of);
        trf_fit_clocks(log, own->series, count, &fit);
    }
    int64_t on_queue = own->series[0].readings->to;
    int64_t common = trf_corrected(&of[QUEUE], on_queue);
    int64_t about = trf_shifted(common, -of[HOST].offset);
    int64_t on_host = trf_shifted(about, common - trf_corrected(&of[HOST], about));
    return (trf_correction){on_queue, on_host - on_queue,
                            (1 + of[QUEUE].drift) / (1 + of[HOST].drift) - 1};
}

void trf_fit_devices(trf_device_survey *survey, trf_correction *corrections)
{
    const trf_definitions *defs = &survey->trace->defs;
    for (size_t rank = 0; rank < defs->ranks.count; rank++)
        release(survey, &survey->hosts[rank], NULL);
    for (size_t i = 0; i < defs->locations.count; i++)
        if (survey->queues[i] && defs->locations.items[i].kind == TRF_DEVICE)
            corrections[i] = fit_queue(defs->log, survey->queues[i]);
}

trf_device_survey *trf_device_survey_new(trf_trace *trace)
{
    const trf_definitions *defs = &trace->defs;
    trf_device_survey *survey =
        trf_has_devices(defs) ? TRF_NEW(defs->log, trf_device_survey, 1) : NULL;
    if (!survey)
        return NULL;
    survey->trace = trace;
    survey->hosts = TRF_NEW(defs->log, host, defs->ranks.count);
    survey->queues = TRF_NEW(defs->log, queue *, defs->locations.count);
    if (!survey->hosts || !survey->queues || !trf_matcher_init(&survey->matcher, trace) ||
        !trf_stacks_init(&survey->stacks, trace)) {
        trf_device_survey_free(survey);
        return NULL;
    }
    for (size_t i = 0; i < defs->locations.count; i++)
        survey->hosts[defs->locations.items[i].rank].queues +=
            defs->locations.items[i].kind == TRF_DEVICE;
    return survey;
}

void trf_device_survey_free(trf_device_survey *survey)
{
    if (!survey)
        return;
    for (size_t rank = 0; survey->hosts && rank < survey->trace->defs.ranks.count; rank++)
        free(survey->hosts[rank].launches.items);
    for (size_t i = 0; survey->queues && i < survey->trace->defs.locations.count; i++)
        free(survey->queues[i]);
    trf_stacks_free(&survey->stacks);
    trf_matcher_free(&survey->matcher);
    free(survey->hosts);
    free(survey->queues);
    free(survey);
}
