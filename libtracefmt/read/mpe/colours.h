/* The colour names of X11, in which MPE's programs describe their states. */
#ifndef TRF_READ_MPE_COLOURS_H
#define TRF_READ_MPE_COLOURS_H

#include "base/text.h"

/* As in trf_function: 0 if it is no colour. Case, blanks and a ":pattern" after it are ignored. */
uint32_t trf_x11_colour(trf_span text);

#endif
