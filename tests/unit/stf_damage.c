/* Each file of an STF trace, cut at every byte and with every byte changed. */
#include <fcntl.h>
#include <unistd.h>

#include "support/checks.h"
#include "support/generator.h"
#include "support/random.h"

static const char *const files[] = {"a.stf", "a.stf.dcl", "a.stf.msg", "a.stf.cop", "a.stf.f.1"};

typedef struct {
    trf_status status;
    size_t events;
    bool names_file;
} outcome;

static void write_trace(uint32_t block_bytes)
{
    gen_shape shape = gen_default_shape;
    shape.ranks = 2;
    shape.steps = 4;
    shape.collective_every = 1;
    gen_write_stf(&shape, "a.stf", (gen_stf_options){.block_bytes = block_bytes});
}

static void check_event(const trf_trace *trace, const trf_event *event)
{
    trf_referent referent = trf_referent_of(event->kind);
    assert_non_null(trf_location_at(trace, event->location));
    if (referent == TRF_REFERS_TO_FUNCTION)
        assert_non_null(trf_function_at(trace, event->ref));
    if (referent == TRF_REFERS_TO_COMMUNICATOR)
        assert_non_null(trf_communicator_at(trace, event->ref));
    if (event->kind == TRF_SEND || event->kind == TRF_RECEIVE)
        assert_non_null(trf_location_at(trace, (uint32_t)event->peer));
}

/* Whatever the input, the events must keep what consumers rely on. */
static outcome read_trace(const char *suffix)
{
    outcome result = {0};
    trf_trace *trace = trace_of_ranks(0);
    trf_add_input(trace, "a.stf");
    int64_t time = 0;
    const trf_event *events;
    bool is_open = trf_open(trace, TRF_EVERYTHING) != TRF_FAILED;
    for (size_t count; is_open && (count = trf_read(trace, &events)); result.events += count) {
        for (size_t i = 0; i < count; time = events[i++].time) {
            assert_in_range(events[i].time, time, TRF_TIME_LIMIT);
            check_event(trace, &events[i]);
        }
    }
    for (size_t i = 0; trf_notice_at(trace, i); i++)
        result.names_file |= strstr(trf_notice_at(trace, i)->text, suffix) != NULL;
    result.status = trf_trace_status(trace);
    trf_trace_free(trace);
    return result;
}

/* A cut goes unreported only if it loses no event, as in the last note of the declarations. */
static void cut_everywhere(const char *path, trf_status least, trf_status most)
{
    struct stat file;
    size_t all = read_trace("").events;
    assert_int_equal(stat(path, &file), 0);
    for (off_t size = file.st_size; size-- > 0;) {
        assert_int_equal(truncate(path, size), 0);
        outcome result = read_trace(strrchr(path, '.'));
        assert_in_range(result.status, least, most);
        assert_true(result.status == TRF_OK ? result.events == all : result.names_file);
    }
}

static void every_cut_is_reported(void **state)
{
    (void)state;
    for (size_t i = 0; i < TRF_COUNT_OF(files); i++) {
        write_trace(0);
        cut_everywhere(files[i],
                       i == 0   ? TRF_FAILED
                       : i == 1 ? TRF_OK
                                : TRF_DAMAGED,
                       i < 2 ? TRF_FAILED : TRF_DAMAGED);
    }
    write_trace(512);
    cut_everywhere("a.stf", TRF_FAILED, TRF_FAILED);
}

static void change_every_byte(const char *path, uint64_t seed)
{
    int fd = open(path, O_RDWR);
    uint8_t byte;
    for (off_t at = 0; pread(fd, &byte, 1, at) == 1; at++) {
        uint8_t changed =
            (uint8_t)(byte ^ (random_below(&seed, 2) ? 1U << random_below(&seed, 8) : 0xFF));
        assert_int_equal(pwrite(fd, &changed, 1, at), 1);
        outcome result = read_trace("a.stf");
        assert_true(result.status == TRF_OK || result.names_file);
        assert_int_equal(pwrite(fd, &byte, 1, at), 1);
    }
    close(fd);
}

static void no_changed_byte_breaks_the_model(void **state)
{
    (void)state;
    write_trace(0);
    for (size_t i = 0; i < TRF_COUNT_OF(files); i++)
        change_every_byte(files[i], i);
    write_trace(512);
    change_every_byte("a.stf", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_cut_is_reported),
                                       cmocka_unit_test(no_changed_byte_breaks_the_model)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
