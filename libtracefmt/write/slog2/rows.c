#include "write/slog2/rows.h"

#include "write/slog2/encoding.h"

enum { MAX_GROUPS = 32, SUBGROUP_RANKS = 64, MAX_COLUMNS = 4 };

typedef enum { NO_COLUMN, GROUP, SUBGROUP, RANK, THREAD, RANK_AND_THREAD } column;

typedef struct {
    const char *title;
    column columns[MAX_COLUMNS];
} view;

typedef struct {
    const trf_definitions *defs;
    trf_bytes *block;
    uint32_t group_lines;
    uint64_t thread_scale; /* a power of ten above every thread number */
    const char *scaled_label;
} layout;

static uint32_t ranks_in_group(const trf_definitions *defs)
{
    uint32_t size = 1;
    while ((size_t)size * MAX_GROUPS < defs->ranks.count)
        size *= 2;
    return size;
}

uint32_t trf_slog2_line_of_group(const trf_definitions *defs, int32_t rank)
{
    return (uint32_t)defs->locations.count + (uint32_t)rank / ranks_in_group(defs);
}

static void add_text(const layout *rows, const char *text)
{
    uint8_t *out = trf_slog2_room(rows->defs->log, rows->block, 2 + strlen(text));
    if (out)
        trf_slog2_written(rows->block, trf_slog2_put_text(out, trf_span_of(text)));
}

static uint32_t cell_of(const layout *rows, uint32_t line, column which)
{
    const trf_definitions *defs = rows->defs;
    uint32_t group_size = ranks_in_group(defs);
    trf_location place =
        line < defs->locations.count
            ? defs->locations.items[line]
            : (trf_location){.rank = (int32_t)((line - defs->locations.count) * group_size)};
    uint32_t rank = (uint32_t)place.rank;
    if (which == GROUP)
        return rank / group_size * group_size;
    if (line >= defs->locations.count)
        return (uint32_t)TRF_UNKNOWN;
    if (which == SUBGROUP)
        return rank / SUBGROUP_RANKS * SUBGROUP_RANKS;
    return which == RANK     ? rank
           : which == THREAD ? place.thread
                             : (uint32_t)(rank * rows->thread_scale + place.thread);
}

static void add_view(const layout *rows, view shown)
{
    const char *labels[] = {[GROUP] = "from rank",
                            [SUBGROUP] = "from rank",
                            [RANK] = "rank",
                            [THREAD] = "thread",
                            [RANK_AND_THREAD] = rows->scaled_label};
    trf_log *log = rows->defs->log;
    uint32_t lines = (uint32_t)rows->defs->locations.count + rows->group_lines;
    uint32_t columns = 0;
    while (columns < MAX_COLUMNS && shown.columns[columns])
        columns++;
    add_text(rows, shown.title);
    trf_slog2_add_int(log, rows->block, columns);
    for (uint32_t i = 0; i < columns; i++)
        add_text(rows, labels[shown.columns[i]]);
    trf_slog2_add_int(log, rows->block, lines);
    for (uint32_t line = 0; line < lines; line++) {
        trf_slog2_add_int(log, rows->block, line);
        for (uint32_t i = 0; i < columns; i++)
            trf_slog2_add_int(log, rows->block, cell_of(rows, line, shown.columns[i]));
    }
    trf_append(log, rows->block, "\0", 2); /* no methods */
}

void trf_slog2_make_rows(const trf_definitions *defs, bool with_group_lines, trf_bytes *block)
{
    trf_arena arena = {0};
    layout rows = {.defs = defs, .block = block, .thread_scale = 10};
    size_t ranks = 0;
    for (uint32_t i = 0; i < defs->locations.count; i++) {
        ranks += trf_main_location(defs, trf_rank_of(defs, i)) == i;
        while (defs->locations.items[i].thread >= rows.thread_scale)
            rows.thread_scale *= 10;
    }
    rows.scaled_label =
        trf_arena_printf(defs->log, &arena, "%ju*rank+thread", (uintmax_t)rows.thread_scale);
    if (with_group_lines)
        rows.group_lines = trf_slog2_line_of_group(defs, (int32_t)defs->ranks.count - 1) + 1 -
                           (uint32_t)defs->locations.count;
    column threads = ranks < defs->locations.count ? THREAD : NO_COLUMN;
    bool grouped = ranks > TRF_SLOG2_MAX_ROWS || with_group_lines;
    /* A tree of rows starts folded, which would draw a host and its devices over each other. */
    bool flat_first = threads && !grouped && defs->locations.count <= TRF_SLOG2_MAX_ROWS &&
                      defs->ranks.count * rows.thread_scale <= INT32_MAX;
    trf_slog2_add_int(defs->log, block, 1U + flat_first);
    if (flat_first && rows.scaled_label)
        add_view(&rows, (view){"Timelines", {RANK_AND_THREAD}});
    if (!grouped)
        add_view(&rows, (view){"Ranks", {RANK, threads}});
    else if (ranks_in_group(defs) <= SUBGROUP_RANKS)
        add_view(&rows, (view){"Groups of ranks", {GROUP, RANK, threads}});
    else
        add_view(&rows, (view){"Groups of ranks", {GROUP, SUBGROUP, RANK, threads}});
    trf_arena_free(&arena);
}
