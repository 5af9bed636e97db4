/* Keeps a message or a collective only if all of it is in the selection.
 *
 * The first pass pairs all ends, spools those inside, and marks each once its partners are known to
 * be inside too. The second drops what has no mark. A launch or a command is worth having alone, so
 * without a mark it only loses its link. */
#include "order/prefetch.h"
#include "replay/collectives.h"
#include "replay/matcher.h"
#include "transform/filter.h"
#include "transform/selection.h"
#include "transform/spool.h"

/* The cookie of an event that is not in the spool; the others have their number there. */
#define OUTSIDE UINT64_MAX

enum { PROGRESS_BATCHES = 256 };

typedef struct {
    trf_selection *selection;
    trf_spool spool;
    trf_matcher matcher;
    trf_collectives collectives;
    bool *keeps_rank;
    uint64_t cut_messages, cut_collectives;
} first_pass;

typedef struct {
    trf_filter filter;
    const uint32_t *new_location;
    trf_index sends; /* by rank and request: those that were kept and have not completed */
} second_pass;

static void mark(first_pass *pass, uint64_t cookie)
{
    if (cookie != OUTSIDE)
        trf_spool_mark(&pass->spool, cookie);
}

static void save_cut(first_pass *pass, const trf_event *event)
{
    trf_selection *selection = pass->selection;
    if (selection->saves_cut && event->kind)
        trf_run_append(&selection->trace->files, &selection->cut, event, 1);
}

/* An end that the input holds alone stays, unless the other belongs to a rank that is dropped. */
static bool has_partner_outside(const first_pass *pass, const trf_end *end, const trf_end *partner)
{
    if (partner->event.kind)
        return partner->cookie == OUTSIDE;
    return trf_main_location(&pass->selection->trace->defs, end->event.peer) != TRF_NONE &&
           !pass->keeps_rank[end->event.peer];
}

static void judge_message(first_pass *pass, const trf_pair *pair)
{
    const trf_end *deciding = pair->from.event.kind ? &pair->from : &pair->to;
    const trf_end *other = pair->from.event.kind ? &pair->to : &pair->from;
    if (!trf_selects_message(pass->selection, &deciding->event)) {
        pass->cut_messages +=
            deciding->cookie == OUTSIDE && other->event.kind && other->cookie != OUTSIDE;
    } else if (has_partner_outside(pass, deciding, other)) {
        pass->cut_messages++;
        if (pair->from.event.kind) {
            save_cut(pass, &pair->to.event);
            save_cut(pass, &pair->from.event);
        }
    } else {
        if (pair->from.event.kind)
            mark(pass, pair->from.cookie);
        if (pair->to.event.kind) {
            mark(pass, pair->to.cookie);
            mark(pass, pair->to.posting_cookie);
        }
    }
}

static void judge_pairs(first_pass *pass)
{
    for (size_t i = 0; i < pass->matcher.pairs.count; i++) {
        const trf_pair *pair = &pass->matcher.pairs.items[i];
        if (trf_is_message(pair)) {
            judge_message(pass, pair);
        } else if (trf_is_whole(pair) && pair->from.cookie != OUTSIDE &&
                   pair->to.cookie != OUTSIDE) {
            mark(pass, pair->from.cookie);
            mark(pass, pair->to.cookie);
        } else if (trf_is_whole(pair) && pair->to.cookie != OUTSIDE &&
                   pair->to.event.value == TRF_UNKNOWN && pair->from.event.value != TRF_UNKNOWN) {
            /* TAU has a copy's size only on the host, and that end is dropped. */
            trf_spool_set_value(&pass->spool, pair->to.cookie, pair->from.event.value);
        }
    }
    pass->matcher.pairs.count = 0;
}

