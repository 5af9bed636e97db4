#include "support/generator.h"

#include <stdio.h>

#include "base/memory.h"
#include "support/random.h"
#include "support/spool.h"

/* A round is one message from and one to each rank. Rounds go in batches, and a batch that does
 * not block is completed by one MPI_Waitall. Sends are eager: they never wait. */
enum { BATCH_ROUNDS = 2, LATENCY_US = 2, BYTES_PER_US = 2000, MILLION = 1000000 };

const gen_shape gen_default_shape = {.seed = 1,
                                     .ranks = 4,
                                     .nodes = 1,
                                     .threads = 1,
                                     .steps = 10,
                                     .functions = 6,
                                     .depth = 3,
                                     .collective_every = 4,
                                     .imbalance = 20};

typedef struct {
    int64_t now;    /* true microseconds */
    gen_stamp last; /* of its last enter or leave */
    int64_t offset, drift;
} timeline;

typedef struct {
    gen_message message;
    int64_t arrival;
} flight;

typedef struct {
    const gen_shape *shape;
    const gen_sink *sink;
    uint64_t random;
    timeline *timelines;
    uint32_t *targets[BATCH_ROUNDS]; /* by sender */
    flight *flights[BATCH_ROUNDS];   /* by receiver */
    uint32_t *stack;
    gen_stamp *entered, *left;
    uint64_t step, events, messages;
} run;

gen_name gen_function_name(uint32_t function)
{
    static const char *const known[] = {"MPI_Init",  "MPI_Finalize", "MPI_Send",    "MPI_Recv",
                                        "MPI_Isend", "MPI_Irecv",    "MPI_Waitall", "MPI_Allreduce",
                                        "MPI_Bcast", "MPI_Barrier",  "MPI_Reduce",  "main",
                                        "worker",    "solve",        "smooth",      "residual",
                                        "assemble",  "refine",       "pack"};
    gen_name name;
    if (function < TRF_COUNT_OF(known))
        snprintf(name.text, sizeof name.text, "%s", known[function]);
    else
        snprintf(name.text, sizeof name.text, "work_%u", function - GEN_FIRST_OWN);
    return name;
}

gen_name gen_node_name(uint32_t node)
{
    gen_name name;
    snprintf(name.text, sizeof name.text, "node%u", node);
    return name;
}

uint32_t gen_node_of(const gen_shape *shape, uint32_t rank)
{
    return (uint32_t)((uint64_t)rank * shape->nodes / shape->ranks);
}

static uint32_t main_thread(const run *job, uint32_t rank)
{
    return rank * job->shape->threads;
}

static int64_t recorded_time(const timeline *line)
{
    return 1000 * (line->offset + line->now * (MILLION + line->drift) / MILLION);
}

static void emit(run *job, uint32_t location, gen_event event)
{
    event.at = job->timelines[location].last;
    if (event.kind != GEN_SEND)
        event.at.time = recorded_time(&job->timelines[location]);
    job->events++;
    job->sink->event(job->sink->context, location, &event);
}

static gen_stamp cross(run *job, uint32_t location, gen_kind kind, uint32_t function)
{
    timeline *line = &job->timelines[location];
    int64_t time = recorded_time(line);
    line->last = (gen_stamp){time, time == line->last.time ? line->last.order + 1 : 0};
    emit(job, location, (gen_event){.kind = kind, .function = function});
    return line->last;
}

/* Often no time at all, as equal times are where readers go wrong. */
static void pass_overhead(run *job, uint32_t location)
{
    job->timelines[location].now += random_below(&job->random, 3);
}

static gen_stamp enter(run *job, uint32_t location, uint32_t function)
{
    pass_overhead(job, location);
    return cross(job, location, GEN_ENTER, function);
}

static gen_stamp leave(run *job, uint32_t location, uint32_t function)
{
    return cross(job, location, GEN_LEAVE, function);
}

static void wait_until(run *job, uint32_t location, int64_t time)
{
    job->timelines[location].now = TRF_MAX(job->timelines[location].now, time);
}

