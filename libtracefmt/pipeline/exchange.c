#include "pipeline/exchange.h"

#include "base/wire.h"
#include "order/merge.h"

/* Bounds the buffers of all runs together, however large the team is. */
enum { MAX_UNFLUSHED_EVENTS = 512 << 10 };

bool trf_exchange_init(trf_exchange *exchange, trf_trace *trace)
{
    *exchange =
        (trf_exchange){.trace = trace, .runs = TRF_NEW(&trace->log, trf_run, trace->team->size)};
    return exchange->runs != NULL;
}

void trf_exchange_free(trf_exchange *exchange)
{
    for (uint32_t i = 0; exchange->runs && i < exchange->trace->team->size; i++)
        trf_run_free(&exchange->runs[i]);
    free(exchange->runs);
}

void trf_exchange_add(trf_exchange *exchange, const trf_event *events, size_t count,
                      trf_home_fn *home, const void *context)
{
    trf_files *files = &exchange->trace->files;
    uint32_t members = exchange->trace->team->size;
    for (const trf_event *event = events; event < events + count; event++) {
        int32_t rank = home(context, event);
        if (rank != TRF_UNKNOWN)
            exchange->unflushed +=
                trf_run_append(files, &exchange->runs[(uint32_t)rank % members], event, 1);
    }
    if (exchange->unflushed < MAX_UNFLUSHED_EVENTS)
        return;
    exchange->unflushed = 0;
    for (uint32_t i = 0; i < members; i++)
        trf_run_flush(files, &exchange->runs[i]);
}

static void send_run(trf_trace *trace, uint32_t peer, trf_run *run)
{
    trf_wire wire;
    trf_event batch[TRF_BATCH];
    trf_strand *strand = trf_run_to_strand(&trace->files, run);
    trf_wire_to(&wire, trace->team, &trace->log, peer);
    for (size_t count;
         !trf_failed(&trace->log) && (count = strand->read(strand, batch, TRF_BATCH));) {
        TRF_CARRY(&wire, count);
        trf_carry(&wire, batch, count * sizeof *batch);
    }
    trf_wire_close(&wire);
    trf_close_strand(strand);
}

static trf_run receive_run(trf_trace *trace, uint32_t peer)
{
    trf_wire wire;
    trf_event batch[TRF_BATCH];
    trf_run run = {0};
    trf_wire_from(&wire, trace->team, &trace->log, peer);
    for (size_t count; !trf_failed(&trace->log) && (TRF_CARRY(&wire, count), count);) {
        trf_carry(&wire, batch, count * sizeof *batch);
        trf_run_append(&trace->files, &run, batch, count);
    }
    trf_wire_close(&wire);
    trf_run_flush(&trace->files, &run);
    return run;
}

/* In each round, the members whose numbers add up to the round's meet, and the lower sends first.
 * So a send may block until it is received. */
static void swap_runs(trf_exchange *exchange)
{
    trf_trace *trace = exchange->trace;
    const trf_team *team = trace->team;
    for (uint32_t round = 0; round < team->size; round++) {
        uint32_t peer = (round + team->size - team->member) % team->size;
        if (peer == team->member)
            continue;
        if (team->member < peer)
            send_run(trace, peer, &exchange->runs[peer]);
        trf_run received = receive_run(trace, peer);
        if (team->member > peer)
            send_run(trace, peer, &exchange->runs[peer]);
        exchange->runs[peer] = received;
    }
}

trf_strand *trf_exchange_finish(trf_exchange *exchange)
{
    trf_trace *trace = exchange->trace;
    trf_strands strands = {0};
    swap_runs(exchange);
    for (uint32_t i = 0; i < trace->team->size; i++)
        trf_push_strand(&trace->log, &strands,
                        trf_run_to_strand(&trace->files, &exchange->runs[i]));
    return trf_merge(trace, &strands);
}
