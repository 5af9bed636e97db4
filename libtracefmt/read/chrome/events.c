/* What each phase of event becomes. */
#include <stdio.h>

#include "read/chrome/chrome.h"

enum { MICROSECONDS = 3 };

static bool leave_out(trf_chrome *file, const trf_chrome_event *event, const char *cause)
{
    if (!file->unusable++)
        trf_damage(file->defs->log, "%s: event %ju is left out: %s", file->lanes.file,
                   (uintmax_t)event->number, cause);
    return false;
}

static bool read_start(trf_chrome *file, const trf_chrome_event *event, int64_t *time)
{
    return trf_parse_decimal(event->fields[CHROME_TS], '.', MICROSECONDS, time) ||
           leave_out(file, event, "its \"ts\" is missing, not a number, or beyond 146 years");
}

static bool read_times(trf_chrome *file, const trf_chrome_event *event, trf_interval *call)
{
    const trf_span *fields = event->fields;
    int64_t duration = 0;
    /* rocprof cuts "ts" and "dur" to microseconds. */
    if (trf_parse_decimal(fields[CHROME_ARG_BEGIN_NS], '.', 0, &call->start) &&
        trf_parse_decimal(fields[CHROME_ARG_END_NS], '.', 0, &call->end))
        return call->end >= call->start || leave_out(file, event, "it ends before it begins");
    if (!read_start(file, event, &call->start))
        return false;
    if (!trf_parse_decimal(fields[CHROME_DUR], '.', MICROSECONDS, &duration) || duration < 0 ||
        call->start + duration > TRF_TIME_LIMIT)
        return leave_out(file, event, "its \"dur\" is negative, not a number, or beyond 146 years");
    call->end = call->start + duration;
    return true;
}

/* tr2perfetto may give a copy's size only with its arrow, which touches the copy at one end. */
static int64_t tie_of_touch(uint32_t lane, int64_t time, bool is_start)
{
    const int64_t touch[] = {lane, time, is_start};
    return trf_tie_of(0, (trf_span){(const char *)touch, sizeof touch});
}

static bool describe_call(trf_chrome *file, const trf_chrome_event *event, trf_interval *call)
{
    const trf_span *fields = event->fields;
    call->bytes =
        trf_chrome_count(fields[CHROME_ARG_BYTES], INT64_MAX,
                         trf_chrome_count(fields[CHROME_ARG_SIZE], INT64_MAX, TRF_UNKNOWN));
    call->tie = trf_tie_of(0, fields[CHROME_ARG_CORRELATION]);
    if (!trf_chrome_classify(file, event, call))
        return false;
    /* PyTorch also gives the launch's number to its notes on waiting. */
    trf_role role = file->lanes.labels.items[call->label].function.role;
    if (role != TRF_ROLE_DEVICE_API && !trf_is_device_work(role))
        call->tie = TRF_NO_TIE;
    if (file->is_ours && trf_is_copy(role)) {
        bool at_start = role == TRF_ROLE_COPY_OUT;
        call->tie = tie_of_touch(call->lane, at_start ? call->start : call->end, at_start);
    }
    return true;
}

static void take_half(trf_chrome *file, const trf_chrome_event *event, trf_kind kind)
{
    trf_interval half = {0};
    if (!read_start(file, event, &half.start) || !describe_call(file, event, &half))
        return;
    if (kind == TRF_LEAVE && !event->fields[CHROME_NAME].length)
        half.label = TRF_NONE;
    trf_add_half(&file->lanes, kind, &half);
}

static void take_complete(trf_chrome *file, const trf_chrome_event *event)
{
    const trf_span *fields = event->fields;
    trf_interval call;
    bool is_unfinished = !fields[CHROME_DUR].length || trf_span_is(fields[CHROME_DUR], "-1") ||
                         (file->is_ours && fields[CHROME_ARG_UNFINISHED].length);
    if (is_unfinished)
        call.end = TRF_NEVER_ENDS;
    if ((is_unfinished ? read_start(file, event, &call.start) : read_times(file, event, &call)) &&
        describe_call(file, event, &call))
        trf_add_interval(&file->lanes, &call);
}

static uint32_t label_of(trf_chrome *file, trf_span name, trf_span group, trf_role role)
{
    return trf_label_named(&file->lanes, name, trf_intern(file->defs, group), role);
}

static bool start_instant(trf_chrome *file, const trf_chrome_event *event, trf_event *instant)
{
    if (!read_start(file, event, &instant->time))
        return false;
    instant->location = trf_chrome_lane(file, event->fields[CHROME_PID], event->fields[CHROME_TID]);
    return instant->location != TRF_NONE;
}

static void describe_message(const trf_span *fields, bool is_send, trf_event *end)
{
    int64_t arrow = trf_chrome_count(fields[CHROME_ARG_ARROW], INT64_MAX, TRF_UNKNOWN);
    int64_t tag = TRF_UNKNOWN;
    end->kind = is_send ? TRF_SEND : TRF_RECEIVE;
    end->ref = TRF_NONE;
    end->peer = (int32_t)trf_chrome_count(fields[CHROME_ARG_PEER], TRF_MAX_RANKS - 1, TRF_UNKNOWN);
    end->tag = trf_parse_integer(fields[CHROME_ARG_TAG], &tag) ? (int32_t)tag : TRF_UNKNOWN;
    end->value = trf_chrome_count(fields[CHROME_ARG_BYTES], INT64_MAX, TRF_UNKNOWN);
    if (arrow != TRF_UNKNOWN) {
        end->flags = TRF_PAIRED;
        end->link = (uint32_t)arrow;
    }
}

