/* Adds up a simulated run in the plainest way, for tests to compare the library with. */
#include <err.h>
#include <search.h>
#include <string.h>

#include "base/memory.h"
#include "support/generator.h"
#include "support/spool.h"

typedef struct {
    uint32_t function;
    int64_t start, in_callees;
} open_call;

typedef struct {
    gen_truth truth;
    void *pair_tree;
    open_call *stacks;
    uint32_t *depths;
    size_t most_depth;
} tally;

static void count_event(void *context, uint32_t location, const gen_event *event)
{
    tally *sums = context;
    open_call *stack = &sums->stacks[location * sums->most_depth];
    sums->truth.end = TRF_MAX(sums->truth.end, event->at.time);
    if (event->kind == GEN_ENTER)
        stack[sums->depths[location]++] = (open_call){event->function, event->at.time, 0};
    if (event->kind != GEN_LEAVE)
        return;
    uint32_t depth = --sums->depths[location];
    int64_t length = event->at.time - stack[depth].start;
    bool is_recursive = false;
    for (uint32_t level = 0; level < depth && !is_recursive; level++)
        is_recursive = stack[level].function == event->function;
    gen_function_totals *totals = &sums->truth.functions[event->function];
    sums->truth.calls++;
    totals->calls++;
    totals->inclusive += is_recursive ? 0 : length;
    totals->exclusive += length - stack[depth].in_callees;
    if (depth)
        stack[depth - 1].in_callees += length;
}

static int compare_pairs(const void *left, const void *right)
{
    const gen_traffic *a = left;
    const gen_traffic *b = right;
    return a->sender != b->sender ? TRF_COMPARE(a->sender, b->sender)
                                  : TRF_COMPARE(a->receiver, b->receiver);
}

static void count_message(void *context, const gen_message *message)
{
    tally *sums = context;
    int64_t length = message->received.time - message->sent.time;
    gen_traffic first = {message->sender, message->receiver, .min = length, .max = length};
    gen_traffic **found = tsearch(&first, &sums->pair_tree, compare_pairs);
    if (!found)
        err(2, "cannot allocate");
    if (*found == &first) {
        *found = memcpy(must_allocate(1, sizeof first), &first, sizeof first);
        sums->truth.pair_count++;
    }
    gen_traffic *pair = *found;
    sums->truth.messages++;
    pair->count++;
    pair->bytes += message->bytes;
    pair->total += length;
    pair->min = TRF_MIN(pair->min, length);
    pair->max = TRF_MAX(pair->max, length);
}

static void count_collective(void *context, const gen_collective *collective)
{
    (void)collective;
    ((tally *)context)->truth.collectives++;
}

static void list_pair(const void *node, VISIT visit, void *next)
{
    if (visit == postorder || visit == leaf)
        *(*(gen_traffic **)next)++ = **(gen_traffic *const *)node;
}

gen_truth gen_find_truth(const gen_shape *shape)
{
    size_t locations = (size_t)shape->ranks * shape->threads;
    tally sums = {.most_depth = shape->depth + 1,
                  .stacks = must_allocate(locations * (shape->depth + 1), sizeof(open_call)),
                  .depths = must_allocate(locations, sizeof(uint32_t))};
    sums.truth.functions = must_allocate(gen_function_count(shape), sizeof(gen_function_totals));
    gen_simulate(shape, &(gen_sink){&sums, count_event, count_message, count_collective, NULL});
    gen_traffic *next = sums.truth.pairs = must_allocate(sums.truth.pair_count, sizeof *next);
    twalk_r(sums.pair_tree, list_pair, &next);
    tdestroy(sums.pair_tree, free);
    free(sums.stacks);
    free(sums.depths);
    return sums.truth;
}

void gen_truth_free(gen_truth *truth)
{
    free(truth->pairs);
    free(truth->functions);
}