static void compute(run *job, uint32_t location)
{
    const gen_shape *shape = job->shape;
    uint64_t percent = 100 + (uint64_t)shape->imbalance * (location / shape->threads) /
                                 TRF_MAX(shape->ranks - 1, 1);
    uint32_t depth = 1 + random_below(&job->random, shape->depth);
    int64_t work = (int64_t)((180 + random_below(&job->random, 40)) * percent / 100);
    for (uint32_t level = 0; level < depth; level++) {
        bool recurses = level && !random_below(&job->random, 4);
        job->stack[level] = recurses ? job->stack[level - 1]
                                     : GEN_FIRST_OWN + random_below(&job->random, shape->functions);
        enter(job, location, job->stack[level]);
        job->timelines[location].now += work / (2 * (int64_t)depth);
    }
    job->timelines[location].now += work / 2;
    while (depth) {
        pass_overhead(job, location);
        leave(job, location, job->stack[--depth]);
    }
}

static uint32_t round_count(const gen_shape *shape)
{
    return shape->pattern == GEN_RING ? 1 : shape->pattern == GEN_ALL_TO_ALL ? shape->ranks - 1 : 2;
}

static void choose_targets(run *job, uint32_t round, uint32_t *targets)
{
    uint32_t ranks = job->shape->ranks;
    uint32_t shift = job->shape->pattern == GEN_STENCIL && round ? ranks - 1 : round + 1;
    for (uint32_t rank = 0; rank < ranks; rank++)
        targets[rank] = (rank + shift) % ranks;
    for (uint32_t rank = 1; job->shape->pattern == GEN_RANDOM && rank < ranks; rank++) {
        uint32_t other = random_below(&job->random, rank + 1);
        uint32_t target = targets[other];
        targets[other] = targets[rank];
        targets[rank] = target;
    }
}

/* Requests are reused by every batch: first those of its receives, then those of its sends. */
static uint32_t request_of(uint32_t slot, bool is_send)
{
    return 1 + slot + (is_send ? BATCH_ROUNDS : 0);
}

static void post(run *job, uint32_t rank, uint32_t slot)
{
    uint32_t location = main_thread(job, rank);
    enter(job, location, GEN_MPI_IRECV);
    emit(job, location,
         (gen_event){
             .kind = GEN_POSTED, .function = GEN_MPI_IRECV, .request = request_of(slot, false)});
    pass_overhead(job, location);
    leave(job, location, GEN_MPI_IRECV);
}

static void send(run *job, uint32_t rank, uint32_t slot, bool is_blocking)
{
    uint32_t location = main_thread(job, rank);
    uint32_t function = is_blocking ? GEN_MPI_SEND : GEN_MPI_ISEND;
    bool is_random = job->shape->pattern == GEN_RANDOM;
    gen_message message = {.sender = rank,
                           .receiver = job->targets[slot][rank],
                           .tag = is_random ? 7 : 100 + slot,
                           .bytes = is_random ? random_below(&job->random, 100000)
                                              : 1024 * (1 + slot) * (1 + rank % 4),
                           .is_blocking = is_blocking};
    message.sent = enter(job, location, function);
    job->flights[slot][message.receiver] =
        (flight){message, job->timelines[location].now + LATENCY_US + message.bytes / BYTES_PER_US};
    emit(job, location,
         (gen_event){.kind = GEN_SEND,
                     .function = function,
                     .peer = message.receiver,
                     .tag = message.tag,
                     .bytes = message.bytes,
                     .request = is_blocking ? 0 : request_of(slot, true)});
    pass_overhead(job, location);
    leave(job, location, function);
}

