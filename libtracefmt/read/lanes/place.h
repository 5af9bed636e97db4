/* The last step of trf_lanes_finish: from sorted intervals to calls that nest. */
#ifndef TRF_READ_LANES_PLACE_H
#define TRF_READ_LANES_PLACE_H

#include "read/lanes/lanes.h"

/* Empties `timed`, where an interval is an enter with a duration, and with its place in the file as
 * `link`. */
bool trf_place_intervals(trf_lanes *lanes, int64_t origin);

#endif