static void cut_member(first_pass *pass, const trf_member *member)
{
    const trf_selection *selection = pass->selection;
    if (!selection->keeps_location[member->location] || member->end < selection->start ||
        member->begin >= selection->end)
        return;
    pass->cut_collectives++;
    save_cut(pass, &(trf_event){.time = member->begin,
                                .kind = TRF_COLLECTIVE_BEGIN,
                                .location = member->location});
    save_cut(pass, &(trf_event){.time = member->end,
                                .value = member->sent,
                                .received = member->received,
                                .kind = TRF_COLLECTIVE_END,
                                .operation = member->operation,
                                .location = member->location});
}

static void judge_instance(first_pass *pass, const trf_instance *instance)
{
    const trf_member *members = trf_members_of(&pass->collectives, instance);
    if (instance->state == TRF_INSTANCE_OPEN) {
        mark(pass, members->begin_cookie);
        return;
    }
    bool is_whole = true;
    for (uint32_t i = 0; i < instance->count; i++)
        is_whole &= members[i].begin_cookie != OUTSIDE && members[i].end_cookie != OUTSIDE;
    for (uint32_t i = 0; i < instance->count; i++) {
        if (is_whole) {
            mark(pass, members[i].begin_cookie);
            mark(pass, members[i].end_cookie);
        } else {
            cut_member(pass, &members[i]);
        }
    }
}

static void judge_instances(first_pass *pass)
{
    for (size_t i = 0; i < pass->collectives.instances.count; i++)
        judge_instance(pass, &pass->collectives.instances.items[i]);
    pass->collectives.instances.count = pass->collectives.members.count = 0;
}

/* The order of postings decides which receive gets which message, so an early one is moved to the
 * window's start. */
static bool admit(const trf_selection *selection, trf_event *event)
{
    if (event->kind == TRF_RECEIVE_POSTED)
        event->time = TRF_MAX(event->time, selection->start);
    if (event->kind == TRF_COMMAND &&
        (!selection->keeps_function[event->ref] ||
         (selection->least_duration && event->duration < selection->least_duration)))
        return false;
    return trf_is_inside(selection, event);
}

static void take_batch(first_pass *pass, trf_event *events, size_t count)
{
    size_t kept = 0;
    for (trf_event *event = events; event < events + count; event++) {
        uint32_t kind = TRF_KIND_BIT(event->kind);
        bool is_kept = !(kind & TRF_COMMUNICATION) || admit(pass->selection, event);
        uint64_t cookie = is_kept ? pass->spool.count + kept : OUTSIDE;
        if (kind & (TRF_MESSAGES | TRF_COMMANDS))
            trf_match(&pass->matcher, event, cookie);
        else if (kind & TRF_COLLECTIVES)
            trf_collect(&pass->collectives, event, cookie);
        events[kept] = *event;
        kept += is_kept;
    }
    if (trf_spool_append(&pass->spool, events, kept)) {
        judge_pairs(pass);
        judge_instances(pass);
    }
}

static void read_all(first_pass *pass, trf_strand *source)
{
    trf_trace *trace = pass->selection->trace;
    uint64_t events = 0;
    for (size_t count, batches = 1;
         !trf_failed(&trace->log) && (count = source->read(source, trace->batch, TRF_BATCH));
         batches++) {
        take_batch(pass, trace->batch, count);
        events += count;
        if (trace->progress && batches % PROGRESS_BATCHES == 0)
            trace->progress(trace->progress_context, events);
    }
    while (trf_matcher_drain(&pass->matcher))
        judge_pairs(pass);
    while (!trf_failed(&trace->log) && trf_collectives_drain(&pass->collectives))
        judge_instances(pass);
    if (pass->cut_messages || pass->cut_collectives)
        trf_note(&trace->log,
                 "left out%s: %ju message%s and %ju collective call%s that reach beyond the "
                 "selection",
                 pass->selection->saves_cut ? " of all but the profiles" : "",
                 (uintmax_t)pass->cut_messages, trf_plural(pass->cut_messages),
                 (uintmax_t)pass->cut_collectives, trf_plural(pass->cut_collectives));
}

