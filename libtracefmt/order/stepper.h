/* Reads a strand one event at a time. */
#ifndef TRF_ORDER_STEPPER_H
#define TRF_ORDER_STEPPER_H

#include "model/trace.h"

/* Start with only `strand` set, which may be NULL. It is closed at its end, and is then NULL. */
typedef struct {
    trf_strand *strand;
    size_t at, count;
    trf_event batch[TRF_BATCH / 4];
} trf_stepper;

/* The next event, which stays the next. NULL at the end. */
static inline trf_event *trf_peek(trf_stepper *stepper)
{
    if (stepper->at == stepper->count && stepper->strand) {
        stepper->at = 0;
        stepper->count =
            stepper->strand->read(stepper->strand, stepper->batch, TRF_COUNT_OF(stepper->batch));
        if (!stepper->count) {
            trf_close_strand(stepper->strand);
            stepper->strand = NULL;
        }
    }
    return stepper->at < stepper->count ? &stepper->batch[stepper->at] : NULL;
}

/* Takes the next event, which is good until the next call. NULL at the end. */
static inline trf_event *trf_step(trf_stepper *stepper)
{
    return trf_peek(stepper) ? &stepper->batch[stepper->at++] : NULL;
}

#endif
