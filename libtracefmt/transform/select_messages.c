/* Notes a choice of sizes and tags that fits no message. All events pass as they are. */
#include "transform/filter.h"
#include "transform/selection.h"

typedef struct {
    trf_filter filter;
    trf_selection *selection;
    trf_message_survey seen;
} message_watcher;

static const trf_message_survey nothing_seen = {.sizes = {INT64_MAX, INT64_MIN},
                                                .tags = {INT64_MAX, INT64_MIN}};

static void widen(trf_range *range, trf_range other)
{
    *range = (trf_range){TRF_MIN(range->low, other.low), TRF_MAX(range->high, other.high)};
}

static void take(trf_filter *filter, const trf_event *events, size_t count)
{
    message_watcher *watcher = (message_watcher *)filter;
    trf_message_survey *seen = &watcher->seen;
    for (const trf_event *event = events; !seen->has_match && event < events + count; event++) {
        if (event->kind != TRF_SEND && event->kind != TRF_RECEIVE)
            continue;
        seen->has_match = trf_fits_message(watcher->selection, event);
        if (event->value != TRF_UNKNOWN)
            widen(&seen->sizes, (trf_range){event->value, event->value});
        if (event->tag != TRF_UNKNOWN)
            widen(&seen->tags, (trf_range){event->tag, event->tag});
    }
    memcpy(filter->out.items + filter->out.count, events, count * sizeof *events);
    filter->out.count += count;
}

static const char *describe(trf_log *log, trf_arena *arena, trf_range range, const char *unit)
{
    if (range.low > range.high)
        return "none";
    return range.low == range.high
               ? trf_arena_printf(log, arena, "%jd%s", (intmax_t)range.low, unit)
               : trf_arena_printf(log, arena, "from %jd to %jd%s", (intmax_t)range.low,
                                  (intmax_t)range.high, unit);
}

static void note_no_match(const trf_selection *selection)
{
    trf_log *log = &selection->trace->log;
    trf_arena arena = {0};
    const char *sizes = describe(log, &arena, selection->messages.sizes, " bytes");
    const char *tags = describe(log, &arena, selection->messages.tags, "");
    if (sizes && tags)
        trf_note(log, "no message has such a %s; the trace's sizes: %s; its tags: %s",
                 !selection->tags.count    ? "size"
                 : !selection->sizes.count ? "tag"
                                           : "size and tag",
                 sizes, tags);
    trf_arena_free(&arena);
}

static void end(trf_filter *filter)
{
    const message_watcher *watcher = (message_watcher *)filter;
    trf_selection *selection = watcher->selection;
    trf_message_survey *all = &selection->messages;
    pthread_mutex_lock(&selection->lock);
    all->has_match |= watcher->seen.has_match;
    widen(&all->sizes, watcher->seen.sizes);
    widen(&all->tags, watcher->seen.tags);
    if (!--selection->unsurveyed_strands && !all->has_match)
        note_no_match(selection);
    pthread_mutex_unlock(&selection->lock);
}

void trf_watch_messages(trf_selection *selection, trf_strand **strand)
{
    static const trf_filter_type type = {.size = sizeof(message_watcher), .take = take, .end = end};
    message_watcher *watcher = (message_watcher *)trf_wrap_strand(selection->trace, strand, &type);
    if (!watcher)
        return;
    watcher->selection = selection;
    watcher->seen = selection->messages = nothing_seen;
    selection->unsurveyed_strands++;
}
