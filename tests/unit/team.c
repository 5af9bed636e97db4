/* A team gives the report of one process. Threads stand for the members, and a send blocks until it
 * is received, as MPI's may: a wrong schedule would hang. */
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "support/checks.h"
#include "support/generator.h"
#include "support/random.h"
#include "table/table.h"

enum { SEEDS = 36, MAX_MEMBERS = 11, SECONDS_TO_HANG = 300 };

typedef struct {
    sem_t offered, taken;
    const void *piece;
    size_t size;
} channel;

static channel channels[MAX_MEMBERS][MAX_MEMBERS];

typedef struct {
    const char *path;
    const char *names[8];
    trf_report_options options;
    const char *time, *ranks;
} job;

typedef struct {
    const job *asked;
    trf_team team;
    trf_trace *trace;
    trf_report *report;
    pthread_t thread;
} member;

static void send_piece(void *context, uint32_t to, const void *piece, size_t size)
{
    channel *way = &channels[((member *)context)->team.member][to];
    way->piece = piece;
    way->size = size;
    sem_post(&way->offered);
    sem_wait(&way->taken);
}

static size_t receive_piece(void *context, uint32_t from, void *piece)
{
    channel *way = &channels[from][((member *)context)->team.member];
    sem_wait(&way->offered);
    size_t size = way->size;
    memcpy(piece, way->piece, size);
    sem_post(&way->taken);
    return size;
}

/* Events are counted only for a caller that wants progress. */
static void ignore_progress(void *context, uint64_t events)
{
    (void)context, (void)events;
}

static trf_trace *trace_for(const job *asked)
{
    trf_trace *trace = trace_of_ranks(0);
    trf_add_input(trace, asked->path);
    trf_set_threads(trace, 2);
    trf_set_progress(trace, ignore_progress, NULL);
    if (asked->time)
        trf_select(trace, TRF_SELECT_TIME, asked->time);
    if (asked->ranks)
        trf_select(trace, TRF_SELECT_RANKS, asked->ranks);
    return trace;
}

static void *take_part(void *context)
{
    member *self = context;
    self->report =
        trf_report_run_in_team(self->trace, self->asked->names, &self->asked->options, &self->team);
    return NULL;
}

/* The member `odd` gets `odd_job` instead, if that is not NULL. */
static void run_team(member *members, uint32_t size, const job *asked, uint32_t odd,
                     const job *odd_job)
{
    for (uint32_t i = 0; i < size; i++) {
        const job *own = odd_job && i == odd ? odd_job : asked;
        members[i] = (member){.asked = own,
                              .team = {i, size, send_piece, receive_piece, &members[i]},
                              .trace = trace_for(own)};
        assert_int_equal(pthread_create(&members[i].thread, NULL, take_part, &members[i]), 0);
    }
    for (uint32_t i = 0; i < size; i++)
        pthread_join(members[i].thread, NULL);
}

static void dismiss(member *members, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        trf_report_free(members[i].report);
        trf_trace_free(members[i].trace);
    }
}

