/* Who depends on whom in a collective operation. For collectives.c. */
#ifndef TRF_REPLAY_COLLECTIVE_FLOW_H
#define TRF_REPLAY_COLLECTIVE_FLOW_H

#include "replay/collectives.h"

/* Whether the program calls a function that makes a communicator. */
bool trf_creates_communicators(const trf_definitions *defs);
/* Whether the tracer runs a barrier of its own at the start of collectives. */
bool trf_adds_barriers(const trf_definitions *defs);

/* Sets the root and flow of a whole instance, and its members' parts in it. */
void trf_assign_flow(const trf_collectives *collectives, trf_instance *instance,
                     trf_member *members);

#endif
