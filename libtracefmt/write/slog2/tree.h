/* The tree of a SLOG-2 file, built in one pass with one open node for each depth.
 *
 * Drawables should come in the order of their ends. A late one is still right: it goes higher up.
 */
#ifndef TRF_WRITE_SLOG2_TREE_H
#define TRF_WRITE_SLOG2_TREE_H

#include "io/output.h"
#include "model/info.h"
#include "write/slog2/list.h"
#include "write/slog2/shadows.h"

enum { TRF_SLOG2_MAX_DEPTH = 40, TRF_SLOG2_DRAWABLE_ROOM = 48 + TRF_MAX_INFO_BYTES };

typedef struct {
    int64_t earliest;
    uint32_t position;
    trf_bytes drawables;
    trf_slog2_list lists[2]; /* arrows and events; states */
    trf_slog2_totals totals;
    trf_pile stubs;
    uint32_t children;
    trf_bytes directory; /* of the closed nodes at this depth */
} trf_slog2_node;

typedef struct {
    uint64_t offset;
    size_t size;
} trf_slog2_pointer;

/* Set the first five members; the rest starts zeroed. */
typedef struct {
    trf_log *log;
    trf_files *files;
    trf_output *output;
    uint32_t fanout, leaf_bytes;
    unsigned root; /* its depth */
    int64_t latest;
    size_t largest_block;

    trf_slog2_node nodes[TRF_SLOG2_MAX_DEPTH];
} trf_slog2_tree;

/* Closes the leaf, and each node above it that is full. */
void trf_slog2_advance(trf_slog2_tree *tree);
bool trf_slog2_make_room(trf_slog2_tree *tree, trf_slog2_node *node, trf_slog2_list *list);

static inline __attribute__((always_inline)) void trf_slog2_draw(trf_slog2_tree *tree,
                                                                 const trf_slog2_drawable *drawable,
                                                                 const uint8_t *info,
                                                                 size_t info_size)
{
    bool is_state = drawable->topology == TRF_SLOG2_STATE;
    int64_t start = TRF_MIN(drawable->from_time, drawable->to_time);
    int64_t end = TRF_MAX(drawable->from_time, drawable->to_time);
    trf_slog2_node *node = tree->nodes;
    if (node->drawables.count >= tree->leaf_bytes)
        trf_slog2_advance(tree);
    while (start < node->earliest) {
        if (node == &tree->nodes[tree->root])
            node->earliest = start;
        else
            node++;
    }
    trf_slog2_list *list = &node->lists[is_state];
    if ((node->drawables.count + TRF_SLOG2_DRAWABLE_ROOM > node->drawables.capacity ||
         list->entries.count == list->entries.capacity) &&
        !trf_slog2_make_room(tree, node, list))
        return;
    tree->latest = TRF_MAX(tree->latest, end);
    size_t offset = node->drawables.count;
    uint8_t *first = node->drawables.items + offset;
    *first = 0; /* a primitive */
    uint8_t *out =
        trf_store_be16(trf_store_be32(first + 1, drawable->category), (uint16_t)info_size);
    if (info_size)
        out = (uint8_t *)memcpy(out, info, info_size) + info_size;
    out = trf_store_be16(out, drawable->topology == TRF_SLOG2_EVENT ? 1 : 2);
    out = trf_store_be32(trf_slog2_put_time(out, drawable->from_time), drawable->from);
    if (drawable->topology != TRF_SLOG2_EVENT)
        out = trf_store_be32(trf_slog2_put_time(out, drawable->to_time), drawable->to);
    node->drawables.count = offset + (size_t)(out - first);
    trf_slog2_insert(list, (trf_slog2_entry){start, end, (uint32_t)offset, (uint32_t)(out - first)},
                     is_state);
    trf_slog2_count(tree->log, &node->totals, drawable, start, end);
}

/* Writes the open nodes and returns the root, whose totals and earliest time are then the file's.
 */
trf_slog2_pointer trf_slog2_close_tree(trf_slog2_tree *tree);
trf_slog2_pointer trf_slog2_write_directory(trf_slog2_tree *tree);
trf_slog2_pointer trf_slog2_write_block(trf_slog2_tree *tree, const trf_bytes *block);
void trf_slog2_free_tree(trf_slog2_tree *tree);

static inline uint8_t *trf_slog2_put_pointer(uint8_t *out, trf_slog2_pointer pointer)
{
    return trf_store_be32(trf_store_be64(out, pointer.offset), (uint32_t)pointer.size);
}

#endif
