/* The enters and leaves of one process. */
#include "read/stf/stf.h"

typedef struct {
    trf_strand strand;
    const stf_trace *stf;
    uint32_t process;
    stf_reader reader;
    TRF_VECTOR(uint32_t) stack; /* a leave does not name its function */
} call_reader;

static bool take_call(call_reader *calls, const stf_record *record, trf_event *event)
{
    const stf_trace *stf = calls->stf;
    if (stf_value(record, STF_F_PROCESS) != calls->process)
        return trf_stf_fault(&calls->reader,
                             "has a call of process %ju, but is the part of process %u",
                             (uintmax_t)stf_value(record, STF_F_PROCESS), calls->process);
    *event = (trf_event){.time = stf_key(calls->reader.clock, false),
                         .kind = record->layout->kind == STF_ENTER ? TRF_ENTER : TRF_LEAVE,
                         .location = stf->first_location + calls->process};
    if (event->kind == TRF_LEAVE) {
        if (!calls->stack.count)
            return trf_stf_fault(&calls->reader, "leaves a function while none is open");
        event->ref = calls->stack.items[--calls->stack.count];
        return true;
    }
    event->ref = trf_index_find(&stf->functions, (trf_key){0, stf_value(record, STF_F_FUNCTION)});
    if (event->ref == TRF_NONE)
        return trf_stf_fault(&calls->reader,
                             "enters function %ju, which the declarations (.dcl) lack",
                             (uintmax_t)stf_value(record, STF_F_FUNCTION));
    return TRF_PUSH(&stf->trace->log, calls->stack, event->ref);
}

static size_t read_calls(trf_strand *strand, trf_event *events, size_t capacity)
{
    call_reader *calls = (call_reader *)strand;
    size_t count = 0;
    for (stf_record record; count < capacity && stf_next_event(&calls->reader, &record);) {
        if (record.layout->kind == STF_ENTER || record.layout->kind == STF_LEAVE)
            count += take_call(calls, &record, &events[count]);
        else
            trf_stf_note_skipped(&calls->reader, record.layout);
    }
    /* The collector closes every call, so this shows a cut between two records. */
    if (!count && !calls->reader.has_stopped && calls->stack.count)
        trf_stf_fault(&calls->reader, "is cut off, with %zu call%s still open", calls->stack.count,
                      trf_plural(calls->stack.count));
    return count;
}

static void close_calls(trf_strand *strand)
{
    call_reader *calls = (call_reader *)strand;
    trf_stf_reader_free(&calls->reader);
    free(calls->stack.items);
    free(calls);
}

trf_strand *trf_stf_calls(const stf_trace *stf, const stf_part *part, size_t read_ahead)
{
    call_reader *calls = TRF_NEW(&stf->trace->log, call_reader, 1);
    if (!calls)
        return NULL;
    *calls = (call_reader){.strand = {.read = read_calls, .close = close_calls},
                           .stf = stf,
                           .process = part->process,
                           .reader = stf_reader_at(stf, part->blob, 0, read_ahead, TRF_DAMAGE)};
    return &calls->strand;
}
