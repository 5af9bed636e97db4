/* Sets the clock of each device queue by that of its host. */
#ifndef TRF_TRANSFORM_CLOCK_DEVICES_H
#define TRF_TRANSFORM_CLOCK_DEVICES_H

#include "transform/clock/fit.h"

typedef struct trf_device_survey trf_device_survey;

/* NULL if the trace has no devices, and on failure. */
trf_device_survey *trf_device_survey_new(trf_trace *trace);
void trf_device_survey_free(trf_device_survey *survey);

/* Takes the calls, launches and commands, in time order. */
void trf_survey_device_event(trf_device_survey *survey, const trf_event *event);
/* Fills in the corrections, by location, of queues that run a command before it is launched or
 * after the host has waited for it. */
void trf_fit_devices(trf_device_survey *survey, trf_correction *corrections);

#endif
