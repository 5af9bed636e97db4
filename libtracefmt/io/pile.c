#include "io/pile.h"

#include <string.h>

enum { MEMORY_BYTES = 1 << 20 };

bool trf_pile_append(trf_files *files, trf_pile *pile, const void *data, size_t size)
{
    if (pile->newer.count + size <= MEMORY_BYTES)
        return trf_append(files->log, &pile->newer, data, size);
    if (!pile->older)
        pile->older = trf_blob_of_spill(files, "a temporary file");
    size_t held = pile->newer.count;
    pile->newer.count = 0;
    return pile->older && trf_blob_append(pile->older, pile->newer.items, held) &&
           trf_blob_append(pile->older, data, size);
}

uint64_t trf_pile_size(const trf_pile *pile)
{
    return (pile->older ? pile->older->size : 0) + pile->newer.count;
}

void trf_pile_read(const trf_pile *pile, void *data, size_t size, uint64_t offset)
{
    uint64_t spilled = pile->older ? pile->older->size : 0;
    size_t from_file = offset < spilled ? (size_t)TRF_MIN(size, spilled - offset) : 0;
    if (from_file && trf_blob_read(pile->older, data, from_file, offset) < from_file)
        memset(data, 0, from_file);
    if (size > from_file)
        memcpy((uint8_t *)data + from_file, pile->newer.items + (offset + from_file - spilled),
               size - from_file);
}

void trf_pile_free(trf_pile *pile)
{
    trf_blob_free(pile->older);
    free(pile->newer.items);
    *pile = (trf_pile){0};
}
