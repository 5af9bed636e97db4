/* Bytes to be read back later: in memory while they are few, else in the temporary file. */
#ifndef TRF_IO_PILE_H
#define TRF_IO_PILE_H

#include "io/blob.h"

/* Starts zeroed. */
typedef struct {
    trf_blob *older;
    trf_bytes newer;
} trf_pile;

bool trf_pile_append(trf_files *files, trf_pile *pile, const void *data, size_t size);
uint64_t trf_pile_size(const trf_pile *pile);
/* The bytes must be there. */
void trf_pile_read(const trf_pile *pile, void *data, size_t size, uint64_t offset);
/* Leaves it empty. */
void trf_pile_free(trf_pile *pile);

#endif
