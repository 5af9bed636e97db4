/* An open OTF2 archive: its definitions as recorded, and what they became in the model. */
#ifndef TRF_READ_OTF2_ARCHIVE_H
#define TRF_READ_OTF2_ARCHIVE_H

#include <limits.h>

#include "model/trace.h"
#include "read/otf2/library.h"

typedef struct {
    uint64_t id;
    const char *text;
} otf2_string;

typedef struct {
    uint64_t id;
    uint32_t name, class_name, parent;
} otf2_node;

/* A location group. */
typedef struct {
    uint64_t id;
    uint32_t node, creator;
    int32_t rank;
    uint32_t threads;
} otf2_process;

typedef enum { OTF2_PART_WHOLE, OTF2_PART_CUT, OTF2_PART_UNREADABLE } otf2_part_state;

/* One file of an archive. */
typedef struct {
    otf2_part_state state;
    int error; /* errno, if it is unreadable */
    uint64_t size, device, inode;
    uint64_t records; /* of an event file: in the chunks that are whole */
} otf2_part;

typedef struct {
    uint64_t id;
    uint32_t name, process;
    uint64_t claimed_records;
    trf_location model;
    uint32_t location; /* in the model; TRF_NONE if it is left out */
    OTF2_Reader *reader;
    otf2_part events, definitions;
    bool has_bad_definitions;
    bool has_first_time;
    int64_t first_time;
} otf2_location;

typedef struct {
    uint64_t id;
    uint32_t function;
    bool is_mark;
    atomic_bool runs_on_device;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    uint32_t name, description, file, line, group_name;
} otf2_region;

typedef struct {
    uint64_t id;
    uint32_t name;
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    OTF2_GroupFlag flags;
    uint32_t size;
    const uint64_t *members;
} otf2_group;

typedef struct {
    uint64_t id;
    uint32_t name, groups[2]; /* the second is undefined unless it is an inter-communicator */
    uint32_t communicator;    /* in the model; TRF_NONE unless it is MPI's */
    /* For each group: the world ranks of the peers in events. Empty for a rank on its own. */
    struct otf2_peers {
        const int32_t *ranks;
        uint32_t count;
    } peers[2];
} otf2_comm;

typedef struct {
    uint64_t id;
    uint32_t comm;
} otf2_window;

typedef struct {
    uint64_t id;
    uint32_t name, unit, counter;
    bool is_real, accumulates;
    double scale;
} otf2_member;

/* A class, or an instance of one. */
typedef struct {
    uint64_t id;
    uint32_t instance_of, size;
    const uint32_t *members;
} otf2_metric;

typedef struct {
    uint64_t id;
    uint32_t region, parent;
} otf2_context;

typedef struct {
    uint32_t process; /* undefined: of the whole run */
    uint32_t key, value;
} otf2_property;

/* Things that events show and users should hear of once. */
typedef enum {
    OTF2_SAW_FLUSH = 1,
    OTF2_SAW_PAUSE = 2,
    OTF2_SAW_SAMPLES = 4,
    OTF2_SAW_ONE_SIDED = 8
} otf2_sighting;

typedef struct {
    trf_trace *trace;
    trf_log *log;
    const char *anchor;
    const char *stem; /* the anchor without ".otf2" */
    const char *creator;
    bool is_ours;
    OTF2_Reader *reader; /* of the anchor and the global definitions */
    TRF_VECTOR(OTF2_Reader *) location_readers;
    uint64_t chunk_bytes, definition_bytes;
    trf_arena arena;

    uint64_t ticks_per_second;
    uint64_t whole_ns, fraction_ns; /* of a tick; the fraction is in units of 2^-64 */
    uint64_t max_ticks;
    int64_t origin; /* the time of tick 0 */

    trf_index sparse_ids;
    TRF_VECTOR(otf2_string) strings;
    TRF_VECTOR(otf2_node) nodes;
    TRF_VECTOR(otf2_process) processes;
    TRF_VECTOR(otf2_location) locations;
    TRF_VECTOR(otf2_region) regions;
    TRF_VECTOR(otf2_group) groups;
    TRF_VECTOR(otf2_group) location_lists; /* COMM_LOCATIONS groups; their id is the paradigm */
    TRF_VECTOR(otf2_comm) comms;
    TRF_VECTOR(otf2_window) windows;
    TRF_VECTOR(otf2_member) members;
    TRF_VECTOR(otf2_metric) metrics;
    TRF_VECTOR(otf2_context) contexts;
    TRF_VECTOR(otf2_property) properties;

    struct otf2_peers world;
    uint32_t flush_function, pause_mark;
    uint32_t copy_functions[TRF_ROLE_COUNT];
    atomic_uint sightings;
} otf2_archive;

/* Ids are usually positions, so only the others are in the hash table. */
static inline void *trf_otf2_find(const otf2_archive *archive, const void *sort, void *items,
                                  size_t count, size_t size, uint64_t id)
{
    if (items && id < count && *(const uint64_t *)((char *)items + id * size) == id)
        return (char *)items + id * size;
    size_t at = trf_index_find(&archive->sparse_ids, (trf_key){(uintptr_t)sort, id});
    return at < count ? (char *)items + at * size : NULL;
}

/* The definition of that sort, such as `regions`, with that id; or NULL. */
#define OTF2_FIND(archive, sort, id)                                             \
    ((__typeof__((archive)->sort.items))trf_otf2_find(                           \
        archive, &(archive)->sort, (archive)->sort.items, (archive)->sort.count, \
        sizeof *(archive)->sort.items, id))

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name to declare
#define OTF2_EACH(item, vector)                              \
    for (__typeof__(&*(vector).items) item = (vector).items; \
         item && item < (vector).items + (vector).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* NULL if undefined or empty. */
static inline const char *trf_otf2_text(const otf2_archive *archive, uint32_t id)
{
    const otf2_string *string = OTF2_FIND(archive, strings, id);
    return string && *string->text ? string->text : NULL;
}

/* collect.c */
bool trf_otf2_collect_definitions(otf2_archive *archive);
void trf_otf2_free_definitions(otf2_archive *archive);

/* ranks.c: the first gives each location its rank, thread and node. */
bool trf_otf2_place_locations(otf2_archive *archive);
bool trf_otf2_define_communicators(otf2_archive *archive);
/* The location that is `rank` in a communicator of any paradigm, or NULL. */
const otf2_location *trf_otf2_location_in(const otf2_archive *archive, const otf2_comm *comm,
                                          uint32_t rank);

/* names.c: until the second, the function of a region is its position. */
void trf_otf2_number_regions(otf2_archive *archive);
bool trf_otf2_define_functions(otf2_archive *archive);
bool trf_otf2_define_counters(otf2_archive *archive);
bool trf_otf2_define_metadata(otf2_archive *archive);

/* parts.c */
typedef struct {
    char text[PATH_MAX];
} otf2_path;

otf2_path trf_otf2_path(const otf2_archive *archive, const otf2_location *location,
                        const char *extension);
/* `chunk_bytes` is 0 for a file of definitions. */
otf2_part trf_otf2_inspect(const char *path, uint64_t chunk_bytes);
/* In words, for a part that could not be used. */
const char *trf_otf2_fault_of(const otf2_part *part);

/* survey.c: checks each location's files, finds the first event, and defines the locations. */
bool trf_otf2_survey(otf2_archive *archive);

/* strand.c. A trial strand says nothing of the faults that end it. */
trf_strand *trf_otf2_strand(otf2_archive *archive, const otf2_location *location, uint32_t kinds,
                            bool is_trial);

#endif
