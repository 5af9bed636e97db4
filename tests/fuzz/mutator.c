#include "fuzz/mutator.h"

#include <ctype.h>

#include "fuzz/harness.h"
#include "support/random.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const int64_t limits[] = {0,
                                 UINT16_MAX,
                                 TRF_MAX_RANKS - 1,
                                 TRF_MAX_DEFINITIONS - 1,
                                 INT32_MAX - 1,
                                 UINT32_MAX - 1,
                                 TRF_TIME_LIMIT / 1000000000,
                                 TRF_TIME_LIMIT / 1000,
                                 TRF_TIME_LIMIT,
                                 INT64_MAX - 1};

/* Replaces the first digits from `at` on. */
static size_t put_decimal(uint8_t *data, size_t size, size_t capacity, size_t at, int64_t number)
{
    char text[TRF_NUMBER_ROOM];
    size_t length = (size_t)(trf_put_integer(text, number) - text);
    while (at < size && !isdigit(data[at]))
        at++;
    size_t end = at;
    while (end < size && isdigit(data[end]))
        end++;
    while (at > 1 && isdigit(data[at - 1]))
        at--;
    if (size - (end - at) + length > capacity)
        return size;
    memmove(data + at + length, data + end, size - end);
    memcpy(data + at, text, length);
    return size - (end - at) + length;
}

static void put_binary(uint8_t *data, size_t room, int64_t number, bool is_big_endian)
{
    size_t width = TRF_MIN(room, number < INT32_MIN || number > UINT32_MAX ? 8U : 4U);
    for (size_t i = 0; i < width; i++)
        data[is_big_endian ? width - 1 - i : i] = (uint8_t)((uint64_t)number >> 8 * i);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t state = seed;
    if (size < 2 || random_below(&state, 3))
        return LLVMFuzzerMutate(data, size, capacity);
    int64_t number = limits[random_below(&state, TRF_COUNT_OF(limits))];
    number += !random_below(&state, 4);
    number = random_below(&state, 4) ? number : -number;
    size_t at = 1 + random_below(&state, (uint32_t)size - 1);
    if (!memchr(data + at, 0, TRF_MIN(size - at, 64U)))
        return put_decimal(data, size, capacity, at, number);
    put_binary(data + at, size - at, number, random_below(&state, 2));
    return size;
}
