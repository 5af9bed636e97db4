#include "transform/clock/agenda.h"

enum { BUFFER_BUDGET = 16 << 20, MAX_READ_AHEAD = 64 << 10 };

static void store_points(trf_agenda *agenda, trf_strand *points)
{
    trf_record batch[TRF_BATCH];
    for (size_t count; (count = points->read(points, &batch->event, TRF_BATCH));) {
        for (size_t i = 0; i < count; i++)
            agenda->lanes[trf_rank_at(batch[i].point.place)].left++;
        if (!trf_blob_append(agenda->blob, batch, count * sizeof *batch))
            return;
    }
}

bool trf_agenda_init(trf_agenda *agenda, trf_trace *trace, trf_strand *points)
{
    size_t ranks = trace->defs.ranks.count;
    *agenda = (trf_agenda){.blob = trf_blob_of_spill(&trace->files, "a temporary file"),
                           .lanes = TRF_NEW(&trace->log, trf_rank_queue, ranks),
                           .tree = TRF_NEW(&trace->log, uint32_t, 2 * ranks),
                           .ranks = ranks};
    if (!trf_failed(&trace->log))
        store_points(agenda, points);
    trf_close_strand(points);
    if (trf_failed(&trace->log))
        return false;
    uint64_t offset = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        trf_rank_queue *lane = &agenda->lanes[rank];
        uint64_t bytes = lane->left * sizeof(trf_record);
        size_t share = TRF_MIN(BUFFER_BUDGET / ranks, (size_t)MAX_READ_AHEAD);
        lane->cursor = trf_cursor_at(agenda->blob, offset, (size_t)TRF_MIN(share, bytes));
        lane->state = TRF_DONE;
        offset += bytes;
        agenda->tree[ranks + rank] = rank;
    }
    return true;
}

void trf_agenda_free(trf_agenda *agenda)
{
    for (size_t rank = 0; agenda->lanes && rank < agenda->ranks; rank++)
        free(agenda->lanes[rank].cursor.buffer.items);
    free(agenda->lanes);
    free(agenda->tree);
    trf_blob_free(agenda->blob);
}

bool trf_agenda_advance(trf_agenda *agenda, uint32_t rank)
{
    trf_rank_queue *lane = &agenda->lanes[rank];
    if (!lane->left || !trf_cursor_need(&lane->cursor, sizeof(trf_record)))
        return false;
    memcpy(&lane->next, lane->cursor.at, sizeof lane->next);
    lane->cursor.at += sizeof(trf_record);
    lane->left--;
    return true;
}

void trf_agenda_update(trf_agenda *agenda, uint32_t rank)
{
    for (size_t at = (agenda->ranks + rank) / 2; at; at /= 2) {
        const trf_rank_queue *left = &agenda->lanes[agenda->tree[2 * at]];
        const trf_rank_queue *right = &agenda->lanes[agenda->tree[2 * at + 1]];
        bool right_wins =
            left->state != right->state ? right->state < left->state : right->due < left->due;
        agenda->tree[at] = agenda->tree[2 * at + right_wins];
    }
}
