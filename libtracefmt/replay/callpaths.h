/* The tree of call paths, shared by all locations.
 *
 * Recursion is folded: a call to a function that is already on the path goes back to that node, so
 * the tree does not grow with the length of the run. A parent's id is below its children's. */
#ifndef TRF_REPLAY_CALLPATHS_H
#define TRF_REPLAY_CALLPATHS_H

#include "replay/stacks.h"

enum {
    TRF_ROOT_PATH = 0,        /* outside any call */
    TRF_MAX_PATH_DEPTH = 1000 /* deeper calls stay on the path that reached this depth */
};

typedef struct {
    uint32_t parent, function; /* TRF_NONE for the root */
    uint32_t depth;
} trf_callpath;

typedef struct {
    trf_trace *trace;
    TRF_VECTOR(trf_callpath) nodes;
    trf_index steps; /* from a path and a function to where a call of it leads */
} trf_callpaths;

bool trf_callpaths_init(trf_callpaths *paths, trf_trace *trace);
void trf_callpaths_free(trf_callpaths *paths);

uint32_t trf_callpath_add(trf_callpaths *paths, uint32_t from, uint32_t function);

/* Where a call of the function leads. After a failure, any path that exists. */
static inline uint32_t trf_callpath_step(trf_callpaths *paths, uint32_t from, uint32_t function)
{
    uint32_t path = trf_index_find(&paths->steps, (trf_key){from, function});
    return path != TRF_NONE ? path : trf_callpath_add(paths, from, function);
}

/* For stacks that are entered through trf_enter_path, whose frames have their path as cookie. */
static inline uint32_t trf_current_path(const trf_stacks *stacks, uint32_t location)
{
    const trf_frame *top = trf_top(stacks, location);
    return top ? top->cookie : TRF_ROOT_PATH;
}

static inline uint32_t trf_enter_path(trf_callpaths *paths, trf_stacks *stacks,
                                      const trf_event *event)
{
    uint32_t path = trf_callpath_step(paths, trf_current_path(stacks, event->location), event->ref);
    trf_enter(stacks, event, path);
    return path;
}

/* Adds the other tree's paths. Returns the id here of each, which the caller frees; or NULL. */
uint32_t *trf_callpaths_absorb(trf_callpaths *paths, const trf_callpaths *other);

/* "main > solve > MPI_Send", in the arena. NULL when out of memory. */
const char *trf_callpath_text(const trf_callpaths *paths, uint32_t path, trf_arena *arena);

#endif