/* One call that receives the messages of the slots from `first` up to `end`. */
static void receive(run *job, uint32_t rank, uint32_t first, uint32_t end, bool is_blocking)
{
    uint32_t location = main_thread(job, rank);
    uint32_t function = is_blocking ? GEN_MPI_RECV : GEN_MPI_WAITALL;
    enter(job, location, function);
    pass_overhead(job, location);
    for (uint32_t slot = first; slot < end; slot++)
        wait_until(job, location, job->flights[slot][rank].arrival);
    for (uint32_t slot = first; slot < end; slot++) {
        const gen_message *message = &job->flights[slot][rank].message;
        emit(job, location,
             (gen_event){.kind = GEN_RECEIVE,
                         .function = function,
                         .peer = message->sender,
                         .tag = message->tag,
                         .bytes = message->bytes,
                         .request = is_blocking ? 0 : request_of(slot, false)});
        if (!is_blocking)
            emit(job, location,
                 (gen_event){.kind = GEN_SEND_DONE,
                             .function = function,
                             .request = request_of(slot, true)});
    }
    gen_stamp left = leave(job, location, function);
    for (uint32_t slot = first; slot < end; slot++, job->messages++) {
        job->flights[slot][rank].message.received = left;
        if (job->sink->message)
            job->sink->message(job->sink->context, &job->flights[slot][rank].message);
    }
}

static void exchange_batch(run *job, uint32_t slots, bool is_blocking)
{
    int64_t settled = INT64_MAX;
    for (uint32_t rank = 0; rank < job->shape->ranks; rank++) {
        for (uint32_t slot = 0; slot < slots && !is_blocking; slot++)
            post(job, rank, slot);
        for (uint32_t slot = 0; slot < slots; slot++)
            send(job, rank, slot, is_blocking);
    }
    for (uint32_t rank = 0; rank < job->shape->ranks; rank++) {
        for (uint32_t slot = 0; slot < slots; slot += is_blocking ? 1 : slots)
            receive(job, rank, slot, is_blocking ? slot + 1 : slots, is_blocking);
        settled = TRF_MIN(settled, job->timelines[main_thread(job, rank)].last.time);
    }
    if (job->sink->settled)
        job->sink->settled(job->sink->context, settled);
}

static void exchange(run *job)
{
    gen_mode mode = job->shape->mode;
    bool is_blocking = mode == GEN_BLOCKING || (mode == GEN_MIXED && job->step % 2 == 0);
    uint32_t rounds = round_count(job->shape);
    for (uint32_t round = 0; round < rounds; round += BATCH_ROUNDS) {
        uint32_t slots = TRF_MIN(rounds - round, BATCH_ROUNDS);
        for (uint32_t slot = 0; slot < slots; slot++)
            choose_targets(job, round + slot, job->targets[slot]);
        exchange_batch(job, slots, is_blocking);
    }
}

static int64_t latest_rank_time(const run *job)
{
    int64_t latest = 0;
    for (uint32_t rank = 0; rank < job->shape->ranks; rank++)
        latest = TRF_MAX(latest, job->timelines[main_thread(job, rank)].now);
    return latest;
}

static void call_collective(run *job, uint64_t number)
{
    uint32_t function = GEN_MPI_ALLREDUCE + (uint32_t)(number % 4);
    gen_collective call = {function, (uint32_t)(number % job->shape->ranks),
                           function == GEN_MPI_BARRIER ? 0 : 64, job->entered, job->left};
    for (uint32_t rank = 0; rank < job->shape->ranks; rank++) {
        job->entered[rank] = enter(job, main_thread(job, rank), function);
        emit(job, main_thread(job, rank),
             (gen_event){.kind = GEN_COLLECTIVE_BEGIN, .function = function});
    }
    int64_t ready = function == GEN_MPI_BCAST ? job->timelines[main_thread(job, call.root)].now
                                              : latest_rank_time(job);
    for (uint32_t rank = 0; rank < job->shape->ranks; rank++) {
        uint32_t location = main_thread(job, rank);
        if (function != GEN_MPI_REDUCE || rank == call.root)
            wait_until(job, location, ready + LATENCY_US);
        pass_overhead(job, location);
        emit(job, location,
             (gen_event){.kind = GEN_COLLECTIVE_END,
                         .function = function,
                         .peer = call.root,
                         .bytes = call.bytes});
        job->left[rank] = leave(job, location, function);
    }
    if (job->sink->collective)
        job->sink->collective(job->sink->context, &call);
}

