#include "write/slog2/tree.h"

enum {
    BOX_BYTES = 16,
    ID_BYTES = 6,
    POINTER_BYTES = 12,
    HEAD_BYTES = BOX_BYTES + ID_BYTES + POINTER_BYTES
};
enum { COUNT_BYTES = 4, USUAL_DRAWABLE_BYTES = 48, MAX_BLOCK_BYTES = 1 << 30 };

static bool fits_viewer(trf_slog2_tree *tree, size_t size)
{
    return size <= MAX_BLOCK_BYTES ||
           trf_fail(
               tree->log,
               "%s: too much is going on at once for one SLOG-2 node; cut the trace with trfilter",
               tree->output->name);
}

bool trf_slog2_make_room(trf_slog2_tree *tree, trf_slog2_node *node, trf_slog2_list *list)
{
    return fits_viewer(tree, node->drawables.count) &&
           TRF_RESERVE(tree->log, node->drawables, TRF_SLOG2_DRAWABLE_ROOM) &&
           TRF_RESERVE(tree->log, list->entries, 1);
}

static void write_count(trf_output *output, size_t count)
{
    output->at = trf_store_be32(trf_output_room(output, COUNT_BYTES), (uint32_t)count);
}

static void write_list(trf_slog2_tree *tree, trf_slog2_list *list, const uint8_t *drawables)
{
    size_t count = list->entries.count;
    const trf_slog2_entry *entries = list->entries.items;
    if (list->is_unsorted)
        trf_slog2_sort(tree->log, list->entries.items, count);
    write_count(tree->output, count);
    for (size_t done = 0; done < count;) {
        size_t stop = TRF_MIN(count, done + 64);
        uint8_t *out = trf_output_room(tree->output, (stop - done) * TRF_SLOG2_DRAWABLE_ROOM);
        for (; done < stop; done++) {
            /* A copy of constant size is a few instructions; the excess is overwritten. */
            if (entries[done].size <= USUAL_DRAWABLE_BYTES)
                memcpy(out, drawables + entries[done].offset, USUAL_DRAWABLE_BYTES);
            else
                memcpy(out, drawables + entries[done].offset, entries[done].size);
            out += entries[done].size;
        }
        tree->output->at = out;
    }
    list->entries.count = 0;
    list->is_unsorted = false;
}

static void write_stubs(trf_output *output, trf_pile *stubs)
{
    for (uint64_t done = 0, size = trf_pile_size(stubs); done < size;) {
        uint8_t *out = trf_output_room(output, 1);
        size_t piece = (size_t)TRF_MIN(size - done, (uint64_t)(output->end - out));
        trf_pile_read(stubs, out, piece, done);
        output->at += piece;
        done += piece;
    }
    trf_pile_free(stubs);
}

static trf_slog2_pointer start_block(trf_slog2_tree *tree, size_t size)
{
    fits_viewer(tree, size);
    tree->largest_block = TRF_MAX(tree->largest_block, size);
    return (trf_slog2_pointer){trf_output_offset(tree->output), size};
}

/* Also fills in the node's head, which its parent's stub repeats. */
static trf_slog2_pointer write_node(trf_slog2_tree *tree, unsigned depth, uint8_t head[HEAD_BYTES])
{
    trf_slog2_node *node = &tree->nodes[depth];
    trf_slog2_pointer pointer =
        start_block(tree, HEAD_BYTES + 3 * COUNT_BYTES + node->drawables.count +
                              (size_t)trf_pile_size(&node->stubs));
    uint8_t *id = trf_slog2_put_time(trf_slog2_put_time(head, node->earliest), tree->latest);
    trf_slog2_put_pointer(trf_store_be32(trf_store_be16(id, (uint16_t)depth), node->position),
                          pointer);
    trf_output_write(tree->output, head, HEAD_BYTES);
    write_list(tree, &node->lists[0], node->drawables.items);
    write_list(tree, &node->lists[1], node->drawables.items);
    write_count(tree->output, node->children);
    write_stubs(tree->output, &node->stubs);

    trf_append(tree->log, &node->directory, id, ID_BYTES);
    trf_append(tree->log, &node->directory, head, BOX_BYTES);
    trf_append(tree->log, &node->directory, id + ID_BYTES, POINTER_BYTES);
    node->drawables.count = node->children = 0;
    return pointer;
}

/* Returns whether the parent is now full. */
static bool close_child(trf_slog2_tree *tree, unsigned depth)
{
    trf_slog2_node *node = &tree->nodes[depth];
    trf_slog2_node *parent = node + 1;
    uint8_t head[HEAD_BYTES];
    if (depth == tree->root) {
        parent->earliest = node->earliest;
        tree->root++;
    }
    write_node(tree, depth, head);
    trf_pile_append(tree->files, &parent->stubs, head, sizeof head);
    trf_slog2_cast_shadows(tree->files, &node->totals, &parent->stubs, &parent->totals);
    node->earliest = tree->latest;
    node->position++;
    return ++parent->children == tree->fanout;
}

void trf_slog2_advance(trf_slog2_tree *tree)
{
    for (unsigned depth = 0; depth + 1 < TRF_SLOG2_MAX_DEPTH && close_child(tree, depth);)
        depth++;
}

trf_slog2_pointer trf_slog2_close_tree(trf_slog2_tree *tree)
{
    uint8_t head[HEAD_BYTES];
    /* The viewer divides by the root's duration. */
    tree->latest = TRF_MAX(tree->latest, tree->nodes[tree->root].earliest + 1);
    for (unsigned depth = 0; depth < tree->root; depth++)
        close_child(tree, depth);
    trf_slog2_gather(tree->log, &tree->nodes[tree->root].totals);
    return write_node(tree, tree->root, head);
}

trf_slog2_pointer trf_slog2_write_directory(trf_slog2_tree *tree)
{
    size_t size = 0;
    for (unsigned depth = 0; depth <= tree->root; depth++)
        size += tree->nodes[depth].directory.count;
    trf_slog2_pointer pointer = start_block(tree, COUNT_BYTES + size);
    write_count(tree->output, size / HEAD_BYTES);
    for (unsigned depth = tree->root + 1; depth-- > 0;)
        trf_output_write(tree->output, tree->nodes[depth].directory.items,
                         tree->nodes[depth].directory.count);
    return pointer;
}

trf_slog2_pointer trf_slog2_write_block(trf_slog2_tree *tree, const trf_bytes *block)
{
    trf_slog2_pointer pointer = start_block(tree, block->count);
    trf_output_write(tree->output, block->items, block->count);
    return pointer;
}

void trf_slog2_free_tree(trf_slog2_tree *tree)
{
    for (trf_slog2_node *node = tree->nodes; node < tree->nodes + TRF_SLOG2_MAX_DEPTH; node++) {
        free(node->drawables.items);
        free(node->lists[0].entries.items);
        free(node->lists[1].entries.items);
        trf_pile_free(&node->stubs);
        free(node->directory.items);
        trf_slog2_free_totals(&node->totals);
    }
}
