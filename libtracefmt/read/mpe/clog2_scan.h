/* The first pass over a CLOG2 file, whose definitions may be anywhere. */
#ifndef TRF_READ_MPE_CLOG2_SCAN_H
#define TRF_READ_MPE_CLOG2_SCAN_H

#include "read/mpe/clog2_layout.h"

typedef struct {
    /* Copies of the definitions, and of the first events of each writer and with each id. */
    trf_bytes notable;
    clog2_fault fault;
    bool is_unordered;
} clog2_survey;

/* The result does not depend on the number of threads. Free its `notable.items`. */
clog2_survey trf_clog2_scan(const clog2_layout *layout, unsigned threads);

typedef struct {
    const uint8_t *record;
    uint64_t offset; /* in the file */
    int32_t type;
    size_t next;
} clog2_notable;

/* Start with a zeroed `notable`. They come in the file's order, and some more than once. */
bool trf_clog2_next_notable(const clog2_layout *layout, const clog2_survey *survey,
                            clog2_notable *notable);

/* Many programs pass a C string for info. Empty if the record's info does not look like one. */
trf_span trf_clog2_info_text(const uint8_t *record);

#endif
