#include "analysis/tally.h"

/* The same for all locations of one part. Node names are interned, so their addresses do. */
static uint64_t part_key(const trf_tallies *tallies, uint32_t location)
{
    const trf_location *place = &tallies->trace->defs.locations.items[location];
    switch (tallies->division) {
    case TRF_BY_RANK:
        return (uint64_t)place->rank;
    case TRF_BY_THREAD:
        return location;
    case TRF_BY_NODE:
        return (uintptr_t)trf_node_of_rank(&tallies->trace->defs, place->rank);
    default:
        return 0;
    }
}

bool trf_tallies_init(trf_tallies *tallies, trf_trace *trace, trf_division division)
{
    size_t count = trace->defs.locations.count;
    *tallies = (trf_tallies){
        .trace = trace, .division = division, .part_of = TRF_NEW(&trace->log, uint32_t, count)};
    trf_index firsts = {0};
    for (uint32_t location = 0; tallies->part_of && location < count; location++) {
        trf_slot *first =
            trf_index_claim(&trace->log, &firsts, (trf_key){0, part_key(tallies, location)});
        if (!first)
            break;
        first->id = TRF_MIN(first->id, location);
        tallies->part_of[location] = first->id;
    }
    trf_index_free(&firsts);
    return !trf_failed(&trace->log);
}

void trf_tallies_free(trf_tallies *tallies)
{
    free(tallies->part_of);
    free(tallies->list.items);
    trf_index_free(&tallies->ids);
}

void trf_tallies_add(trf_tallies *tallies, trf_tally amount)
{
    trf_tally *sum = trf_tally_of(tallies, amount.part, amount.item);
    if (!sum)
        return;
    sum->count += amount.count;
    for (size_t i = 0; i < TRF_TALLY_SUMS; i++)
        sum->sums[i] = trf_add_clamped(sum->sums[i], amount.sums[i]);
}

void trf_tallies_absorb(trf_tallies *tallies, const trf_tallies *other)
{
    for (size_t i = 0; i < other->list.count; i++)
        trf_tallies_add(tallies, other->list.items[i]);
}

bool trf_tally_is_zero(const trf_tally *tally)
{
    int64_t any = tally->count;
    for (size_t i = 0; i < TRF_TALLY_SUMS; i++)
        any |= tally->sums[i];
    return !any;
}

size_t trf_part_column_count(trf_division division)
{
    return division == TRF_BY_THREAD ? 2 : division != TRF_BY_WHOLE;
}

trf_column *trf_put_part_columns(trf_column *columns, trf_division division)
{
    if (division == TRF_BY_RANK || division == TRF_BY_THREAD)
        *columns++ = (trf_column){"rank", TRF_COLUMN_ID};
    if (division == TRF_BY_THREAD)
        *columns++ = (trf_column){"thread", TRF_COLUMN_ID};
    if (division == TRF_BY_NODE)
        *columns++ = (trf_column){"node", TRF_COLUMN_TEXT};
    return columns;
}

trf_cell *trf_put_part_cells(trf_cell *cells, const trf_tallies *tallies, uint32_t part)
{
    const trf_definitions *defs = &tallies->trace->defs;
    const trf_location *place = &defs->locations.items[part];
    if (tallies->division == TRF_BY_RANK || tallies->division == TRF_BY_THREAD)
        *cells++ = TRF_INTEGER_CELL(place->rank);
    if (tallies->division == TRF_BY_THREAD)
        *cells++ = TRF_INTEGER_CELL(place->thread);
    if (tallies->division == TRF_BY_NODE)
        *cells++ = TRF_TEXT_CELL(trf_node_of_rank(defs, place->rank));
    return cells;
}
