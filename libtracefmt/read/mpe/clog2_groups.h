/* The communicators of a CLOG2 run. Each file numbers them in its own way; a uuid ties the numbers
 * together, and each member logs its own rank. */
#ifndef TRF_READ_MPE_CLOG2_GROUPS_H
#define TRF_READ_MPE_CLOG2_GROUPS_H

#include "model/definitions.h"
#include "read/mpe/clog2_layout.h"

enum { CLOG2_WORLD = 0 }; /* as a file's id, and as a group */

/* A communicator, or one side's view of an inter-communicator. */
typedef struct {
    uint64_t identity;
    uint32_t communicator;  /* in the trace */
    uint32_t local, remote; /* groups, if it is such a view; else TRF_NONE */
    uint32_t first_member, size;
    bool is_self;
} clog2_group;

typedef struct {
    uint32_t group;
    int32_t rank, world_rank;
} clog2_member;

/* Starts zeroed. */
typedef struct {
    trf_definitions *defs;
    int32_t ranks;
    TRF_VECTOR(clog2_group) groups;
    TRF_VECTOR(clog2_member) members;
    trf_index by_uuid;
    trf_index by_file_id;
    trf_index world_ranks; /* by group and rank */
    trf_index bridges;     /* the trace's communicator, by the groups on its two sides */
    trf_index newest_view; /* by world rank */
    trf_index nodes;       /* string ids, by world rank */
} clog2_groups;

bool trf_clog2_groups_init(clog2_groups *all, trf_definitions *defs, int32_t ranks);
void trf_clog2_groups_free(clog2_groups *all);

/* Takes the communicator records of each file in their order. False if this one is impossible. */
bool trf_clog2_learn_group(clog2_groups *all, uint32_t file, const uint8_t *record, bool big);
/* After the last of them. */
void trf_clog2_define_communicators(clog2_groups *all);

/* These give TRF_NONE, TRF_UNKNOWN or NULL for what no file tells, and take TRF_NONE for a group.
 */
uint32_t trf_clog2_group(const clog2_groups *all, uint32_t file, int32_t id);
int32_t trf_clog2_world_rank(const clog2_groups *all, uint32_t group, int32_t rank);
/* The communicator on which a member of one group talks to a member of the other, or the same. */
uint32_t trf_clog2_communicator(const clog2_groups *all, uint32_t own, uint32_t other);
const char *trf_clog2_node(const clog2_groups *all, int32_t world_rank);

#endif
