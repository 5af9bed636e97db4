/* Simulates an MPI program of any shape, and writes its trace as real tracers would.
 *
 * Each step computes, exchanges messages, and now and then calls a collective. A shape always gives
 * the same run, in every format. Times are nanoseconds from the first event, and whole microseconds
 * so that TAU holds them exactly. Any failure ends the process with status 2. */
#ifndef TESTS_SUPPORT_GENERATOR_H
#define TESTS_SUPPORT_GENERATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { GEN_RING, GEN_STENCIL, GEN_ALL_TO_ALL, GEN_RANDOM, GEN_PATTERN_COUNT } gen_pattern;
typedef enum { GEN_MIXED, GEN_BLOCKING, GEN_NONBLOCKING, GEN_MODE_COUNT } gen_mode;

typedef struct {
    uint64_t seed;
    uint32_t ranks, nodes;
    uint32_t threads; /* of each rank; only thread 0 calls MPI */
    /* The run ends with the step that reaches any of these. 0 is no limit. */
    uint64_t steps, events, messages;
    uint32_t functions; /* of the program's own */
    uint32_t depth;     /* most calls that are open below main, some of them recursive */
    gen_pattern pattern;
    gen_mode mode;
    uint32_t collective_every; /* steps; 0 is never */
    uint32_t imbalance;        /* percent more work on the last rank than on the first */
    uint32_t offset_us;        /* each rank's clock is ahead by up to this */
    uint32_t drift_ppm;        /* and fast or slow by up to this */
} gen_shape;

extern const gen_shape gen_default_shape;

/* ---- Files. They write with code of their own, which shares nothing with the readers. ---- */

typedef struct {
    uint32_t block_bytes; /* of a single-file trace; 0 writes a file for each part */
    bool is_wide;         /* other kind numbers, source locations and 32-bit tags */
} gen_stf_options;

void gen_write_tau(const gen_shape *shape, const char *folder);
void gen_write_stf(const gen_shape *shape, const char *path, gen_stf_options options);
void gen_write_otf2(const gen_shape *shape, const char *folder); /* folder/traces.otf2 */

/* ---- The true answers, on the recorded clocks ---- */

typedef struct {
    uint32_t sender, receiver;
    int64_t count, bytes, total, min, max;
} gen_traffic;

typedef struct {
    int64_t calls, inclusive /* recursion counted once */, exclusive;
} gen_function_totals;

typedef struct {
    gen_traffic *pairs; /* by sender, then receiver */
    size_t pair_count;
    gen_function_totals *functions; /* by function, over all ranks and threads */
    int64_t calls, messages, collectives, end;
} gen_truth;

gen_truth gen_find_truth(const gen_shape *shape);
void gen_truth_free(gen_truth *truth);

/* ---- The simulation ---- */

enum {
    GEN_MPI_INIT,
    GEN_MPI_FINALIZE,
    GEN_MPI_SEND,
    GEN_MPI_RECV,
    GEN_MPI_ISEND,
    GEN_MPI_IRECV,
    GEN_MPI_WAITALL,
    GEN_MPI_ALLREDUCE,
    GEN_MPI_BCAST,
    GEN_MPI_BARRIER,
    GEN_MPI_REDUCE,
    GEN_MAIN, /* the first that is not of MPI */
    GEN_WORKER,
    GEN_FIRST_OWN
};

typedef struct {
    char text[32];
} gen_name;

gen_name gen_function_name(uint32_t function);
gen_name gen_node_name(uint32_t node);
uint32_t gen_node_of(const gen_shape *shape, uint32_t rank);

static inline uint32_t gen_function_count(const gen_shape *shape)
{
    return GEN_FIRST_OWN + shape->functions;
}

typedef struct {
    int64_t time;
    uint32_t order; /* enters and leaves before this one at the same time and place */
} gen_stamp;

typedef enum {
    GEN_ENTER,
    GEN_LEAVE,
    GEN_SEND,    /* has the stamp of its call's enter */
    GEN_RECEIVE, /* has the time of its call's leave */
    GEN_POSTED,
    GEN_SEND_DONE,
    GEN_COLLECTIVE_BEGIN,
    GEN_COLLECTIVE_END /* peer: the root */
} gen_kind;

typedef struct {
    gen_stamp at;
    gen_kind kind;
    uint32_t function; /* the call that it is in */
    uint32_t peer, tag, bytes;
    uint32_t request; /* 0 if blocking */
} gen_event;

typedef struct {
    gen_stamp sent, received;
    uint32_t sender, receiver, tag, bytes;
    bool is_blocking;
} gen_message;

typedef struct {
    uint32_t function, root, bytes;
    const gen_stamp *entered, *left; /* by rank */
} gen_collective;

/* All but `event` may be NULL. A location is rank * threads + thread; its events come in order. */
typedef struct {
    void *context;
    void (*event)(void *context, uint32_t location, const gen_event *event);
    void (*message)(void *context, const gen_message *message);
    void (*collective)(void *context, const gen_collective *collective);
    /* No later message has an end before this time. */
    void (*settled)(void *context, int64_t time);
} gen_sink;

void gen_simulate(const gen_shape *shape, const gen_sink *sink);

#endif