static char *text_of(const trf_report *report)
{
    char *text = NULL;
    size_t capacity = 0;
    assert_non_null(report);
    assert_int_equal(trf_report_write(report, "report.txt", TRF_JSON), TRF_OK);
    FILE *file = fopen("report.txt", "re");
    assert_true(getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return text;
}

/* Returns the most events that a member read. */
static uint64_t check_team(const job *asked, uint32_t size)
{
    member members[MAX_MEMBERS];
    trf_trace *trace = trace_for(asked);
    trf_report *report = trf_report_run(trace, asked->names, &asked->options);
    run_team(members, size, asked, 0, NULL);
    char *alone = text_of(report);
    char *together = text_of(members[0].report);
    assert_string_equal(together, alone);
    uint64_t most = 0;
    for (uint32_t i = 0; i < size; i++)
        most = TRF_MAX(most, members[i].trace->events_read);
    free(alone);
    free(together);
    dismiss(members, size);
    trf_report_free(report);
    trf_trace_free(trace);
    return most;
}

static const char *write_trace(const gen_shape *shape, uint64_t format)
{
    remove_tree("run");
    if (format == 0)
        gen_write_tau(shape, "run");
    else if (format == 1)
        gen_write_otf2(shape, "run");
    else
        gen_write_stf(shape, "a.stf", (gen_stf_options){0});
    return format < 2 ? "run" : "a.stf";
}

static void any_team_gives_the_same_tables(void **state)
{
    (void)state;
    static const job jobs[] = {
        {.names = {"messageprofile", "latency"}},
        {.names = {"functionprofile", "callpaths", "collopprofile", "loadbalance"}},
        {.names = {"functionprofile", "messageprofile", "loadbalance"}, .options.by = "node"},
        {.names = {"callpaths", "collopprofile", "loadbalance"}, .options.by = "thread"},
        {.names = {"loadbalance"}, .options.by = "time"},
        {.names = {"loadbalance"}, .options.by = "function"}};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        gen_shape shape = gen_default_shape;
        shape.seed = seed;
        shape.pattern = random_below(&random, GEN_PATTERN_COUNT);
        shape.ranks = 2 + random_below(&random, 7);
        shape.nodes = 1 + random_below(&random, shape.ranks);
        shape.threads = seed % 3 == 2 ? 1 : 1 + random_below(&random, 2);
        shape.offset_us = random_below(&random, 2) * 500;
        job asked = jobs[seed / 3 % TRF_COUNT_OF(jobs)];
        asked.path = write_trace(&shape, seed % 3);
        asked.time = seed >= SEEDS / 2 && random_below(&random, 4) ? "300us:900us" : NULL;
        asked.ranks = seed >= SEEDS / 2 && random_below(&random, 2) ? "1" : NULL;
        check_team(&asked, 1 + random_below(&random, MAX_MEMBERS));
    }
}

/* Its results and messages also take many pieces. */
static void each_member_reads_only_its_share(void **state)
{
    (void)state;
    gen_shape shape = gen_default_shape;
    shape.ranks = 8;
    shape.steps = 1500;
    shape.functions = 2000;
    shape.depth = 2;
    for (uint64_t format = 0; format < 3; format++) {
        job asked = {.path = write_trace(&shape, format),
                     .names = {"functionprofile", "messageprofile"},
                     .options.by = "rank"};
        assert_true(10 * check_team(&asked, 4) < 3 * check_team(&asked, 1));
    }
}

static void check_failure(const job *asked, uint32_t odd, const job *odd_job, const char *cause)
{
    member members[MAX_MEMBERS];
    run_team(members, MAX_MEMBERS, asked, odd, odd_job);
    for (uint32_t i = 0; i < MAX_MEMBERS; i++)
        assert_int_equal(trf_trace_status(members[i].trace), TRF_FAILED);
    assert_null(members[0].report);
    assert_non_null(strstr(members[0].trace->log.error_text, cause));
    dismiss(members, MAX_MEMBERS);
}

static void one_odd_member_fails_all(void **state)
{
    (void)state;
    gen_shape other = gen_default_shape;
    other.ranks++;
    gen_write_tau(&other, "other");
    const job asked = {.path = write_trace(&gen_default_shape, 0), .names = {"messageprofile"}};
    for (uint32_t odd = 0; odd < MAX_MEMBERS; odd++) {
        char cause[64];
        snprintf(cause, sizeof cause, odd ? "process %u: absent: No such" : "absent: No such", odd);
        check_failure(&asked, odd, &(job){.path = "absent", .names = {"messageprofile"}}, cause);
        check_failure(&asked, odd, &(job){.path = "other", .names = {"messageprofile"}},
                      "see different traces or options");
        check_failure(&asked, odd, &(job){.path = "run", .names = {"callpaths"}},
                      "see different traces or options");
    }
}

int main(void)
{
    for (size_t from = 0; from < MAX_MEMBERS; from++) {
        for (size_t to = 0; to < MAX_MEMBERS; to++) {
            sem_init(&channels[from][to].offered, 0, 0);
            sem_init(&channels[from][to].taken, 0, 0);
        }
    }
    alarm(SECONDS_TO_HANG);
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_team_gives_the_same_tables),
                                       cmocka_unit_test(each_member_reads_only_its_share),
                                       cmocka_unit_test(one_odd_member_fails_all)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
