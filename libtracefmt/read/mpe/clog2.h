/* The reader of CLOG2: one merged file, or the unmerged files of some ranks. */
#ifndef TRF_READ_MPE_CLOG2_H
#define TRF_READ_MPE_CLOG2_H

#include "read/mpe/clog2_groups.h"
#include "read/mpe/clog2_scan.h"
#include "read/mpe/meanings.h"

typedef struct {
    clog2_layout layout;
    clog2_survey survey;
    uint32_t number;
} clog2_file;

typedef struct {
    trf_trace *trace;
    clog2_file *files;
    size_t file_count;
    clog2_groups groups;
    trf_mpe_meanings meanings;
} clog2_run;

/* The world rank that wrote the record, or TRF_UNKNOWN. Also gives the group that it names. */
static inline int32_t clog2_writer(const clog2_run *run, const clog2_file *file,
                                   const uint8_t *record, uint32_t *group)
{
    bool big = file->layout.is_big_endian;
    *group = trf_clog2_group(&run->groups, file->number,
                             clog2_integer(record + CLOG2_COMMUNICATOR_AT, big));
    return trf_clog2_world_rank(&run->groups, *group, clog2_integer(record + CLOG2_RANK_AT, big));
}

/* The events before the file's fault, in the file's order. NULL when out of memory. */
trf_strand *trf_clog2_events(const clog2_run *run, const clog2_file *file, uint32_t kinds);

#endif
