#include "replay/stacks.h"

bool trf_stacks_init(trf_stacks *stacks, trf_trace *trace)
{
    *stacks = (trf_stacks){.trace = trace,
                           .of = TRF_NEW(&trace->log, trf_stack, trace->defs.locations.count)};
    return stacks->of != NULL;
}

void trf_stacks_free(trf_stacks *stacks)
{
    for (size_t i = 0; stacks->of && i < stacks->trace->defs.locations.count; i++)
        free(stacks->of[i].frames.items);
    free(stacks->of);
    stacks->of = NULL;
}

bool trf_stacks_deepen(trf_stacks *stacks, uint32_t location)
{
    trf_log *log = &stacks->trace->log;
    const trf_location *place = &stacks->trace->defs.locations.items[location];
    trf_stack *stack = &stacks->of[location];
    if (stack->frames.count >= TRF_MAX_DEPTH)
        return trf_fail(log,
                        "%s: rank %d, thread %u has more than the limit of %d calls open at once",
                        stacks->trace->defs.location_files.items[location], place->rank,
                        place->thread, TRF_MAX_DEPTH);
    bool grown = TRF_RESERVE(log, stack->frames, 1);
    stack->frames.capacity = TRF_MIN(stack->frames.capacity, (size_t)TRF_MAX_DEPTH);
    return grown;
}

bool trf_leave_buried(trf_stacks *stacks, const trf_event *event, trf_call *call)
{
    trf_stack *stack = &stacks->of[event->location];
    for (size_t above = 0; above < stack->frames.count && above < TRF_MAX_LEAVE_SEARCH; above++) {
        trf_frame *frame = &stack->frames.items[stack->frames.count - 1 - above];
        if (frame->function == event->ref) {
            *call = (trf_call){*frame, event->time, event->location};
            memmove(frame, frame + 1, above * sizeof *frame);
            stack->frames.count--;
            stacks->crossed_leaves++;
            return true;
        }
    }
    stacks->stray_leaves++;
    return false;
}

bool trf_leave_unfinished(trf_stacks *stacks, uint32_t location, trf_call *call)
{
    const trf_frame *top = trf_top(stacks, location);
    if (!top)
        return false;
    *call = (trf_call){*top, stacks->of[location].time, location};
    stacks->of[location].frames.count--;
    stacks->unfinished++;
    return true;
}

void trf_note_unbalanced(trf_log *log, uint64_t stray_leaves, uint64_t unfinished)
{
    if (stray_leaves)
        trf_note(log, "left out: %ju exit%s from a call that was never entered",
                 (uintmax_t)stray_leaves, trf_plural(stray_leaves));
    if (unfinished)
        trf_note(log, "%ju call%s never returned; each counts up to the last call on its timeline",
                 (uintmax_t)unfinished, trf_plural(unfinished));
}
