#include "replay/callpaths.h"

static const char separator[] = " > ";

bool trf_callpaths_init(trf_callpaths *paths, trf_trace *trace)
{
    *paths = (trf_callpaths){.trace = trace};
    return TRF_PUSH(&trace->log, paths->nodes, (trf_callpath){TRF_NONE, TRF_NONE, 0});
}

void trf_callpaths_free(trf_callpaths *paths)
{
    free(paths->nodes.items);
    trf_index_free(&paths->steps);
}

uint32_t trf_callpath_add(trf_callpaths *paths, uint32_t from, uint32_t function)
{
    trf_log *log = &paths->trace->log;
    uint32_t depth = paths->nodes.items[from].depth;
    uint32_t path = from;
    while (path != TRF_NONE && paths->nodes.items[path].function != function)
        path = paths->nodes.items[path].parent;
    if (path == TRF_NONE) {
        bool added = depth < TRF_MAX_PATH_DEPTH &&
                     TRF_PUSH(log, paths->nodes, (trf_callpath){from, function, depth + 1});
        path = added ? (uint32_t)paths->nodes.count - 1 : from;
    }
    trf_index_put(log, &paths->steps, (trf_key){from, function}, path);
    return path;
}

uint32_t *trf_callpaths_absorb(trf_callpaths *paths, const trf_callpaths *other)
{
    uint32_t *ids = TRF_NEW(&paths->trace->log, uint32_t, other->nodes.count);
    for (size_t i = 1; ids && i < other->nodes.count; i++) {
        const trf_callpath *node = &other->nodes.items[i];
        ids[i] = trf_callpath_step(paths, ids[node->parent], node->function);
    }
    return ids;
}

static trf_span last_name(const trf_callpaths *paths, uint32_t path)
{
    uint32_t function = paths->nodes.items[path].function;
    return trf_span_of(paths->trace->defs.functions.items[function].name);
}

const char *trf_callpath_text(const trf_callpaths *paths, uint32_t path, trf_arena *arena)
{
    const size_t gap = sizeof separator - 1;
    const trf_callpath *nodes = paths->nodes.items;
    size_t length = 0;
    for (uint32_t at = path; at != TRF_ROOT_PATH; at = nodes[at].parent)
        length += last_name(paths, at).length + (at == path ? 0 : gap);
    char *text = trf_arena_allocate(&paths->trace->log, arena, length + 1);
    for (uint32_t at = path; text && at != TRF_ROOT_PATH; at = nodes[at].parent) {
        trf_span name = last_name(paths, at);
        if (at != path) {
            length -= gap;
            memcpy(text + length, separator, gap);
        }
        length -= name.length;
        memcpy(text + length, name.start, name.length);
    }
    return text;
}