/* The threads of a rank start together, and its main thread waits for them all. */
static void compute_rank(run *job, uint32_t rank)
{
    uint32_t master = main_thread(job, rank);
    int64_t forked = job->timelines[master].now;
    for (uint32_t location = master; location < master + job->shape->threads; location++) {
        wait_until(job, location, forked);
        compute(job, location);
        wait_until(job, master, job->timelines[location].now);
    }
}

/* MPI_Init and MPI_Finalize, which no rank leaves before all have entered. */
static void call_on_all(run *job, uint32_t function)
{
    for (uint32_t rank = 0; rank < job->shape->ranks; rank++)
        enter(job, main_thread(job, rank), function);
    int64_t done = latest_rank_time(job) + 20;
    for (uint32_t rank = 0; rank < job->shape->ranks; rank++) {
        wait_until(job, main_thread(job, rank), done);
        leave(job, main_thread(job, rank), function);
    }
}

static void cross_outermost(run *job, gen_kind kind)
{
    for (uint32_t location = 0; location < job->shape->ranks * job->shape->threads; location++)
        cross(job, location, kind, location % job->shape->threads ? GEN_WORKER : GEN_MAIN);
}

/* The clocks have random numbers of their own, so that skew leaves the true run as it is. */
static void set_clocks(run *job)
{
    const gen_shape *shape = job->shape;
    uint64_t random = ~shape->seed;
    for (uint32_t rank = 0; rank < shape->ranks; rank++) {
        timeline line = {.last.time = -1};
        if (rank) {
            line.offset = random_below(&random, shape->offset_us + 1);
            line.drift =
                (int64_t)random_below(&random, 2 * shape->drift_ppm + 1) - shape->drift_ppm;
        }
        for (uint32_t thread = 0; thread < shape->threads; thread++)
            job->timelines[main_thread(job, rank) + thread] = line;
    }
}

static bool is_over(const run *job)
{
    const gen_shape *shape = job->shape;
    return (shape->steps && job->step >= shape->steps) ||
           (shape->events && job->events >= shape->events) ||
           (shape->messages && (job->messages >= shape->messages || !round_count(shape)));
}

static void run_program(run *job)
{
    uint32_t every = job->shape->collective_every;
    cross_outermost(job, GEN_ENTER);
    call_on_all(job, GEN_MPI_INIT);
    for (; !is_over(job); job->step++) {
        for (uint32_t rank = 0; rank < job->shape->ranks; rank++)
            compute_rank(job, rank);
        exchange(job);
        if (every && (job->step + 1) % every == 0)
            call_collective(job, job->step / every);
    }
    call_on_all(job, GEN_MPI_FINALIZE);
    cross_outermost(job, GEN_LEAVE);
}

void gen_simulate(const gen_shape *shape, const gen_sink *sink)
{
    run job = {.shape = shape,
               .sink = sink,
               .random = shape->seed,
               .timelines = must_allocate((size_t)shape->ranks * shape->threads, sizeof(timeline)),
               .stack = must_allocate(shape->depth, sizeof(uint32_t)),
               .entered = must_allocate(shape->ranks, sizeof(gen_stamp)),
               .left = must_allocate(shape->ranks, sizeof(gen_stamp))};
    for (size_t slot = 0; slot < BATCH_ROUNDS; slot++) {
        job.targets[slot] = must_allocate(shape->ranks, sizeof(uint32_t));
        job.flights[slot] = must_allocate(shape->ranks, sizeof(flight));
    }
    set_clocks(&job);
    run_program(&job);
    for (size_t slot = 0; slot < BATCH_ROUNDS; slot++) {
        free(job.targets[slot]);
        free(job.flights[slot]);
    }
    free(job.timelines);
    free(job.stack);
    free(job.entered);
    free(job.left);
}
