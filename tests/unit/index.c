/* The hash table against an array. */
#include "support/checks.h"
#include "support/random.h"

enum { MOST_KEYS = 2000 };

static trf_key key_for(uint32_t number)
{
    return (trf_key){number % 7, (uint64_t)(number / 7) << (number % 7 * 8)};
}

static void run_against_model(uint32_t keys, uint64_t seed)
{
    trf_trace *trace = trace_of_ranks(0);
    trf_index index = {0};
    uint32_t model[MOST_KEYS];
    size_t count = 0;
    memset(model, 0xFF, sizeof model);
    for (uint32_t step = 0; step < 40000; step++) {
        uint32_t number = random_below(&seed, keys);
        uint32_t action = random_below(&seed, 10000);
        assert_int_equal(trf_index_find(&index, key_for(number)), model[number]);
        count -= model[number] != TRF_NONE;
        if (!action) {
            trf_index_clear(&index);
            memset(model, 0xFF, sizeof model);
            count = 0;
        } else if (action % 2) {
            assert_true(trf_index_put(&trace->log, &index, key_for(number), step));
            model[number] = step;
            count++;
        } else {
            assert_int_equal(trf_index_take(&index, key_for(number)), model[number]);
            model[number] = TRF_NONE;
        }
        assert_int_equal(index.count, count);
    }
    trf_index_free(&index);
    trf_trace_free(trace);
}

/* In a small table, runs of keys often wrap round its end. */
static void index_behaves_like_an_array(void **state)
{
    (void)state;
    for (uint32_t keys = 1; keys <= MOST_KEYS; keys = 2 * keys + 1)
        run_against_model(keys, keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(index_behaves_like_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
