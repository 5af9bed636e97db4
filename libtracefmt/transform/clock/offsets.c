/* The bounds are difference constraints, so Bellman and Ford's relaxation solves them. */
#include "transform/clock/offsets.h"

#include <math.h>

/* Past this many looks at a bound, the logical clock is left to do the rest. */
enum { MAX_WORK = 200000000 };

typedef struct {
    trf_bound *bounds;
    size_t count, clocks;
    int64_t margin;
    int64_t *shifts;
    uint32_t *raised_by; /* by clock: a bound, or TRF_NONE */
    uint32_t *visited;   /* by clock: from where a search for a cycle first came to it */
    size_t work;
} solver;

static int compare_bounds(const void *left, const void *right)
{
    const trf_bound *a = left;
    const trf_bound *b = right;
    return a->from != b->from ? TRF_COMPARE(a->from, b->from) : TRF_COMPARE(a->to, b->to);
}

/* Sweeps in turn upwards and downwards, so that a chain of neighbours settles at once. */
static bool relax(solver *solve, bool upwards)
{
    bool changed = false;
    for (size_t i = 0; i < solve->count; i++) {
        size_t at = upwards ? i : solve->count - 1 - i;
        const trf_bound *bound = &solve->bounds[at];
        int64_t least = trf_add_clamped(solve->shifts[bound->from],
                                        trf_add_clamped(solve->margin, -bound->delay));
        if (least > solve->shifts[bound->to]) {
            solve->shifts[bound->to] = least;
            solve->raised_by[bound->to] = (uint32_t)at;
            changed = true;
        }
    }
    solve->work += solve->count + solve->clocks;
    return changed;
}

static int64_t mean_delay_around(const solver *solve, uint32_t start)
{
    int64_t sum = 0;
    int64_t legs = 0;
    for (uint32_t at = start; !legs || at != start; legs++) {
        const trf_bound *bound = &solve->bounds[solve->raised_by[at]];
        sum = trf_add_clamped(sum, bound->delay);
        at = bound->from;
    }
    return sum / legs - (sum % legs < 0);
}

/* Clocks that raise each other in a cycle cannot keep the margin. Lowers it if there are any. */
static bool yield_to_cycles(solver *solve)
{
    int64_t margin = solve->margin;
    memset(solve->visited, 0xFF, solve->clocks * sizeof *solve->visited);
    for (uint32_t start = 0; start < solve->clocks; start++) {
        uint32_t at = start;
        while (solve->visited[at] == TRF_NONE && solve->raised_by[at] != TRF_NONE) {
            solve->visited[at] = start;
            at = solve->bounds[solve->raised_by[at]].from;
        }
        if (solve->visited[at] == start) {
            int64_t mean = mean_delay_around(solve, at);
            solve->margin = TRF_MIN(solve->margin, mean);
        }
    }
    return solve->margin < margin;
}

/* Only sets clocks forward. Returns by how much in all, or infinity if it gave up. */
static double raise_clocks(solver *solve)
{
    qsort(solve->bounds, solve->count, sizeof *solve->bounds, compare_bounds);
    solve->work = 0;
    size_t sweeps = 0;
    for (bool restart = true, upwards = true; solve->work < MAX_WORK; upwards = !upwards) {
        if (restart) {
            sweeps = 0;
            memset(solve->shifts, 0, solve->clocks * sizeof *solve->shifts);
            memset(solve->raised_by, 0xFF, solve->clocks * sizeof *solve->raised_by);
        }
        if (!relax(solve, upwards))
            break;
        restart = yield_to_cycles(solve);
        /* By now a cycle has shown, unless its sum is beyond 64 bits. */
        if (!restart && ++sweeps > 2 * solve->count + 2)
            solve->work = MAX_WORK;
    }
    double total = solve->work < MAX_WORK ? 0 : INFINITY;
    for (size_t i = 0; i < solve->clocks; i++)
        total += (double)solve->shifts[i];
    return total;
}

void trf_solve_offsets(trf_log *log, trf_bound *bounds, size_t count, int64_t margin,
                       int64_t *shifts, size_t clocks)
{
    int64_t *back = TRF_NEW(log, int64_t, clocks);
    solver solve = {.bounds = bounds,
                    .count = count,
                    .clocks = clocks,
                    .margin = margin,
                    .shifts = shifts,
                    .raised_by = TRF_NEW(log, uint32_t, clocks),
                    .visited = TRF_NEW(log, uint32_t, clocks)};
    if (back && solve.raised_by && solve.visited) {
        double forward = raise_clocks(&solve);
        /* Setting clocks back is the same problem in reverse. If one clock is fast, it is better to
         * move that one than all the others. */
        for (size_t i = 0; i < count; i++)
            bounds[i] = (trf_bound){bounds[i].to, bounds[i].from, bounds[i].delay};
        solve.shifts = back;
        double backward = raise_clocks(&solve);
        if (backward < forward || (backward == forward && back[0] < shifts[0]))
            for (size_t i = 0; i < clocks; i++)
                shifts[i] = -back[i];
    }
    free(back);
    free(solve.raised_by);
    free(solve.visited);
}
