/* From events to the drawables of a SLOG-2 file. */
#include "pipeline/pipeline.h"
#include "replay/matcher.h"
#include "replay/stacks.h"
#include "write/slog2/legend.h"
#include "write/slog2/rows.h"
#include "write/slog2/tree.h"

enum { HEADER_BYTES = 108 };
/* Each stub has a preview for each line and a weight for each function, so leaves grow with both to
 * keep stubs the lesser part. */
enum { MIN_LEAF_BYTES = 64 << 10, MAX_LEAF_BYTES = 8 << 20 };
enum { LEAF_BYTES_A_LINE = 1 << 10, LEAF_BYTES_A_FUNCTION = 128 };
/* And a preview for each pair that communicates, which all-to-all traffic would square. */
enum { MAX_PAIRS = TRF_SLOG2_MAX_ROWS * TRF_SLOG2_MAX_ROWS };

typedef struct {
    trf_trace *trace;
    int64_t origin;
    trf_stacks stacks;
    trf_matcher matcher;
    trf_index pairs; /* of lines with arrows, if there could be too many */
    uint64_t grouped_arrows;
    trf_info *next_info;              /* by location; NULL until the trace shows any */
    TRF_VECTOR(trf_info) entry_infos; /* of open calls; a frame's cookie counts from 1 */
    TRF_VECTOR(uint32_t) free_cookies;
    trf_slog2_tree tree;
} converter;

static void gather_info(converter *job, const trf_event *event)
{
    if (!job->next_info)
        job->next_info = TRF_NEW(&job->trace->log, trf_info, job->trace->defs.locations.count);
    if (job->next_info)
        trf_info_gather(&job->next_info[event->location], event);
}

static inline bool has_info(const converter *job, uint32_t location)
{
    return job->next_info && job->next_info[location].size;
}

/* Bytes that do not fit their format would end the viewer. */
static trf_info take_info(converter *job, uint32_t location, uint32_t function)
{
    trf_info info = {.size = 0};
    if (has_info(job, location)) {
        info = job->next_info[location];
        info.size =
            (uint8_t)trf_info_length(job->trace->defs.functions.items[function].info_format, &info);
        job->next_info[location].size = 0;
    }
    return info;
}

static uint32_t keep_entry_info(converter *job, const trf_event *event)
{
    trf_info info = take_info(job, event->location, event->ref);
    if (!job->free_cookies.count)
        return TRF_PUSH(&job->trace->log, job->entry_infos, info) ? (uint32_t)job->entry_infos.count
                                                                  : 0;
    uint32_t cookie = job->free_cookies.items[--job->free_cookies.count];
    job->entry_infos.items[cookie - 1] = info;
    return cookie;
}

static void draw_with_info(converter *job, trf_slog2_drawable drawable, uint32_t cookie)
{
    trf_info info = take_info(job, drawable.from, drawable.category / TRF_SLOG2_SORTS);
    if (cookie && TRF_PUSH(&job->trace->log, job->free_cookies, cookie) && !info.size)
        info = job->entry_infos.items[cookie - 1];
    trf_slog2_draw(&job->tree, &drawable, info.bytes, info.size);
}

static inline __attribute__((always_inline)) void draw_call(converter *job, const trf_call *call)
{
    const trf_slog2_drawable state = {TRF_SLOG2_STATE,
                                      trf_slog2_category(TRF_SLOG2_CALL, call->frame.function),
                                      call->location,
                                      call->location,
                                      call->frame.start - job->origin,
                                      call->end - job->origin,
                                      call->frame.exclusive};
    if (call->frame.cookie || has_info(job, call->location))
        draw_with_info(job, state, call->frame.cookie);
    else
        trf_slog2_draw(&job->tree, &state, NULL, 0);
}

static inline trf_slog2_drawable instant(const converter *job, uint32_t sort,
                                         const trf_event *event)
{
    int64_t time = event->time - job->origin;
    return (trf_slog2_drawable){TRF_SLOG2_EVENT,
                                trf_slog2_category(sort, event->ref),
                                event->location,
                                event->location,
                                time,
                                time,
                                0};
}

