/* Writes the trace of a simulated MPI program, and says what is true of it. */
#include <argp.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "support/generator.h"

enum {
    TAU = 0x100,
    STF,
    OTF2,
    TRUTH,
    SINGLE,
    WIDE,
    PATTERN,
    MODE,
    SEED,
    RANKS,
    NODES,
    THREADS,
    STEPS,
    EVENTS,
    MESSAGES,
    FUNCTIONS,
    DEPTH,
    COLLECTIVES,
    IMBALANCE,
    OFFSET,
    DRIFT
};
enum { NO_TRUTH, TRUE_MESSAGES, TRUE_FUNCTIONS, TRUE_TOTALS };

static const struct argp_option options[] = {
    {0, 0, 0, 0, "What to write:", 1},
    {"tau", TAU, "FOLDER", 0, "A TAU trace", 0},
    {"stf", STF, "FILE", 0, "An STF trace", 0},
    {"otf2", OTF2, "FOLDER", 0, "An OTF2 archive, FOLDER/traces.otf2", 0},
    {"truth", TRUTH, "TABLE", 0, "The true messages, functions or totals, as CSV", 0},
    {"single", SINGLE, "BYTES", OPTION_ARG_OPTIONAL, "STF as one file, in blocks (65536)", 0},
    {"wide", WIDE, 0, 0, "STF with other kind numbers and wider records", 0},
    {0, 0, 0, 0, "The program:", 2},
    {"seed", SEED, "N", 0, "Of its random numbers (1)", 0},
    {"ranks", RANKS, "N", 0, "Processes (4)", 0},
    {"nodes", NODES, "N", 0, "Hosts (1)", 0},
    {"threads", THREADS, "N", 0, "Threads of each rank (1)", 0},
    {"steps", STEPS, "N", 0, "Run this many steps (10)", 0},
    {"events", EVENTS, "N", 0, "Or run until there are this many events", 0},
    {"messages", MESSAGES, "N", 0, "Or this many messages", 0},
    {"functions", FUNCTIONS, "N", 0, "Functions of its own (6)", 0},
    {"depth", DEPTH, "N", 0, "Most calls open below main (3)", 0},
    {"pattern", PATTERN, "NAME", 0, "ring (default), stencil, all-to-all or random", 0},
    {"mode", MODE, "NAME", 0, "mixed (default), blocking or nonblocking", 0},
    {"collectives", COLLECTIVES, "N", 0, "One every N steps (4); 0 for none", 0},
    {"imbalance", IMBALANCE, "PERCENT", 0, "More work on the last rank (20)", 0},
    {"offset", OFFSET, "MICROSECONDS", 0, "Clocks are ahead of rank 0's by up to this (0)", 0},
    {"drift", DRIFT, "PPM", 0, "And fast or slow by up to this (0)", 0},
    {0}};

typedef struct {
    gen_shape shape;
    const char *tau, *stf, *otf2;
    gen_stf_options stf_options;
    uint32_t truth;
} request;

static uint32_t number(const struct argp_state *state, const char *text, uint32_t least,
                       uint32_t most)
{
    int64_t value = 0;
    if (!trf_parse_integer(trf_span_of(text), &value) || value < least || value > most)
        argp_error(state, "\"%s\" is not a number from %u to %u", text, least, most);
    return (uint32_t)value;
}

static uint32_t choice(const struct argp_state *state, const char *text, const char *names)
{
    trf_span rest = trf_span_of(names);
    for (uint32_t i = 0; rest.length; i++)
        if (trf_span_is(trf_next_word(&rest), text))
            return i;
    argp_error(state, "\"%s\" is not one of: %s", text, names);
    return 0;
}

