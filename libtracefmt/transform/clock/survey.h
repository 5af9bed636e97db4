/* The first pass of clock repair: finds which events cause which, and what that says of the clocks.
 */
#ifndef TRF_TRANSFORM_CLOCK_SURVEY_H
#define TRF_TRANSFORM_CLOCK_SURVEY_H

#include "transform/clock/fit.h"
#include "transform/clock/records.h"
#include "transform/clock_gauge.h"

typedef struct {
    trf_trace *trace;
    bool by_timing;   /* as for trf_collectives */
    bool may_give_up; /* when the two ends of messages lie too far apart to be held in memory */

    enum { TRF_SURVEYED, TRF_TOO_FAR_APART, TRF_MISJUDGED } outcome;
    trf_clock_gauge gauge;
    TRF_VECTOR(trf_series) series; /* a rank is a clock */
    trf_index series_ids;
    trf_run points;
    uint64_t gates;
} trf_survey;

/* The events must be in time order within each rank. */
void trf_survey_events(trf_survey *survey, trf_run *events);
/* Fits the ranks' clocks, and gives each location its rank's. The caller frees the result's `of`,
 * which is NULL on failure. */
trf_fit trf_fit_survey(const trf_survey *survey, trf_correction *by_location);
/* Frees the results, and leaves the survey ready for another go. */
void trf_survey_clear(trf_survey *survey);

#endif