/* Takes over the source. */
static trf_strand *mark_whole(trf_selection *selection, trf_strand *source)
{
    trf_trace *trace = selection->trace;
    first_pass pass = {.selection = selection,
                       .spool = {.trace = trace},
                       .keeps_rank = TRF_NEW(&trace->log, bool, trace->defs.ranks.count)};
    for (uint32_t id = 0; pass.keeps_rank && id < trace->defs.locations.count; id++)
        pass.keeps_rank[trf_rank_of(&trace->defs, id)] |= selection->keeps_location[id];
    trf_matcher_init(&pass.matcher, trace);
    trf_collectives_init(&pass.collectives, trace);
    if (pass.keeps_rank && !trf_failed(&trace->log))
        read_all(&pass, source);
    trf_close_strand(source);
    trf_matcher_free(&pass.matcher);
    trf_collectives_free(&pass.collectives);
    free(pass.keeps_rank);
    return trf_spool_finish(&pass.spool);
}

/* No reader is left that could mind. Viewers then show no empty timelines. */
static void forget_dropped_locations(trf_selection *selection)
{
    trf_definitions *defs = &selection->trace->defs;
    trf_free_spare_stacks(selection);
    selection->old_nodes = TRF_NEW(defs->log, const char *, defs->ranks.count);
    for (; selection->old_nodes && selection->old_rank_count < defs->ranks.count;
         selection->old_rank_count++)
        selection->old_nodes[selection->old_rank_count] =
            trf_node_of_rank(defs, (int32_t)selection->old_rank_count);
    selection->new_location = trf_keep_locations(defs, selection->keeps_location);
    memset(selection->keeps_location, true, defs->locations.count);
}

static bool stays(second_pass *pass, trf_event *event, bool is_marked)
{
    trf_trace *trace = pass->filter.trace;
    if (TRF_KIND_BIT(event->kind) & TRF_COMMANDS) {
        if (!is_marked)
            event->flags &= (uint16_t)~TRF_PAIRED;
        return true;
    }
    trf_key request = {(uint64_t)trf_rank_of(&trace->defs, event->location), event->link};
    if (event->kind == TRF_SEND_COMPLETED)
        return trf_index_take(&pass->sends, request) != TRF_NONE;
    if (event->kind == TRF_SEND && event->flags & TRF_REQUEST && is_marked)
        trf_index_put(&trace->log, &pass->sends, request, 0);
    return is_marked;
}

static void keep_marked(trf_filter *filter, const trf_event *events, size_t count)
{
    second_pass *pass = (second_pass *)filter;
    trf_event *out = filter->out.items + filter->out.count;
    for (const trf_event *event = events; event < events + count; event++) {
        *out = *event;
        out->flags &= (uint16_t)~TRF_MARKED;
        if (pass->new_location)
            out->location = pass->new_location[event->location];
        out += !(TRF_KIND_BIT(event->kind) & TRF_COMMUNICATION) ||
               stays(pass, out, event->flags & TRF_MARKED);
    }
    filter->out.count = (size_t)(out - filter->out.items);
}

static void release(trf_filter *filter)
{
    trf_index_free(&((second_pass *)filter)->sends);
}

static trf_strand *read_ahead(trf_trace *trace, trf_strand *strand)
{
    return trace->threads > 1 ? trf_prefetch(&trace->log, strand) : strand;
}

void trf_keep_communication_whole(trf_selection *selection, trf_strand **strand)
{
    static const trf_filter_type type = {
        .size = sizeof(second_pass), .take = keep_marked, .release = release};
    trf_trace *trace = selection->trace;
    *strand = mark_whole(selection, read_ahead(trace, *strand));
    if (*strand && selection->drops_locations)
        forget_dropped_locations(selection);
    second_pass *pass = *strand ? (second_pass *)trf_wrap_strand(trace, strand, &type) : NULL;
    if (pass)
        pass->new_location = selection->new_location;
}
