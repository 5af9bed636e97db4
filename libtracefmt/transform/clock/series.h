/* What two clocks showed at related moments, in fixed memory however long the run. */
#ifndef TRF_TRANSFORM_CLOCK_SERIES_H
#define TRF_TRANSFORM_CLOCK_SERIES_H

#include "model/trace.h"

enum { TRF_SERIES_SLOTS = 16 };

typedef enum {
    TRF_CAUSES,   /* `to` follows `from`; the shortest delays tell most */
    TRF_COINCIDES /* they are about simultaneous, as the ends of a barrier are */
} trf_relation;

typedef struct {
    int64_t from, to;
} trf_time_pair;

/* Start with the clocks and the relation set, and the rest zeroed. */
typedef struct {
    uint32_t from, to; /* clocks */
    trf_relation relation;
    uint8_t count;
    uint8_t width_bits; /* a reading stands for 2^width_bits nanoseconds */
    int64_t origin;     /* of those stretches: the first `from` */
    trf_time_pair readings[TRF_SERIES_SLOTS];
} trf_series;

/* Readings come roughly in the order of `from`. */
void trf_series_add(trf_series *series, trf_time_pair reading);

typedef struct {
    double slope; /* by which `to` gains on `from` */
    double error;
} trf_trend;

/* False unless the readings show a drift beyond doubt, and one that a real clock could have. */
bool trf_series_trend(const trf_series *series, trf_trend *trend);

#endif
