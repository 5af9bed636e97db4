/* One job in several processes: who reads what, and how they come to one verdict and one result.
 *
 * Every member makes the same calls of trf_team_agree and trf_team_gather, also after a failure,
 * so none waits for one that has given up. */
#ifndef TRF_PIPELINE_TEAM_H
#define TRF_PIPELINE_TEAM_H

#include "base/wire.h"
#include "model/trace.h"

/* Before the inputs are opened: refuses those that only one process could read. */
bool trf_team_can_read(trf_trace *trace);
/* After: closes the strands of the other members. Unless `may_divide`, member 0 keeps all. */
void trf_keep_own_strands(trf_trace *trace, bool may_divide);

/* For what else must be the same in all members. */
void trf_add_to_fingerprint(trf_trace *trace, const void *bytes, size_t size);
/* Whether all members are ready for the same job on the same trace. If not, all have failed. */
bool trf_team_agree(trf_trace *trace);

/* Moves all notices and results towards member 0, along a tree. `carry` is called with an incoming
 * wire for each result to add to this member's, and then with an outgoing one for the sum. */
typedef void trf_carry_fn(void *context, trf_wire *wire);
void trf_team_gather(trf_trace *trace, trf_carry_fn *carry, void *context);

#endif
