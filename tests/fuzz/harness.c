/* Turns a case into files or options, and checks what the library says about them. */
#include "fuzz/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bytes.h"
#include "model/stream_format.h"

#define FOLDER "in/"

/* trdiff's options follow the criteria of selection. */
enum { LIMIT = TRF_SELECT_TAGS + 1, NOISE_FLOOR, OPTION_COUNT };

static const char separator[] = "\n--next--\n";

static void mend_checksums(uint8_t *file, size_t size)
{
    size_t at = TRF_STREAM_MAGIC_BYTES + 4;
    for (uint64_t number = 0; at + TRF_BLOCK_HEADER_BYTES <= size; number++) {
        uint8_t *header = file + at;
        at += TRF_BLOCK_HEADER_BYTES;
        size_t length = TRF_MIN(trf_load_le32(header + 4), size - at);
        trf_store_le64(header + 8,
                       trf_block_checksum(trf_load_le32(header), number, file + at, length));
        at += length;
    }
}

const fuzz_target fuzz_targets[] = {
    {"tau",
     "tau",
     {"tau.edf", "tau.trc", "events.0.edf", "tautrace.0.0.0.trc", "tautrace.0.0.1.trc",
      "events.1.edf", "tautrace.1.0.0.trc"},
     0,
     NULL},
    {"stf", "stf", {"a.stf", "a.stf.dcl", "a.stf.msg", "a.stf.cop", "a.stf.f.1"}, 1, NULL},
    {"clog2", "clog2", {"0.clog2", "1.clog2", "2.clog2", "3.clog2"}, 0, NULL},
    {"clog", "clog", {"0.clog", "1.clog"}, 0, NULL},
    {"alog", "alog", {"0.alog", "1.alog"}, 0, NULL},
    {"trs", "trs", {"0.trs", "1.trs"}, 0, mend_checksums},
    {"chrome", "chrome", {"0.json", "1.json"}, 2, NULL},
    {"kernel-log", "kernel-log", {"0.csv", "1.csv", "2.csv"}, 3, NULL},
    {"atp", "atp", {"0.atp", "1.atp"}, 0, NULL},
    {.name = "options"},
    {.name = NULL}};

void fuzz_fail(const char *promise, const char *detail)
{
    fprintf(stderr, "ERROR: broken promise: %s %s\n", promise, detail);
    abort();
}

static trf_span next_part(trf_span *rest, const char *between)
{
    const char *end = memmem(rest->start, rest->length, between, strlen(between));
    trf_span part = {rest->start, end ? (size_t)(end - rest->start) : rest->length};
    size_t taken = part.length + (end ? strlen(between) : 0);
    *rest = (trf_span){rest->start + taken, rest->length - taken};
    return part;
}

static void write_file(const char *path, trf_span content, const fuzz_target *target)
{
    uint8_t *bytes = malloc(content.length);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FUZZ_REQUIRE(bytes && fd >= 0);
    memcpy(bytes, content.start, content.length);
    if (target->mend)
        target->mend(bytes, content.length);
    FUZZ_REQUIRE(trf_write_fully(fd, bytes, content.length, -1) && close(fd) == 0);
    free(bytes);
}

static void add_files(trf_trace *trace, const fuzz_target *target, trf_span rest)
{
    mkdir(FOLDER, 0700);
    if (!target->inputs)
        trf_add_input(trace, FOLDER);
    for (size_t i = 0; target->files[i]; i++) {
        const char *path = trf_path_beside(&trace->files, FOLDER, target->files[i]);
        trf_span part = next_part(&rest, separator);
        unlink(path);
        if (part.length)
            write_file(path, part, target);
        if (i < target->inputs && (part.length || !i))
            trf_add_input(trace, path);
    }
}

static void remove_files(trf_trace *trace, const fuzz_target *target)
{
    for (size_t i = 0; target->files[i]; i++)
        unlink(trf_path_beside(&trace->files, FOLDER, target->files[i]));
}

static void compare_with(const char *text, bool is_noise_floor)
{
    const char *const limits[] = {is_noise_floor ? "5%" : text, NULL};
    trf_trace *runs = trf_trace_new();
    FUZZ_REQUIRE(runs);
    trf_set_threads(runs, 1);
    trf_add_input(runs, "options.alog");
    trf_add_input(runs, "options.alog");
    trf_report_free(trf_diff(
        runs, &(trf_diff_options){.limits = limits, .noise_floor = is_noise_floor ? text : NULL}));
    trf_trace_free(runs);
}

/* A line is one character, which counts the option from '0', and its text. */
static void add_options(trf_trace *trace, trf_span lines)
{
    static const char log[] = "-11 0 0 0 0 0\n-13 0 1 2 0 0 red Work\n"
                              "1 0 0 0 0 100\n-101 0 0 1 0 200 7 2048\n2 0 0 0 0 900\n"
                              "1 1 0 0 0 150\n-102 1 0 0 0 300 7 2048\n2 1 0 0 0 2000000\n";
    unlink("options.alog");
    write_file("options.alog", trf_span_of(log), &(fuzz_target){0});
    trf_add_input(trace, "options.alog");
    while (lines.length) {
        trf_span line = next_part(&lines, "\n");
        if (!line.length)
            continue;
        char *text = strndup(line.start + 1, line.length - 1);
        FUZZ_REQUIRE(text);
        unsigned what = (uint8_t)(*line.start - '0') % OPTION_COUNT;
        if (what <= TRF_SELECT_TAGS)
            trf_select(trace, (trf_criterion)what, text);
        else
            compare_with(text, what == NOISE_FLOOR);
        free(text);
    }
}

/* Every status has its reason, in text that cannot control a terminal. */
static void check_notices(const trf_trace *trace)
{
    trf_status explained = TRF_OK;
    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(trace, i)); i++) {
        for (const char *at = notice->text; *at; at++)
            if ((uint8_t)*at < ' ')
                fuzz_fail("a notice is plain text:", notice->text);
        if (notice->severity == TRF_ERROR && trf_starts_with(notice->text, "out of memory"))
            fuzz_fail("a small input needs little memory:", notice->text);
        if (notice->severity >= TRF_DAMAGE)
            explained = notice->severity == TRF_ERROR ? TRF_FAILED : TRF_DAMAGED;
    }
    FUZZ_REQUIRE(explained == trf_trace_status(trace));
}

void fuzz_run(const fuzz_target *target, unsigned job, const uint8_t *data, size_t size)
{
    trf_trace *trace = trf_trace_new();
    FUZZ_REQUIRE(trace);
    trf_span content = {(const char *)data, size};
    trf_set_threads(trace, 1);
    if (target->format)
        add_files(trace, target, content);
    else
        add_options(trace, content);
    if (target->format && job & FUZZ_FORCED)
        trf_set_format(trace, target->format);
    fuzz_do_job(trace, job % FUZZ_FORCED % fuzz_job_count());
    check_notices(trace);
    remove_files(trace, target);
    trf_trace_free(trace);
}
