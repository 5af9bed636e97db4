/* What the events of a trace refer to. Readers fill it while they open; then it never changes. */
#ifndef TRF_MODEL_DEFINITIONS_H
#define TRF_MODEL_DEFINITIONS_H

#include "base/index.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

/* The limits of tracefmt(7). */
enum {
    TRF_MAX_RANKS = 1000000,
    TRF_MAX_DEFINITIONS = 4000000, /* of each sort */
    TRF_MAX_NAME_BYTES = 16384     /* longer names are cut */
};

typedef struct {
    trf_log *log;
    trf_arena arena;
    TRF_VECTOR(const char *) strings;
    TRF_VECTOR(trf_location) locations;
    TRF_VECTOR(trf_function) functions;
    TRF_VECTOR(trf_counter) counters;
    TRF_VECTOR(trf_communicator) communicators;
    TRF_VECTOR(trf_metadata) metadata;
    /* For each rank up to the highest: its first host thread, else any location, else TRF_NONE. */
    TRF_VECTOR(uint32_t) ranks;
    TRF_VECTOR(const char *) location_files;
    trf_index string_ids, location_ids, function_ids, counter_ids, communicator_ids;
} trf_definitions;

void trf_definitions_free(trf_definitions *defs);

/* The trace's one printable copy of these bytes: equal texts have equal addresses. Every string in
 * a definition comes from here. Never NULL. */
const char *trf_intern(trf_definitions *defs, trf_span text);
const char *trf_intern_text(trf_definitions *defs, const char *text); /* NULL gives NULL */
const char *trf_intern_demangled(trf_definitions *defs, const char *name);
/* Where an interned string is in `strings`. */
uint32_t trf_string_id(const char *interned);

/* Each copies what it needs and returns the id, or TRF_NONE when the job has failed. */

/* It is an error for two inputs to hold the same timeline. `file` is borrowed, for that message. */
uint32_t trf_define_location(trf_definitions *defs, trf_location location, const char *file);
/* Functions of one name, group and role are one. C++ names are demangled, and a name that starts
 * with MPI_ gets the group and role of MPI. */
uint32_t trf_define_function(trf_definitions *defs, trf_function function);
uint32_t trf_define_counter(trf_definitions *defs, trf_counter counter);
uint32_t trf_define_communicator(trf_definitions *defs, trf_communicator communicator);
bool trf_define_metadata(trf_definitions *defs, int32_t rank, trf_span key, trf_span value);

/* Removes the other locations, and the metadata of ranks that have none left. Returns the new id of
 * each location or TRF_NONE, which the caller frees; or NULL. No reader may be open. */
uint32_t *trf_keep_locations(trf_definitions *defs, const bool *keeps);

uint32_t trf_find_location(const trf_definitions *defs, int32_t rank, uint32_t thread);

static inline int32_t trf_rank_of(const trf_definitions *defs, uint32_t location)
{
    return defs->locations.items[location].rank;
}

/* TRF_NONE if the trace does not hold that rank. */
static inline uint32_t trf_main_location(const trf_definitions *defs, int32_t rank)
{
    return (uint32_t)rank < defs->ranks.count ? defs->ranks.items[rank] : TRF_NONE;
}

/* NULL if unknown. */
const char *trf_node_of_rank(const trf_definitions *defs, int32_t rank);
bool trf_has_devices(const trf_definitions *defs);
/* By rank, then thread, which is how users see them. For qsort. */
int trf_compare_locations(const void *left, const void *right);
/* Location ids in that order. The caller frees it. */
uint32_t *trf_locations_in_order(const trf_definitions *defs);

#endif