static inline void draw_counter(converter *job, const trf_event *event)
{
    uint8_t value[8];
    const trf_slog2_drawable reading = instant(job, TRF_SLOG2_COUNTER, event);
    trf_store_be64(value, (uint64_t)event->value);
    trf_slog2_draw(&job->tree, &reading, value, sizeof value);
}

static bool has_room_for_pair(converter *job, const trf_arrow *arrow)
{
    trf_key pair = {arrow->from, arrow->to};
    if (job->trace->defs.locations.count <= TRF_SLOG2_MAX_ROWS ||
        trf_index_find(&job->pairs, pair) != TRF_NONE)
        return true;
    return job->pairs.count < MAX_PAIRS && trf_index_put(&job->trace->log, &job->pairs, pair, 0);
}

static void draw_pair(converter *job, const trf_pair *pair)
{
    const trf_definitions *defs = &job->trace->defs;
    trf_arrow arrow;
    uint8_t info[20];
    if (!trf_is_whole(pair) || !trf_arrow_of(pair, &arrow))
        return;
    trf_slog2_drawable drawable = {TRF_SLOG2_ARROW,
                                   trf_slog2_category(TRF_SLOG2_TRANSFER, TRF_SLOG2_MESSAGE),
                                   arrow.from,
                                   arrow.to,
                                   arrow.from_time - job->origin,
                                   arrow.to_time - job->origin,
                                   0};
    uint8_t *end =
        trf_store_be64(trf_store_be32(info, (uint32_t)pair->from.event.tag), (uint64_t)arrow.bytes);
    if (!trf_is_message(pair)) {
        drawable.category = trf_slog2_category(TRF_SLOG2_TRANSFER, pair->to.event.operation);
        end = trf_store_be64(info, (uint64_t)arrow.bytes);
    } else if (has_room_for_pair(job, &arrow)) {
        trf_slog2_draw(&job->tree, &drawable, info, 12); /* the usual case, with a constant size */
        return;
    } else {
        drawable.category = trf_slog2_category(TRF_SLOG2_TRANSFER, TRF_SLOG2_GROUPED_MESSAGE);
        drawable.from = trf_slog2_line_of_group(defs, trf_rank_of(defs, arrow.from));
        drawable.to = trf_slog2_line_of_group(defs, trf_rank_of(defs, arrow.to));
        end = trf_store_be32(trf_store_be32(end, (uint32_t)trf_rank_of(defs, arrow.from)),
                             (uint32_t)trf_rank_of(defs, arrow.to));
        job->grouped_arrows++;
    }
    trf_slog2_draw(&job->tree, &drawable, info, (size_t)(end - info));
}

static inline void draw_pairs(converter *job)
{
    for (size_t i = 0; i < job->matcher.pairs.count; i++)
        draw_pair(job, &job->matcher.pairs.items[i]);
    job->matcher.pairs.count = 0;
}

static void draw_events(converter *job, const trf_event *events, size_t count)
{
    for (const trf_event *event = events; event < events + count; event++) {
        trf_call call;
        if (event->kind == TRF_COUNTER) {
            draw_counter(job, event);
        } else if (event->kind == TRF_ENTER) {
            trf_enter(&job->stacks, event,
                      has_info(job, event->location) ? keep_entry_info(job, event) : 0);
        } else if (event->kind == TRF_LEAVE) {
            if (trf_leave(&job->stacks, event, &call))
                draw_call(job, &call);
            else
                take_info(job, event->location, event->ref);
        } else if ((TRF_MESSAGES | TRF_COMMANDS) >> event->kind & 1) {
            trf_match(&job->matcher, event, 0);
            draw_pairs(job);
        } else if (event->kind == TRF_MARK) {
            draw_with_info(job, instant(job, TRF_SLOG2_MARK, event), 0);
        } else if (event->kind == TRF_INFO) {
            gather_info(job, event);
        }
    }
}

static void draw_leftovers(converter *job)
{
    trf_log *log = &job->trace->log;
    while (trf_matcher_drain(&job->matcher))
        draw_pairs(job);
    for (uint32_t location = 0; location < job->trace->defs.locations.count; location++)
        for (trf_call call; trf_leave_unfinished(&job->stacks, location, &call);)
            draw_call(job, &call);
    trf_note_unbalanced(log, job->stacks.stray_leaves, job->stacks.unfinished);
    trf_note_unmatched(&job->matcher, "they have no arrow");
    if (job->grouped_arrows)
        trf_note(log,
                 "more than %d pairs of timelines exchange messages; the %ju arrows of the others "
                 "run between groups of ranks",
                 MAX_PAIRS, (uintmax_t)job->grouped_arrows);
}

