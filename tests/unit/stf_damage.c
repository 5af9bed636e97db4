/* Each file of an STF trace, cut at every byte and with every byte changed. */
#include <fcntl.h>
#include <unistd.h>

#include "support/checks.h"
#include "support/damage.h"
#include "support/generator.h"
#include "support/random.h"

static const char *const files[] = {"a.stf", "a.stf.dcl", "a.stf.msg", "a.stf.cop", "a.stf.f.1"};

static void write_trace(uint32_t block_bytes)
{
    gen_shape shape = gen_default_shape;
    shape.ranks = 2;
    shape.steps = 4;
    shape.collective_every = 1;
    gen_write_stf(&shape, "a.stf", (gen_stf_options){.block_bytes = block_bytes});
}

static void every_cut_is_reported(void **state)
{
    (void)state;
    for (size_t i = 0; i < TRF_COUNT_OF(files); i++) {
        write_trace(0);
        cut_everywhere("a.stf", files[i],
                       i == 0   ? TRF_FAILED
                       : i == 1 ? TRF_OK
                                : TRF_DAMAGED,
                       i < 2 ? TRF_FAILED : TRF_DAMAGED);
    }
    write_trace(512);
    cut_everywhere("a.stf", "a.stf", TRF_FAILED, TRF_FAILED);
}

static void change_every_byte(const char *path, uint64_t seed)
{
    int fd = open(path, O_RDWR);
    uint8_t byte;
    for (off_t at = 0; pread(fd, &byte, 1, at) == 1; at++) {
        uint8_t changed =
            (uint8_t)(byte ^ (random_below(&seed, 2) ? 1U << random_below(&seed, 8) : 0xFF));
        assert_int_equal(pwrite(fd, &changed, 1, at), 1);
        reading result = read_damaged("a.stf", "a.stf");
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