static error_t parse_size(int key, const char *text, const struct argp_state *state,
                          gen_shape *shape)
{
    const struct {
        int key;
        uint32_t *value, least, most;
    } sizes[] = {{RANKS, &shape->ranks, 1, 65000},
                 {NODES, &shape->nodes, 1, 65000},
                 {THREADS, &shape->threads, 1, 1024},
                 {FUNCTIONS, &shape->functions, 1, 1000000},
                 {DEPTH, &shape->depth, 1, 1000000},
                 {COLLECTIVES, &shape->collective_every, 0, UINT32_MAX},
                 {IMBALANCE, &shape->imbalance, 0, 100000},
                 {OFFSET, &shape->offset_us, 0, 1000000000},
                 {DRIFT, &shape->drift_ppm, 0, 100000}};
    for (size_t i = 0; i < TRF_COUNT_OF(sizes); i++) {
        if (sizes[i].key == key) {
            *sizes[i].value = number(state, text, sizes[i].least, sizes[i].most);
            return 0;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    request *job = state->input;
    gen_shape *shape = &job->shape;
    if (key == TAU || key == STF || key == OTF2)
        *(key == TAU ? &job->tau : key == STF ? &job->stf : &job->otf2) = text;
    else if (key == STEPS || key == EVENTS || key == MESSAGES)
        *(key == STEPS    ? &shape->steps
          : key == EVENTS ? &shape->events
                          : &shape->messages) = number(state, text, 1, UINT32_MAX);
    else if (key == TRUTH)
        job->truth = 1 + choice(state, text, "messages functions totals");
    else if (key == SINGLE)
        job->stf_options.block_bytes = text ? number(state, text, 1, 1 << 24) : 65536;
    else if (key == WIDE)
        job->stf_options.is_wide = true;
    else if (key == PATTERN)
        shape->pattern = choice(state, text, "ring stencil all-to-all random");
    else if (key == MODE)
        shape->mode = choice(state, text, "mixed blocking nonblocking");
    else if (key == SEED)
        shape->seed = number(state, text, 0, UINT32_MAX);
    else if (key == ARGP_KEY_END && !job->tau && !job->stf && !job->otf2 && !job->truth)
        argp_error(state, "say what to write");
    else
        return parse_size(key, text, state, shape);
    return 0;
}

static void print_seconds(int64_t time, char after)
{
    printf("%s%jd.%09jd%c", time < 0 ? "-" : "", (intmax_t)llabs(time) / 1000000000,
           (intmax_t)llabs(time) % 1000000000, after);
}

static void print_messages(const gen_truth *truth)
{
    puts("sender,receiver,count,bytes,total_s,min_s,max_s");
    for (const gen_traffic *pair = truth->pairs; pair < truth->pairs + truth->pair_count; pair++) {
        printf("%u,%u,%jd,%jd,", pair->sender, pair->receiver, (intmax_t)pair->count,
               (intmax_t)pair->bytes);
        print_seconds(pair->total, ',');
        print_seconds(pair->min, ',');
        print_seconds(pair->max, '\n');
    }
}

static void print_functions(const gen_truth *truth, uint32_t count)
{
    puts("function,calls,inclusive_s,exclusive_s");
    for (uint32_t function = 0; function < count; function++) {
        const gen_function_totals *totals = &truth->functions[function];
        if (totals->calls) {
            printf("%s,%jd,", gen_function_name(function).text, (intmax_t)totals->calls);
            print_seconds(totals->inclusive, ',');
            print_seconds(totals->exclusive, '\n');
        }
    }
}

static void print_truth(const request *job)
{
    gen_truth truth = gen_find_truth(&job->shape);
    if (job->truth == TRUE_MESSAGES)
        print_messages(&truth);
    if (job->truth == TRUE_FUNCTIONS)
        print_functions(&truth, gen_function_count(&job->shape));
    if (job->truth == TRUE_TOTALS) {
        printf("calls,messages,collectives,span_s\n%jd,%jd,%jd,", (intmax_t)truth.calls,
               (intmax_t)truth.messages, (intmax_t)truth.collectives);
        print_seconds(truth.end, '\n');
    }
    gen_truth_free(&truth);
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .doc = "Write the trace of a simulated MPI program, for tests and benchmarks."};
    request job = {.shape = gen_default_shape};
    job.shape.steps = 0;
    argp_err_exit_status = 2;
    argp_parse(&parser, argc, argv, 0, NULL, &job);
    if (!job.shape.steps && !job.shape.events && !job.shape.messages)
        job.shape.steps = gen_default_shape.steps;
    if (job.tau)
        gen_write_tau(&job.shape, job.tau);
    if (job.stf)
        gen_write_stf(&job.shape, job.stf, job.stf_options);
    if (job.otf2)
        gen_write_otf2(&job.shape, job.otf2);
    if (job.truth)
        print_truth(&job);
    return 0;
}
