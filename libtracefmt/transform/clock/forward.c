/* Replays the points in causal order. Ranks take turns by time, so that only the gates of messages
 * in flight are in memory. */
#include "transform/clock/agenda.h"
#include "transform/clock/logical.h"

enum { MAX_LATENCY = 1000 };

/* Gates and what hangs on them share one pool. */
typedef struct {
    __extension__ union {
        __extension__ struct {
            int64_t last_cause, first_effect;
            uint32_t causes_seen, effects_seen;
            uint32_t causes, effects; /* TRF_NONE until one of its own points tells */
            uint32_t waiters;         /* a list */
            bool leads_on, has_led_on;
        };
        trf_record cause; /* a knot that waits to learn its room */
        uint32_t waiter;  /* a rank */
    };
    uint32_t next; /* in its list; for a gate, its causes */
} node;

/* The last jump of a rank, from which its shift fades. */
typedef struct {
    int64_t time, shift;
} jump;

typedef struct {
    trf_log *log;
    const trf_fit *fit;
    int64_t latency;
    trf_agenda agenda;
    jump *jumps; /* by rank */
    trf_index gates;
    TRF_VECTOR(node) nodes;
    uint32_t free_node;
    trf_sorter knots;
    uint64_t *cyclic;
} replay;

/* There must be room for it. */
static uint32_t new_node(replay *pass, node value)
{
    uint32_t id = pass->free_node;
    if (id == TRF_NONE)
        id = (uint32_t)pass->nodes.count++;
    else
        pass->free_node = pass->nodes.items[id].next;
    pass->nodes.items[id] = value;
    return id;
}

/* Returns the next in its list. */
static uint32_t free_node(replay *pass, uint32_t id)
{
    uint32_t next = pass->nodes.items[id].next;
    pass->nodes.items[id].next = pass->free_node;
    pass->free_node = id;
    return next;
}

/* Leaves room for one more node, so that the gate does not move. NULL on failure. */
static node *find_gate(replay *pass, uint64_t number)
{
    trf_slot *slot = trf_index_claim(pass->log, &pass->gates, (trf_key){number, 0});
    if (!slot || !TRF_RESERVE(pass->log, pass->nodes, 2))
        return NULL;
    if (slot->id == TRF_NONE)
        slot->id = new_node(pass, (node){.last_cause = -TRF_TIME_LIMIT,
                                         .first_effect = TRF_TIME_LIMIT,
                                         .causes = TRF_NONE,
                                         .effects = TRF_NONE,
                                         .waiters = TRF_NONE,
                                         .next = TRF_NONE});
    return &pass->nodes.items[slot->id];
}

static void wake_waiters(replay *pass, node *gate)
{
    for (; gate->waiters != TRF_NONE; gate->waiters = free_node(pass, gate->waiters)) {
        uint32_t rank = pass->nodes.items[gate->waiters].waiter;
        if (pass->agenda.lanes[rank].state == TRF_BLOCKED) {
            pass->agenda.lanes[rank].state = TRF_READY;
            trf_agenda_update(&pass->agenda, rank);
        }
    }
}

static void close_gate(replay *pass, node *gate, uint64_t number)
{
    /* The effects of later gates in a chain are not known here, but they follow the last cause. */
    int64_t limit = gate->leads_on ? gate->last_cause : gate->first_effect - pass->latency;
    for (uint32_t id = gate->next; id != TRF_NONE; id = free_node(pass, id)) {
        trf_record *cause = &pass->nodes.items[id].cause;
        cause->knot.room = trf_add_clamped(limit, -cause->knot.time);
        trf_sorter_add(&pass->knots, &cause->event, 1);
    }
    free_node(pass, trf_index_take(&pass->gates, (trf_key){number, 0}));
}

/* Opens the gate if all its causes have come, and closes it if all its effects have too. */
static void settle(replay *pass, node *gate, uint64_t number)
{
    while (gate && gate->causes_seen == gate->causes) {
        bool passes_on = gate->leads_on && !gate->has_led_on;
        int64_t time = gate->last_cause;
        gate->has_led_on = true;
        wake_waiters(pass, gate);
        if (gate->effects_seen == gate->effects)
            close_gate(pass, gate, number);
        gate = passes_on ? find_gate(pass, ++number) : NULL;
        if (gate) {
            gate->causes_seen++;
            gate->last_cause = TRF_MAX(gate->last_cause, time);
        }
    }
}

