#include "support/damage.h"

#include <unistd.h>
#include <xxhash.h>

#include "support/checks.h"

static void check_event(const trf_trace *trace, const trf_event *event)
{
    trf_referent referent = trf_referent_of(event->kind);
    assert_non_null(trf_location_at(trace, event->location));
    if (referent == TRF_REFERS_TO_FUNCTION)
        assert_non_null(trf_function_at(trace, event->ref));
    if (referent == TRF_REFERS_TO_COMMUNICATOR && event->ref != TRF_NONE)
        assert_non_null(trf_communicator_at(trace, event->ref));
    if (event->kind == TRF_SEND || event->kind == TRF_RECEIVE)
        assert_true(event->peer >= TRF_UNKNOWN && event->peer < TRF_MAX_RANKS);
}

reading read_damaged(const char *input, const char *file)
{
    reading result = {0};
    trf_trace *trace = trace_of_ranks(0);
    trf_add_input(trace, input);
    trf_set_threads(trace, 1);
    const trf_event *events;
    bool is_open = trf_open(trace, TRF_EVERYTHING) != TRF_FAILED;
    int64_t time = trf_start_time(trace);
    for (size_t count; is_open && (count = trf_read(trace, &events)); result.events += count) {
        for (size_t i = 0; i < count; time = events[i++].time) {
            assert_true(events[i].time >= time && events[i].time <= TRF_TIME_LIMIT);
            check_event(trace, &events[i]);
            result.digest = XXH3_64bits_withSeed(&events[i], sizeof *events, result.digest);
        }
    }
    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(trace, i)); i++)
        result.names_file |= notice->severity > TRF_REMARK && strstr(notice->text, file);
    result.status = trf_trace_status(trace);
    trf_trace_free(trace);
    return result;
}

void cut_everywhere(const char *input, const char *file, trf_status least, trf_status most)
{
    struct stat whole_file;
    reading whole = read_damaged(input, file);
    assert_true(whole.status == TRF_OK && whole.events);
    assert_int_equal(stat(file, &whole_file), 0);
    for (off_t size = whole_file.st_size; size-- > 0;) {
        assert_int_equal(truncate(file, size), 0);
        reading cut = read_damaged(input, strrchr(file, '.'));
        if (cut.status < least || cut.status > most ||
            (cut.status == TRF_OK ? cut.digest != whole.digest : !cut.names_file))
            fail_msg("%s cut at byte %jd: status %d, %zu of %zu events", file, (intmax_t)size,
                     cut.status, cut.events, whole.events);
    }
}
