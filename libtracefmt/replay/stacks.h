/* Call stacks: turns enters and leaves into calls.
 *
 * Real traces leave calls out of order, leave calls that they never entered, and end with calls
 * open. Time is always charged to the call entered last, so exclusive times add up regardless. */
#ifndef TRF_REPLAY_STACKS_H
#define TRF_REPLAY_STACKS_H

#include "model/trace.h"

typedef struct {
    int64_t start;
    int64_t exclusive; /* so far */
    uint32_t function;
    uint32_t cookie; /* the consumer's own */
} trf_frame;

typedef struct {
    TRF_VECTOR(trf_frame) frames;
    int64_t time; /* of the last enter or leave */
} trf_stack;

typedef struct {
    trf_frame frame;
    int64_t end;
    uint32_t location;
} trf_call;

typedef struct {
    trf_trace *trace;
    trf_stack *of; /* by location */
    uint64_t stray_leaves;
    uint64_t crossed_leaves; /* not of the innermost call */
    uint64_t unfinished;
} trf_stacks;

bool trf_stacks_init(trf_stacks *stacks, trf_trace *trace);
void trf_stacks_free(trf_stacks *stacks);

/* The innermost open call, or NULL. */
static inline trf_frame *trf_top(const trf_stacks *stacks, uint32_t location)
{
    const trf_stack *stack = &stacks->of[location];
    return stack->frames.count ? &stack->frames.items[stack->frames.count - 1] : NULL;
}

static inline trf_frame *trf_stacks_advance(trf_stacks *stacks, const trf_event *event)
{
    trf_frame *top = trf_top(stacks, event->location);
    trf_stack *stack = &stacks->of[event->location];
    if (top)
        top->exclusive += event->time - stack->time;
    stack->time = event->time;
    return top;
}

bool trf_stacks_deepen(trf_stacks *stacks, uint32_t location);
bool trf_leave_buried(trf_stacks *stacks, const trf_event *event, trf_call *call);

static inline void trf_enter(trf_stacks *stacks, const trf_event *event, uint32_t cookie)
{
    trf_stack *stack = &stacks->of[event->location];
    trf_stacks_advance(stacks, event);
    if (stack->frames.count < stack->frames.capacity || trf_stacks_deepen(stacks, event->location))
        stack->frames.items[stack->frames.count++] =
            (trf_frame){event->time, 0, event->ref, cookie};
}

/* Ends the innermost open call of that function. False if there is none. */
static inline bool trf_leave(trf_stacks *stacks, const trf_event *event, trf_call *call)
{
    const trf_frame *top = trf_stacks_advance(stacks, event);
    if (!top || top->function != event->ref)
        return trf_leave_buried(stacks, event, call);
    *call = (trf_call){*top, event->time, event->location};
    stacks->of[event->location].frames.count--;
    return true;
}

/* After the last event: ends the innermost open call at the location's last enter or leave, as
 * nothing later is known. False if there is none. */
bool trf_leave_unfinished(trf_stacks *stacks, uint32_t location, trf_call *call);

/* Notes how many calls were not whole. */
void trf_note_unbalanced(trf_log *log, uint64_t stray_leaves, uint64_t unfinished);

#endif
