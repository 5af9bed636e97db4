/* From the paths that the user gave to the readers that open them. */
#ifndef TRF_READ_DETECT_H
#define TRF_READ_DETECT_H

#include "model/trace.h"

bool trf_open_inputs(trf_trace *trace);

/* The title of the format if a tracer gives its files such names, else NULL. */
const char *trf_tracer_of_name(const char *path);

#endif
