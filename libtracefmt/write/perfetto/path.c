#include "write/perfetto/path.h"

typedef struct {
    trf_canvas *canvas;
    const trf_table *steps;
    uint32_t track;
    trf_index labels;
} path;

/* A label for the function, or for the rank if there is none. */
static uint32_t label_of(path *out, const char *function, int64_t rank)
{
    trf_canvas *canvas = out->canvas;
    trf_log *log = &canvas->trace->log;
    trf_slot *slot =
        trf_index_claim(log, &out->labels, (trf_key){(uintptr_t)function, (uint64_t)rank});
    if (slot && slot->id == TRF_NONE)
        slot->id = trf_add_label(
            canvas, function ? function : trf_rank_label(canvas, (int32_t)rank), "critical path");
    return slot ? slot->id : 0;
}

static trf_item slice_over(const path *out, size_t first, size_t last, uint32_t label)
{
    int64_t start = TRF_MAX(trf_table_integer(out->steps, first, "start_s"), 0);
    int64_t end = trf_table_integer(out->steps, last, "end_s");
    return (trf_item){.kind = TRF_ITEM_BEGIN,
                      .time = start,
                      .duration = TRF_MAX(end - start, 0),
                      .track = out->track,
                      .label = label};
}

/* Returns the first step after the stay. */
static size_t draw_stay(path *out, size_t first)
{
    int64_t rank = trf_table_integer(out->steps, first, "rank");
    size_t last = first;
    while (trf_table_integer(out->steps, last + 1, "rank") == rank)
        last++;
    const trf_item begin = slice_over(out, first, last, label_of(out, NULL, rank));
    const trf_item end = trf_end_of(&begin);
    trf_draw(out->canvas, &begin);
    for (size_t step = first; step <= last; step++) {
        const trf_item call = slice_over(
            out, step, step, label_of(out, trf_table_text(out->steps, step, "function"), 0));
        trf_draw_slice(out->canvas, &call);
    }
    trf_draw(out->canvas, &end);
    return last + 1;
}

void trf_draw_critical_path(trf_canvas *canvas, const trf_table *steps)
{
    if (!trf_table_rows(steps))
        return;
    path out = {canvas, steps, trf_add_top_track(canvas, "Critical path"), {0}};
    for (size_t step = 0; step < trf_table_rows(steps) && !trf_failed(&canvas->trace->log);)
        step = draw_stay(&out, step);
    trf_index_free(&out.labels);
}
