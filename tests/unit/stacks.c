/* Call stacks, on enters and leaves that need not nest, against a list of all calls. */
#include "replay/stacks.h"
#include "support/checks.h"
#include "support/random.h"

enum { LOCATIONS = 3, FUNCTIONS = 4, EVENTS = 600 };

typedef struct {
    trf_call calls[EVENTS]; /* by cookie; the end of an open one is -1 */
    uint32_t count;
    int64_t times[LOCATIONS];
} model;

/* The open call that was entered last; of any function for TRF_NONE. */
static trf_call *newest(model *truth, uint32_t location, uint32_t function)
{
    for (uint32_t i = truth->count; i-- > 0;) {
        trf_call *call = &truth->calls[i];
        if (call->end < 0 && call->location == location &&
            (function == TRF_NONE || call->frame.function == function))
            return call;
    }
    return NULL;
}

static void expect_call(trf_call *expected, int64_t end, const trf_call *call)
{
    expected->end = end;
    assert_memory_equal(&expected->frame, &call->frame, sizeof call->frame);
    assert_int_equal(call->end, end);
    assert_int_equal(call->location, expected->location);
}

/* Returns whether the event was a leave of no open call. */
static bool step(trf_stacks *stacks, model *truth, const trf_event *event)
{
    trf_call *running = newest(truth, event->location, TRF_NONE);
    if (running)
        running->frame.exclusive += event->time - truth->times[event->location];
    truth->times[event->location] = event->time;
    if (event->kind == TRF_ENTER) {
        trf_enter(stacks, event, truth->count);
        truth->calls[truth->count] =
            (trf_call){{event->time, 0, event->ref, truth->count}, -1, event->location};
        truth->count++;
        return false;
    }
    trf_call call = {0};
    trf_call *expected = newest(truth, event->location, event->ref);
    assert_int_equal(trf_leave(stacks, event, &call), expected != NULL);
    if (expected)
        expect_call(expected, event->time, &call);
    return !expected;
}

static void run_against_model(uint64_t seed)
{
    trf_trace *trace = trace_of_ranks(LOCATIONS);
    trf_stacks stacks;
    model truth = {0};
    uint64_t strays = 0;
    trf_event event = {0};
    assert_true(trf_stacks_init(&stacks, trace));
    for (int i = 0; i < EVENTS; i++) {
        event.time += random_below(&seed, 4);
        event.kind = random_below(&seed, 2) ? TRF_ENTER : TRF_LEAVE;
        event.location = random_below(&seed, LOCATIONS);
        event.ref = random_below(&seed, FUNCTIONS);
        strays += step(&stacks, &truth, &event);
    }
    assert_int_equal(stacks.stray_leaves, strays);
    for (uint32_t location = 0; location < LOCATIONS; location++) {
        trf_call call = {0};
        for (trf_call *open; (open = newest(&truth, location, TRF_NONE));) {
            assert_true(trf_leave_unfinished(&stacks, location, &call));
            expect_call(open, truth.times[location], &call);
        }
        assert_false(trf_leave_unfinished(&stacks, location, &call));
    }
    trf_stacks_free(&stacks);
    trf_trace_free(trace);
}

static void time_goes_to_the_call_entered_last(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++)
        run_against_model(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(time_goes_to_the_call_entered_last)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
