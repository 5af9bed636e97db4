/* Events as bytes, for .trs streams and temporary files. trs(5) gives the layout. */
#ifndef TRF_MODEL_PACKING_H
#define TRF_MODEL_PACKING_H

#include "tracefmt.h"

enum { TRF_MAX_PACKED = 1 + sizeof(trf_event) };

/* `clock` is the time of the event before, and is updated. */

/* Needs TRF_MAX_PACKED bytes an event. Returns the end of what it wrote. */
uint8_t *trf_pack(uint8_t *out, const trf_event *events, size_t count, int64_t *clock);

/* Unpacks the events that start before `stop`, at most `capacity`, and moves `at` past them. It may
 * look at TRF_MAX_PACKED bytes past `stop`. Any bytes give events: it checks nothing. */
size_t trf_unpack(const uint8_t **at, const uint8_t *stop, trf_event *events, size_t capacity,
                  int64_t *clock);

#endif
