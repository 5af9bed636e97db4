/* What GPU profilers call the things that a device does. */
#ifndef TRF_READ_LANES_DEVICE_NAMES_H
#define TRF_READ_LANES_DEVICE_NAMES_H

#include "base/text.h"
#include "tracefmt.h"

/* For a command that is known not to be a kernel: the direction that its name gives, or
 * TRF_ROLE_DEVICE_OTHER. */
trf_role trf_role_of_command(trf_span name);

/* The group of a function in a log that has no groups of its own. */
const char *trf_group_of_role(trf_role role);

#endif
