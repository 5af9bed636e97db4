#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MAX_NOTICES = 65536 };

void trf_log_init(trf_log *log)
{
    *log = (trf_log){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void trf_log_free(trf_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        free((char *)log->notices[i].text);
    free(log->notices);
}

/* A notice that finds no memory is dropped; the status still tells. */
static void keep(trf_log *log, trf_severity severity, const char *text)
{
    if (log->count == log->capacity) {
        size_t capacity = log->capacity ? 2 * log->capacity : 16;
        if (capacity > MAX_NOTICES)
            return;
        trf_notice *notices = realloc(log->notices, capacity * sizeof *notices);
        if (!notices)
            return;
        log->notices = notices;
        log->capacity = capacity;
    }
    char *copy = strdup(text);
    if (copy)
        log->notices[log->count++] = (trf_notice){severity, copy};
}

void trf_say(trf_log *log, trf_severity severity, const char *format, ...)
{
    char raw[sizeof log->error_text];
    char text[sizeof log->error_text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    trf_make_printable(text, sizeof text, raw, strlen(raw));

    pthread_mutex_lock(&log->lock);
    /* Whatever follows an error is its consequence. */
    if (!trf_failed(log)) {
        if (severity == TRF_ERROR) {
            memcpy(log->error_text, text, strlen(text) + 1);
            log->error = (trf_notice){TRF_ERROR, log->error_text};
            log->failed = true;
        } else {
            keep(log, severity, text);
            if (severity == TRF_DAMAGE)
                log->damaged = true;
        }
    }
    pthread_mutex_unlock(&log->lock);
}

trf_status trf_log_status(const trf_log *log)
{
    return log->failed ? TRF_FAILED : log->damaged ? TRF_DAMAGED : TRF_OK;
}

const trf_notice *trf_log_notice(const trf_log *log, size_t index)
{
    if (index < log->count)
        return &log->notices[index];
    return index == log->count && log->error.text ? &log->error : NULL;
}
