/* Sets the clock of each device queue by that of its host. */
#ifndef TRF_TRANSFORM_CLOCK_DEVICES_H
#define TRF_TRANSFORM_CLOCK_DEVICES_H

#include "order/run.h"
#include "transform/clock/fit.h"

/* Fills in the corrections, by location, of queues that run a command before it is launched or
 * after the host has waited for it. False if there are none. */
bool trf_fit_devices(trf_trace *trace, trf_run *events, trf_correction *corrections);

#endif
