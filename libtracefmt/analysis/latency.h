/* Fits time = latency + bytes / bandwidth to the fastest messages. */
#ifndef TRF_ANALYSIS_LATENCY_H
#define TRF_ANALYSIS_LATENCY_H

#include "analysis/analysis.h"

enum { TRF_SIZE_CLASSES = 64 };

/* 0 for an empty message; else c, for sizes from 2^(c-1) to below 2^c. */
static inline unsigned trf_size_class(int64_t bytes)
{
    return bytes > 0 ? 64 - (unsigned)__builtin_clzll((uint64_t)bytes) : 0;
}

typedef enum { TRF_WITHIN_NODE, TRF_BETWEEN_NODES, TRF_UNKNOWN_LINK, TRF_LINK_COUNT } trf_link;

typedef struct {
    uint64_t count;
    int64_t bytes, time; /* of the fastest */
} trf_size_sample;

/* Starts zeroed. */
typedef struct {
    trf_size_sample samples[TRF_LINK_COUNT][TRF_SIZE_CLASSES];
} trf_latency;

/* For a whole message. */
void trf_latency_add(trf_latency *latency, const trf_trace *trace, const trf_event *send,
                     int64_t time);
void trf_latency_absorb(trf_latency *latency, const trf_latency *other);
void trf_add_latency_table(const trf_latency *latency, trf_report *report);

#endif
