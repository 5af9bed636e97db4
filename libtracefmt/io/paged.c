#include "io/paged.h"

#include <string.h>

enum { BUDGET = 16 << 20, WIDE_BUDGET = 64 << 20, MAX_PAGE = 32 << 10, MIN_PAGE = 256 };
enum { MAX_ITEMS = INT32_MAX };
#define IS_OPEN UINT64_MAX /* in place of the time of last use */

static trf_page_frame *new_frame(const trf_pager *pager)
{
    return trf_allocate(pager->log, 1, sizeof(trf_page_frame) + pager->page_bytes);
}

bool trf_pager_init(trf_pager *pager, trf_files *files, size_t arrays)
{
    size_t working_set = arrays + arrays / 2 + 2 * (size_t)TRF_SAFE_PAGES;
    size_t page_bytes = MAX_PAGE;
    while (page_bytes > MIN_PAGE && working_set * page_bytes > WIDE_BUDGET)
        page_bytes /= 2;
    *pager = (trf_pager){.log = files->log,
                         .blob = trf_blob_of_spill(files, "the records of the analysis"),
                         .page_bytes = page_bytes,
                         .max_frames = TRF_MAX(working_set, BUDGET / page_bytes)};
    pager->spare = new_frame(pager);
    return pager->blob && pager->spare;
}

void trf_pager_free(trf_pager *pager)
{
    for (size_t i = 0; i < pager->frames.count; i++)
        free(pager->frames.items[i]);
    free(pager->frames.items);
    free(pager->spare);
    trf_blob_free(pager->blob);
}

trf_paged trf_paged_new(trf_pager *pager, size_t item_bytes)
{
    trf_paged array = {.open = TRF_NONE,
                       .open_written = TRF_NONE,
                       .pager = pager,
                       .item_bytes = (uint32_t)item_bytes};
    while (item_bytes << (array.shift + 1) <= pager->page_bytes)
        array.shift++;
    array.mask = (1U << array.shift) - 1;
    return array;
}

void trf_paged_free(trf_paged *array)
{
    for (uint32_t page = 0; page < array->pages.count; page++)
        trf_paged_drop(array, page);
    free(array->pages.items);
}

/* The least recently used of the next few that are not open, which is thus none of the last
 * TRF_SAFE_PAGES. */
static trf_page_frame *evict(trf_pager *pager)
{
    trf_page_frame *victim = NULL;
    for (int seen = 0; seen <= TRF_SAFE_PAGES;) {
        trf_page_frame *frame = pager->frames.items[pager->hand];
        pager->hand = pager->hand + 1 < pager->frames.count ? pager->hand + 1 : 0;
        if (frame->used_at == IS_OPEN)
            continue;
        if (!seen++ || frame->used_at < victim->used_at)
            victim = frame;
    }
    trf_page *page = &victim->owner->pages.items[victim->page];
    page->frame = NULL;
    if (victim->dirty && trf_blob_append(pager->blob, victim->bytes, pager->page_bytes))
        page->stored = (uint32_t)(pager->blob->size / pager->page_bytes);
    return victim;
}

static trf_page_frame *take_frame(trf_pager *pager)
{
    trf_page_frame *frame = pager->first_free;
    if (frame) {
        pager->first_free = frame->next_free;
        return frame;
    }
    if (pager->frames.count == pager->max_frames)
        return evict(pager);
    frame = new_frame(pager);
    if (frame && TRF_PUSH(pager->log, pager->frames, frame))
        return frame;
    free(frame);
    return NULL;
}

static bool reach(trf_paged *array, uint32_t page)
{
    trf_log *log = array->pager->log;
    if (page >= (uint32_t)MAX_ITEMS >> array->shift)
        return trf_fail(log, "the analysis needs more than the limit of %d records of one timeline",
                        MAX_ITEMS);
    while (array->pages.count <= page)
        if (!TRF_PUSH(log, array->pages, (trf_page){0}))
            return false;
    return true;
}

static trf_page_frame *load(trf_paged *array, uint32_t page)
{
    trf_pager *pager = array->pager;
    trf_page_frame *frame =
        !trf_failed(pager->log) && reach(array, page) ? take_frame(pager) : NULL;
    if (!frame) {
        memset(pager->spare->bytes, 0, pager->page_bytes);
        return pager->spare;
    }
    *frame = (trf_page_frame){.owner = array, .page = page};
    array->pages.items[page].frame = frame;
    uint64_t stored = array->pages.items[page].stored;
    pager->reloads += stored != 0;
    if (!stored || !trf_blob_read(pager->blob, frame->bytes, pager->page_bytes,
                                  (stored - 1) * pager->page_bytes))
        memset(frame->bytes, 0, pager->page_bytes);
    return frame;
}

static trf_page_frame *frame_of(const trf_paged *array, uint32_t page)
{
    return page < array->pages.count ? array->pages.items[page].frame : NULL;
}

void trf_paged_open(trf_paged *array, uint32_t page, bool writes)
{
    trf_page_frame *frame = frame_of(array, array->open);
    if (frame)
        frame->used_at = ++array->pager->clock;
    frame = frame_of(array, page);
    frame = frame ? frame : load(array, page);
    frame->used_at = IS_OPEN;
    frame->dirty |= writes;
    array->open_bytes = frame->bytes;
    array->open = page;
    array->open_written = frame->dirty ? page : TRF_NONE;
}

void trf_paged_drop(trf_paged *array, uint32_t page)
{
    trf_page_frame *frame = frame_of(array, page);
    if (!frame)
        return;
    if (page == array->open)
        array->open = array->open_written = TRF_NONE;
    array->pages.items[page] = (trf_page){0};
    frame->owner = NULL;
    frame->next_free = array->pager->first_free;
    array->pager->first_free = frame;
}
