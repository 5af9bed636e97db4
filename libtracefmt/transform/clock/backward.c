/* Spreads each jump over the time before it, so that no single call seems to grow by all of it. */
#include "transform/clock/logical.h"

static int64_t scaled(int64_t shift, int64_t factor)
{
    return TRF_MIN(shift, TRF_TIME_LIMIT / factor) * factor;
}

static void add_stretch(trf_sorter *stretches, trf_stretch stretch)
{
    trf_record record = {.stretch = stretch};
    record.stretch.kind = TRF_RECORD_KIND;
    if (stretch.shift || stretch.end_shift)
        trf_sorter_add(stretches, &record.event, 1);
}

trf_strand *trf_backward_pass(trf_trace *trace, trf_strand *knots)
{
    trf_sorter stretches = {.trace = trace};
    trf_stepper reader = {.strand = knots};
    trf_stretch before = {.position = -1, .rank = TRF_NONE}; /* it ends at the knot last read */
    int64_t ramp_end = 0;
    int64_t ramp_height = 0;
    for (const trf_record *record; (record = trf_next_record(&reader));) {
        const trf_knot *knot = &record->knot;
        uint32_t rank = trf_rank_at(-knot->negated_place);
        if (rank != before.rank) {
            add_stretch(&stretches, before);
            before = (trf_stretch){.position = -1,
                                   .end = trf_shifted(knot->time, scaled(knot->shift, TRF_FADE)),
                                   .rank = rank};
            ramp_height = 0;
        }
        int64_t ramp = ramp_height ? ramp_height - (ramp_end - knot->time) / TRF_RAMP : 0;
        int64_t shift = TRF_MAX(knot->shift, TRF_MIN(ramp, knot->room));
        if (shift != ramp || !shift) {
            ramp_end = knot->time;
            ramp_height = shift;
        }
        trf_stretch after = before;
        after.position = trf_position_at(-knot->negated_place);
        after.shift = shift;
        add_stretch(&stretches, after);
        before.end = knot->time;
        before.end_shift = shift;
    }
    add_stretch(&stretches, before);
    return trf_sorter_finish(&stretches);
}

int64_t trf_stretched(const trf_stretch *stretch, int64_t start, int64_t time)
{
    int64_t rise = stretch->end_shift - stretch->shift;
    int64_t length = stretch->end - start;
    int64_t width = TRF_MIN(length, rise > 0 ? scaled(rise, TRF_RAMP) : scaled(-rise, TRF_FADE));
    int64_t gone = time - (rise > 0 ? stretch->end - width : start);
    if (time > stretch->end || (rise <= 0 && gone >= width))
        return trf_shifted(time, stretch->end_shift);
    if (gone <= 0)
        return trf_shifted(time, stretch->shift);
    int64_t shift = stretch->shift + (int64_t)((double)rise * ((double)gone / (double)width));
    return TRF_MIN(trf_shifted(time, shift), trf_shifted(stretch->end, stretch->end_shift));
}