static void schedule_next(replay *pass, uint32_t rank)
{
    trf_rank_queue *lane = &pass->agenda.lanes[rank];
    lane->state = trf_agenda_advance(&pass->agenda, rank) ? TRF_READY : TRF_DONE;
    if (lane->state == TRF_READY) {
        const jump *last = &pass->jumps[rank];
        int64_t time = lane->next.time = trf_corrected(&pass->fit->of[rank], lane->next.time);
        int64_t shift = last->shift ? last->shift - (time - last->time) / TRF_FADE : 0;
        lane->due = trf_shifted(time, TRF_MAX(shift, 0));
    }
    trf_agenda_update(&pass->agenda, rank);
}

static void pass_point(replay *pass, uint32_t rank, node *gate)
{
    const trf_rank_queue *lane = &pass->agenda.lanes[rank];
    const trf_point *point = &lane->next;
    int64_t time = lane->due;
    int64_t earliest = trf_shifted(gate->last_cause, pass->latency);
    if (point->is_effect && time < earliest) {
        time = earliest;
        pass->jumps[rank] = (jump){point->time, time - point->time};
    }
    trf_record record = {.knot = {.negated_place = -point->place,
                                  .time = point->time,
                                  .shift = time - point->time,
                                  .kind = TRF_RECORD_KIND,
                                  .room = INT64_MAX}};
    if (point->is_effect) {
        gate->effects_seen++;
        gate->first_effect = TRF_MIN(gate->first_effect, time);
        trf_sorter_add(&pass->knots, &record.event, 1);
    } else {
        gate->causes_seen++;
        gate->last_cause = TRF_MAX(gate->last_cause, time);
        gate->next = new_node(pass, (node){.cause = record, .next = gate->next});
    }
    settle(pass, gate, point->gate);
    schedule_next(pass, rank);
}

static void take_turn(replay *pass, uint32_t rank)
{
    trf_rank_queue *lane = &pass->agenda.lanes[rank];
    node *gate = find_gate(pass, lane->next.gate);
    if (!gate)
        return;
    gate->causes = lane->next.causes;
    gate->effects = lane->next.effects;
    gate->leads_on = lane->next.leads_on;
    if (lane->state == TRF_BLOCKED) {
        /* All that are left wait for each other, and this one's cause lies after it in time. */
        ++*pass->cyclic;
    } else if (lane->next.is_effect && gate->causes_seen < gate->causes) {
        gate->waiters = new_node(pass, (node){.waiter = rank, .next = gate->waiters});
        lane->state = TRF_BLOCKED;
        trf_agenda_update(&pass->agenda, rank);
        return;
    }
    pass_point(pass, rank, gate);
}

trf_strand *trf_forward_pass(trf_trace *trace, trf_strand *points, const trf_fit *fit,
                             uint64_t *cyclic)
{
    replay pass = {.log = &trace->log,
                   .fit = fit,
                   .latency = TRF_MAX(0, TRF_MIN(fit->margin, (int64_t)MAX_LATENCY)),
                   .jumps = TRF_NEW(&trace->log, jump, trace->defs.ranks.count),
                   .free_node = TRF_NONE,
                   .knots = {.trace = trace},
                   .cyclic = cyclic};
    if (trf_agenda_init(&pass.agenda, trace, points)) {
        for (uint32_t rank = 0; rank < pass.agenda.ranks; rank++)
            schedule_next(&pass, rank);
        while (!trf_failed(pass.log) &&
               pass.agenda.lanes[trf_agenda_first(&pass.agenda)].state != TRF_DONE)
            take_turn(&pass, trf_agenda_first(&pass.agenda));
    }
    trf_agenda_free(&pass.agenda);
    trf_index_free(&pass.gates);
    free(pass.nodes.items);
    free(pass.jumps);
    return trf_sorter_finish(&pass.knots);
}
