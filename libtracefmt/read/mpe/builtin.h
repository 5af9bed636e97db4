/* The states and events that MPE numbers by itself. Their definitions come last in a file, so a cut
 * file has none, and neither has the unmerged file of any rank but 0. */
#ifndef TRF_READ_MPE_BUILTIN_H
#define TRF_READ_MPE_BUILTIN_H

#include "base/text.h"

/* NULL if MPE has no such state or event. */
const char *trf_mpe_builtin_state(int32_t number);
const char *trf_mpe_builtin_solo(int32_t event);

/* Whether the state or event is MPE's own work, and not the program's. */
bool trf_mpe_is_own(const char *name);

#endif
