/* Paged arrays hold what plain ones do, with more pages than fit in memory. */
#include "io/paged.h"
#include "support/checks.h"
#include "support/random.h"

enum { ARRAYS = 400, ITEMS = 12000, STEPS = 20000 };

static uint64_t first_value(uint32_t array, uint32_t index)
{
    return (uint64_t)array << 32 | index;
}

static void items_survive_eviction(void **state)
{
    (void)state;
    static trf_paged arrays[ARRAYS];
    static uint8_t added[ARRAYS][ITEMS];
    trf_trace *trace = trf_trace_new();
    trf_pager pager;
    assert_true(trf_pager_init(&pager, &trace->files, ARRAYS));
    for (uint32_t i = 0; i < ARRAYS; i++) {
        arrays[i] = trf_paged_new(&pager, sizeof(uint64_t));
        for (uint32_t index = 0; index < ITEMS; index++)
            *(uint64_t *)trf_paged_append(&arrays[i]) = first_value(i, index);
    }
    assert_true(pager.blob->size > 0);
    uint64_t random = 1;
    for (int step = 0; step < STEPS; step++) {
        uint32_t i = random_below(&random, ARRAYS);
        uint32_t index = random_below(&random, 3) * (ITEMS / 3) + random_below(&random, 100);
        const uint64_t *item = trf_paged_read(&arrays[i], index);
        /* The pointer must outlast the use of other pages. */
        for (int other = 0; step % 50 == 0 && other < TRF_SAFE_PAGES - 1; other++)
            trf_paged_read(&arrays[(i + random_below(&random, 9)) % ARRAYS],
                           random_below(&random, ITEMS));
        assert_int_equal(*item, first_value(i, index) + added[i][index]);
        if (step % 8 == 0) {
            ++*(uint64_t *)trf_paged_write(&arrays[i], index);
            added[i][index]++;
        }
    }
    for (uint32_t i = 0; i < ARRAYS; i++)
        trf_paged_free(&arrays[i]);
    trf_pager_free(&pager);
    assert_int_equal(trf_trace_status(trace), TRF_OK);
    trf_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(items_survive_eviction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