static void write_tables(converter *job)
{
    trf_slog2_tree *tree = &job->tree;
    trf_slog2_pointer root = trf_slog2_close_tree(tree);
    trf_slog2_node *top = &tree->nodes[tree->root];
    if (!top->totals.list.count) {
        trf_fail(tree->log, "%s: not written, as the trace holds nothing to draw",
                 tree->output->name);
        return;
    }
    trf_bytes block = {0};
    trf_slog2_make_legend(&job->trace->defs, &top->totals, tree->latest - top->earliest, &block);
    trf_slog2_pointer legend = trf_slog2_write_block(tree, &block);
    block.count = 0;
    trf_slog2_make_rows(&job->trace->defs, job->grouped_arrows > 0, &block);
    trf_slog2_pointer rows = trf_slog2_write_block(tree, &block);
    trf_slog2_pointer directory = trf_slog2_write_directory(tree);
    free(block.items);

    uint8_t header[HEADER_BYTES] = {0};
    uint8_t *out = trf_slog2_put_text(header, trf_span_of("SLOG 2.0.6"));
    out = trf_store_be32(trf_store_be16(out, (uint16_t)tree->fanout), tree->leaf_bytes);
    out = trf_store_be32(trf_store_be16(out, (uint16_t)tree->root), (uint32_t)tree->largest_block);
    const trf_slog2_pointer pointers[] = {legend, {0, 0} /* methods */, rows, root, directory};
    for (size_t i = 0; i < TRF_COUNT_OF(pointers); i++)
        out = trf_slog2_put_pointer(out, pointers[i]);
    trf_output_patch_header(tree->output, header, sizeof header);
}

static void convert(trf_trace *trace, trf_output *output, trf_slog2_options options)
{
    static const uint8_t no_header[HEADER_BYTES];
    size_t usual_leaf = TRF_MAX(trace->defs.locations.count * LEAF_BYTES_A_LINE,
                                trace->defs.functions.count * LEAF_BYTES_A_FUNCTION);
    usual_leaf = TRF_MIN(TRF_MAX(usual_leaf, MIN_LEAF_BYTES), MAX_LEAF_BYTES);
    converter job = {
        .trace = trace,
        .origin = trace->start,
        .tree = {.log = &trace->log,
                 .files = &trace->files,
                 .output = output,
                 .fanout = options.children ? options.children : 2,
                 .leaf_bytes = options.leaf_bytes ? options.leaf_bytes : (uint32_t)usual_leaf}};
    if (trf_stacks_init(&job.stacks, trace) && trf_matcher_init(&job.matcher, trace)) {
        const trf_event *events;
        trf_output_write(output, no_header, sizeof no_header);
        for (size_t count; (count = trf_pull(trace, &events));)
            draw_events(&job, events, count);
        draw_leftovers(&job);
        write_tables(&job);
    }
    trf_stacks_free(&job.stacks);
    trf_matcher_free(&job.matcher);
    trf_index_free(&job.pairs);
    free(job.next_info);
    free(job.entry_infos.items);
    free(job.free_cookies.items);
    trf_slog2_free_tree(&job.tree);
}

trf_status trf_write_slog2(trf_trace *trace, const char *path, const trf_slog2_options *options)
{
    trf_slog2_options chosen = options ? *options : (trf_slog2_options){0};
    if (chosen.children == 1 || chosen.children > INT16_MAX || chosen.leaf_bytes > INT32_MAX)
        trf_fail(&trace->log, "a SLOG-2 node has 2 to %d children, and a leaf at most %d bytes",
                 INT16_MAX, INT32_MAX);
    trf_start(trace,
              (trf_needs){TRF_EVERYTHING & ~(TRF_COLLECTIVES | TRF_KIND_BIT(TRF_SEND_COMPLETED)),
                          TRF_ORDER_TIME});
    trf_output *output = trf_create_output(trace, path, TRF_OUTPUT_PATCHED);
    if (output)
        convert(trace, output, chosen);
    return trf_finish(trace, output);
}