static void take_instant(trf_chrome *file, const trf_chrome_event *event)
{
    const trf_span *fields = event->fields;
    trf_event instant = {.kind = TRF_MARK};
    if (!start_instant(file, event, &instant))
        return;
    if (file->is_ours && trf_span_is(fields[CHROME_CAT], "message"))
        describe_message(fields, trf_span_is(fields[CHROME_NAME], "send"), &instant);
    else
        instant.ref =
            label_of(file, trf_trim(fields[CHROME_NAME]), fields[CHROME_CAT], TRF_ROLE_MARK);
    trf_add_instant(&file->lanes, instant);
}

static void take_arrow_end(trf_chrome *file, const trf_chrome_event *event)
{
    trf_span name = event->fields[CHROME_NAME];
    trf_event end = {0};
    if (trf_span_starts_with(name, "copy ") && start_instant(file, event, &end))
        trf_add_size(&file->lanes,
                     tie_of_touch(end.location, end.time, trf_span_is(name, "copy start")),
                     trf_chrome_count(event->fields[CHROME_ARG_BYTES], INT64_MAX, TRF_UNKNOWN));
}

/* Other flows only draw what the events' own numbers say. */
static void take_flow(trf_chrome *file, const trf_chrome_event *event)
{
    const trf_span *fields = event->fields;
    trf_event end = {0};
    if (file->is_ours || !trf_span_is(fields[CHROME_CAT], "Message") ||
        !fields[CHROME_ARG_PEER].length || !start_instant(file, event, &end))
        return;
    describe_message(fields, fields[CHROME_PH].start[0] == 's', &end);
    trf_chrome_tau_message(file, fields, &end);
    trf_add_instant(&file->lanes, end);
}

/* As Perfetto names it: the event's name, its id, and the key of the series. */
static uint32_t counter_label(trf_chrome *file, const trf_chrome_event *event, const char *key)
{
    char name[TRF_MAX_NAME_BYTES + 1];
    trf_span own = trf_trim(event->fields[CHROME_NAME]);
    trf_span id = event->fields[CHROME_ID];
    id.length = file->is_ours ? 0 : id.length;
    key = strcmp(key, "value") == 0 || strcmp(key, "counts") == 0 ? "" : key;
    if (id.length || *key) {
        snprintf(name, sizeof name, "%.*s%s%.*s%s%s", (int)own.length, own.start,
                 id.length ? " " : "", (int)id.length, id.start, *key ? " " : "", key);
        own = trf_span_of(name);
    }
    return trf_label_named(&file->lanes, own, NULL, TRF_ROLE_COUNT);
}

static bool read_reading(const char *text, trf_event *reading)
{
    reading->operation = !trf_parse_integer(trf_span_of(text), &reading->value);
    return !reading->operation || trf_parse_real(text, &reading->real);
}

static void take_counter(trf_chrome *file, const trf_chrome_event *event)
{
    trf_event reading = {.kind = TRF_COUNTER};
    if (event->series_count > TRF_JSON_MAX_SERIES)
        trf_fail(file->defs->log, "%s: event %ju has more than the limit of %d series",
                 file->lanes.file, (uintmax_t)event->number, TRF_JSON_MAX_SERIES);
    if (trf_span_is(event->fields[CHROME_CAT], "AtomicEvent") &&
        trf_chrome_tau_metadata(file, event))
        return;
    if (trf_failed(file->defs->log) || !start_instant(file, event, &reading))
        return;
    const char *key = (const char *)event->series.items;
    for (size_t i = 0; i < event->series_count; i++) {
        const char *value = key + strlen(key) + 1;
        if (read_reading(value, &reading)) {
            reading.ref = counter_label(file, event, key);
            trf_add_instant(&file->lanes, reading);
        }
        key = value + strlen(value) + 1;
    }
}

void trf_chrome_take_event(void *context, const trf_chrome_event *event)
{
    trf_chrome *file = context;
    const trf_span *fields = event->fields;
    if (file->is_ours && trf_span_is(fields[CHROME_CAT], "critical path"))
        return;
    if (file->is_ours && trf_span_is(fields[CHROME_CAT], "arrow")) {
        take_arrow_end(file, event);
        return;
    }
    if (!fields[CHROME_PH].length) {
        if (fields[CHROME_NAME].length || fields[CHROME_TS].length) /* rocprof starts with {} */
            leave_out(file, event, "it has no \"ph\"");
        return;
    }
    switch (fields[CHROME_PH].start[0]) {
    case 'X':
        take_complete(file, event);
        break;
    case 'B':
        take_half(file, event, TRF_ENTER);
        break;
    case 'E':
        take_half(file, event, TRF_LEAVE);
        break;
    case 'i':
    case 'I':
        take_instant(file, event);
        break;
    case 'R':
        if (!trf_span_is(fields[CHROME_CAT], "Message")) /* TAU's twin of a flow */
            take_instant(file, event);
        break;
    case 'C':
        take_counter(file, event);
        break;
    case 'M':
        trf_chrome_describe(file, event);
        break;
    case 's':
    case 't':
    case 'f':
        take_flow(file, event);
        break;
    default:
        file->unsupported++;
    }
}
