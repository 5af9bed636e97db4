#include "transform/clock/spanning.h"

/* Disjoint sets, in which each clock knows its value relative to its parent. */
typedef struct {
    uint32_t clock, parent, size;
    int64_t value;
} node;

static node root_of(const node *nodes, uint32_t clock)
{
    node found = {.clock = clock, .parent = clock};
    for (; nodes[found.parent].parent != found.parent; found.parent = nodes[found.parent].parent)
        found.value = trf_add_clamped(found.value, nodes[found.parent].value);
    return found;
}

static void join(node *nodes, const trf_estimate *estimate)
{
    node from = root_of(nodes, estimate->from);
    node to = root_of(nodes, estimate->to);
    int64_t apart = trf_add_clamped(trf_add_clamped(from.value, -to.value), estimate->difference);
    if (from.parent == to.parent)
        return;
    bool under_from = nodes[from.parent].size >= nodes[to.parent].size;
    node *parent = &nodes[under_from ? from.parent : to.parent];
    node *child = &nodes[under_from ? to.parent : from.parent];
    child->parent = parent->clock;
    child->value = under_from ? apart : -apart;
    parent->size += child->size;
}

static int compare_errors(const void *left, const void *right)
{
    const trf_estimate *a = left;
    const trf_estimate *b = right;
    if (a->error != b->error)
        return TRF_COMPARE(a->error, b->error);
    return a->from != b->from ? TRF_COMPARE(a->from, b->from) : TRF_COMPARE(a->to, b->to);
}

static int compare_nodes(const void *left, const void *right)
{
    const node *a = left;
    const node *b = right;
    if (a->parent != b->parent)
        return TRF_COMPARE(a->parent, b->parent);
    return a->value != b->value ? TRF_COMPARE(a->value, b->value) : TRF_COMPARE(a->clock, b->clock);
}

static void centre(const node *set, size_t size, int64_t *values)
{
    const node *low = &set[(size - 1) / 2];
    const node *high = &set[size / 2];
    int64_t median = low->clock < high->clock ? low->value : high->value;
    for (size_t i = 0; i < size; i++)
        values[set[i].clock] = trf_add_clamped(set[i].value, -median);
}

void trf_span_clocks(trf_log *log, trf_estimate *estimates, size_t count, int64_t *values,
                     size_t clocks)
{
    node *nodes = TRF_NEW(log, node, 2 * clocks);
    if (!nodes)
        return;
    for (uint32_t i = 0; i < clocks; i++)
        nodes[i] = (node){.clock = i, .parent = i, .size = 1};
    qsort(estimates, count, sizeof *estimates, compare_errors);
    for (size_t i = 0; i < count; i++)
        join(nodes, &estimates[i]);
    node *sets = nodes + clocks;
    for (uint32_t i = 0; i < clocks; i++)
        sets[i] = root_of(nodes, i);
    qsort(sets, clocks, sizeof *sets, compare_nodes);
    for (size_t i = 0; i < clocks; i += nodes[sets[i].parent].size)
        centre(&sets[i], nodes[sets[i].parent].size, values);
    free(nodes);
}
