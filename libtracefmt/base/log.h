/* What the library has to say about a job. Safe to use from several threads. */
#ifndef TRF_BASE_LOG_H
#define TRF_BASE_LOG_H

#include <pthread.h>
#include <stdatomic.h>

#include "tracefmt.h"

#define TRF_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct {
    pthread_mutex_t lock;
    trf_notice *notices;
    size_t count, capacity;
    trf_notice error; /* the first, kept apart so that it needs no memory */
    char error_text[2048];
    atomic_bool damaged, failed;
} trf_log;

void trf_log_init(trf_log *log);
void trf_log_free(trf_log *log);

void trf_say(trf_log *log, trf_severity severity, const char *format, ...) TRF_PRINTF(3);

#define trf_remark(log, ...) trf_say(log, TRF_REMARK, __VA_ARGS__)
#define trf_note(log, ...) trf_say(log, TRF_NOTE, __VA_ARGS__)
#define trf_damage(log, ...) trf_say(log, TRF_DAMAGE, __VA_ARGS__)
/* Ends the job. Its value is false, for `return trf_fail(...)`. */
#define trf_fail(log, ...) (trf_say(log, TRF_ERROR, __VA_ARGS__), trf_false())

static inline bool trf_false(void)
{
    return false;
}

/* Failure is sticky: a loop may go on after one, and check once a batch. */
static inline bool trf_failed(const trf_log *log)
{
    return atomic_load_explicit(&log->failed, memory_order_relaxed);
}

trf_status trf_log_status(const trf_log *log);
/* The error, if there is one, comes last. */
const trf_notice *trf_log_notice(const trf_log *log, size_t index);

/* For "%s" after a count. */
static inline const char *trf_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
