/* What a check finds, as a table for programs and as text for people. */
#ifndef TRF_ANALYSIS_CHECK_FINDINGS_H
#define TRF_ANALYSIS_CHECK_FINDINGS_H

#include "model/trace.h"
#include "table/table.h"

/* In the order in which they are shown. */
typedef enum {
    TRF_FOUND_DAMAGE,
    TRF_FOUND_MISSING_RANK,
    TRF_FOUND_UNFINISHED_JOB,
    TRF_FOUND_LAST_PLACE,
    TRF_FOUND_WAITING,
    TRF_FOUND_DEADLOCK,
    TRF_FOUND_UNFINISHED_CALL,
    TRF_FOUND_STRAY_LEAVE,
    TRF_FOUND_CROSSED_CALLS,
    TRF_FOUND_LONE_SEND,
    TRF_FOUND_LONE_RECEIVE,
    TRF_FOUND_PARTIAL_COLLECTIVE,
    TRF_FOUND_MISMATCHED_COLLECTIVE,
    TRF_FOUND_BACKWARD_MESSAGE,
    TRF_FOUND_EARLY_COLLECTIVE,
    TRF_FOUND_DEVICE_CLOCK,
    TRF_FOUND_FLUSH,
    TRF_FOUND_THROTTLED,
    TRF_FOUND_RANK_GAP,
    TRF_FOUND_READER_NOTE,
    TRF_FOUND_REMARK,
    TRF_FOUND_KIND_COUNT
} trf_finding_kind;

typedef struct {
    trf_finding_kind kind;
    int32_t rank;    /* or TRF_UNKNOWN */
    uint32_t thread; /* or TRF_NONE */
    int64_t time;    /* of the first case, or TRF_NO_INTEGER */
    uint64_t count;
    const char *detail;
} trf_finding;

/* Start with only the trace set. */
typedef struct {
    trf_trace *trace;
    TRF_VECTOR(trf_finding) of[TRF_FOUND_KIND_COUNT];
    trf_arena arena;
} trf_findings;

void trf_findings_free(trf_findings *findings);

#define trf_finding_text(findings, ...) \
    trf_arena_printf(&(findings)->trace->log, &(findings)->arena, __VA_ARGS__)
/* A location or time may be TRF_NONE or TRF_NO_INTEGER. */
void trf_add_finding(trf_findings *findings, trf_finding_kind kind, uint32_t location, int64_t time,
                     uint64_t count, const char *detail);

/* "rank 3" or "ranks 0-2, 8", for ascending ranks; a very long list is cut short. Never NULL. */
const char *trf_name_ranks(trf_findings *findings, const int32_t *ranks, size_t count);

bool trf_findings_pass(const trf_findings *findings, bool strict);
/* NULL on failure. Free it before the findings. */
trf_table *trf_findings_table(const trf_findings *findings, trf_style style);

#endif
