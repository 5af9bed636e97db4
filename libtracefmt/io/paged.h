/* Arrays of any length, read and written at any index, in bounded memory.
 *
 * The arrays of one pager share its frames; pages that do not fit go to the temporary file. For one
 * thread at a time. */
#ifndef TRF_IO_PAGED_H
#define TRF_IO_PAGED_H

#include "io/blob.h"

/* A pointer to an item is good until this many other pages have been used. */
enum { TRF_SAFE_PAGES = 15 };

typedef struct trf_page_frame {
    struct trf_paged *owner; /* NULL if it is free */
    struct trf_page_frame *next_free;
    uint64_t used_at;
    uint32_t page;
    bool dirty;
    _Alignas(8) uint8_t bytes[];
} trf_page_frame;

typedef struct {
    trf_page_frame *frame;
    uint32_t stored; /* 1 + its place in the blob; 0 if it was never written */
    uint32_t holds;
} trf_page;

typedef struct {
    trf_log *log;
    trf_blob *blob;
    size_t page_bytes, max_frames, hand;
    TRF_VECTOR(trf_page_frame *) frames;
    trf_page_frame *first_free;
    trf_page_frame *spare; /* stands in for any page once the job has failed */
    uint64_t clock;
    uint64_t reloads; /* of pages from the file */
} trf_pager;

typedef struct trf_paged {
    /* The page used last, which stays in memory. `open_written` is the same or TRF_NONE. */
    uint8_t *open_bytes;
    uint32_t open, open_written;
    uint32_t count;      /* of items appended */
    uint32_t item_bytes; /* a page holds 1 << shift of them */
    uint32_t shift, mask;
    TRF_VECTOR(trf_page) pages;
    trf_pager *pager;
} trf_paged;

/* `arrays` is how many will be in use at once, give or take a few. */
bool trf_pager_init(trf_pager *pager, trf_files *files, size_t arrays);
void trf_pager_free(trf_pager *pager);

/* Items start zeroed. The array must not move once it is used. Free it before its pager. */
trf_paged trf_paged_new(trf_pager *pager, size_t item_bytes);
void trf_paged_free(trf_paged *array);

void trf_paged_open(trf_paged *array, uint32_t page, bool writes);
/* Forgets a page for good. */
void trf_paged_drop(trf_paged *array, uint32_t page);

static inline void *trf_paged_access(trf_paged *array, uint32_t index, bool writes)
{
    uint32_t page = index >> array->shift;
    if (__builtin_expect(page != (writes ? array->open_written : array->open), 0))
        trf_paged_open(array, page, writes);
    return array->open_bytes + (size_t)(index & array->mask) * array->item_bytes;
}

/* None of these returns NULL. */
static inline const void *trf_paged_read(trf_paged *array, uint32_t index)
{
    return trf_paged_access(array, index, false);
}

static inline void *trf_paged_write(trf_paged *array, uint32_t index)
{
    return trf_paged_access(array, index, true);
}

static inline void *trf_paged_append(trf_paged *array)
{
    return trf_paged_write(array, array->count++);
}

/* How many items from `index` up to `end` lie side by side in memory. */
static inline uint32_t trf_paged_run(const trf_paged *array, uint32_t index, uint32_t end)
{
    return TRF_MIN(end - index, array->mask + 1 - (index & array->mask));
}

/* Optional counting of references. A full page is forgotten when its last hold is released, so an
 * array that is consumed as it grows never reaches the file. */
static inline void trf_paged_hold(trf_paged *array, uint32_t index)
{
    if (index >> array->shift < array->pages.count)
        array->pages.items[index >> array->shift].holds++;
}

static inline void trf_paged_release(trf_paged *array, uint32_t index)
{
    uint32_t page = index >> array->shift;
    if (page < array->pages.count && !--array->pages.items[page].holds &&
        page < array->count >> array->shift)
        trf_paged_drop(array, page);
}

#endif
