#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/info.h"
#include "support/random.h"

static void assert_shown(const char *format, trf_info info, const char *expected)
{
    char text[64 + TRF_INFO_ROOM];
    *trf_put_info(text, format, &info) = '\0';
    assert_string_equal(text, expected);
}

static void values_are_shown_in_their_format(void **state)
{
    (void)state;
    assert_shown("%h and %d", (trf_info){"\xFF\xFE\x80\0\0\0", 6}, "-2 and -2147483648");
    assert_shown("100% %q %%x%", (trf_info){"\0\0\xBE\xEF", 4}, "100% %q %beef%");
    assert_shown("<%s>", (trf_info){"\0\3a\n\xFF", 5}, "<a\\x0a\\xff>");
    assert_shown("%s", (trf_info){"\0\3ab", 4}, "0x00036162");
    assert_shown(NULL, (trf_info){"\1", 1}, "0x01");
}

static void any_bytes_keep_to_their_room_and_survive_events(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char format[41] = "";
        for (uint32_t i = 0, length = random_below(&seed, sizeof format); i < length; i++)
            format[i] = "%%%%%hdlxXeEs "[random_below(&seed, 14)];
        trf_info info = {.size = (uint8_t)random_below(&seed, TRF_MAX_INFO_BYTES + 1)};
        for (size_t i = 0; i < info.size; i++)
            info.bytes[i] = random_below(&seed, 2) ? (uint8_t)random_bits(&seed) : 0;

        char text[sizeof format + TRF_INFO_ROOM];
        size_t length = (size_t)(trf_put_info(text, format, &info) - text);
        assert_true(length <= strlen(format) + TRF_INFO_ROOM);
        assert_null(memchr(text, '\n', length));
        assert_true(trf_info_length(format, &info) <= info.size);

        trf_event events[TRF_MAX_INFO_EVENTS];
        trf_info again = {0};
        const trf_event *end = trf_info_scatter(events, &info, &(trf_event){0});
        for (const trf_event *event = events; event < end; event++)
            trf_info_gather(&again, event);
        assert_memory_equal(&again, &info, sizeof info);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_shown_in_their_format),
        cmocka_unit_test(any_bytes_keep_to_their_room_and_survive_events)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
