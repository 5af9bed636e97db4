/* What the user typed to select, and what that means in a given trace. */
#ifndef TRF_TRANSFORM_CRITERIA_H
#define TRF_TRANSFORM_CRITERIA_H

#include "transform/selection.h"

typedef struct {
    trf_criterion what;
    const char *text;
} trf_choice;

typedef TRF_VECTOR(trf_choice) trf_choices;

/* What all the time ranges have in common, from the first event. False if one is malformed, or if
 * they have nothing in common; `culprit` is then its text. */
bool trf_window_of(const trf_choices *choices, trf_range *window, const char **culprit);

/* Fills in all but the window. A choice that fits nothing fails, and shows what the trace has. */
bool trf_resolve_choices(trf_selection *selection, const trf_choices *choices);

#endif
