#include "write/slog2/legend.h"

#include "model/info.h"
#include "model/vocabulary.h"

/* The legend opens as wide as its longest name, and pushes the timeline off the screen. */
enum { NAME_HEAD = 26, NAME_TAIL = 15, MAX_NAME = NAME_HEAD + 3 + NAME_TAIL };

static const uint32_t opaque = 0xFF000000;

typedef struct {
    const char *name;
    const char *info_format;
    uint32_t colour;
    uint8_t width;
} look;

static look look_of_transfer(uint32_t id)
{
    switch (id) {
    case TRF_SLOG2_MESSAGE:
        return (look){"message", "msg_tag=%d, msg_size=%l", opaque | 0xFFFFFF, 2};
    case TRF_SLOG2_GROUPED_MESSAGE:
        return (look){"message between groups", "msg_tag=%d, msg_size=%l, from=%d, to=%d",
                      opaque | 0xC0C0FF, 2};
    case TRF_ROLE_COPY_IN:
        return (look){"copy to device", "bytes=%l", opaque | 0x00FFFF, 3};
    case TRF_ROLE_COPY_OUT:
        return (look){"copy to host", "bytes=%l", opaque | 0xFF66FF, 3};
    default:
        return (look){"copy on device", "bytes=%l", opaque | 0xFFB000, 3};
    }
}

static look look_of(const trf_definitions *defs, uint32_t category)
{
    uint32_t id = category / TRF_SLOG2_SORTS;
    if (category % TRF_SLOG2_SORTS == TRF_SLOG2_TRANSFER)
        return look_of_transfer(id);
    if (category % TRF_SLOG2_SORTS == TRF_SLOG2_COUNTER) {
        const trf_counter *counter = &defs->counters.items[id];
        return (look){counter->name, counter->is_real ? "value=%E" : "value=%l",
                      opaque | trf_name_colour(counter->name), 1};
    }
    const trf_function *function = &defs->functions.items[id];
    return (look){function->name, function->info_format, opaque | trf_function_colour(function), 1};
}

static const char *start_of_character(const char *at)
{
    while ((*at & 0xC0) == 0x80)
        at--;
    return at;
}

static uint8_t *put_name(uint8_t *out, trf_span name)
{
    if (name.length <= MAX_NAME)
        return trf_slog2_put_text(out, name);
    const char *tail = start_of_character(name.start + name.length - NAME_TAIL);
    uint8_t *end = mempcpy(out + 2, name.start,
                           (size_t)(start_of_character(name.start + NAME_HEAD) - name.start));
    end = mempcpy(mempcpy(end, "...", 3), tail, strlen(tail));
    trf_store_be16(out, (uint16_t)(end - out - 2));
    return end;
}

/* The labels stand before the values, and one more after the last. */
static uint8_t *put_info_format(uint8_t *out, const char *format, const char *full_name)
{
    format = full_name && !format ? "" : format;
    char types[TRF_MAX_INFO_BYTES];
    size_t type_count = 0;
    uint8_t *label_count = out;
    out += 2;
    for (bool more = format != NULL; more;) {
        trf_span label;
        char type = trf_next_info_value(&format, &label);
        if (full_name && !type_count) { /* the pop-up has room for it */
            uint8_t *length = out;
            out = mempcpy(stpcpy(stpcpy((char *)out + 2, full_name), label.length ? ": " : ""),
                          label.start, TRF_MIN(label.length, 256));
            trf_store_be16(length, (uint16_t)(out - length - 2));
        } else {
            out = trf_slog2_put_text(out, label);
        }
        more = type && type_count < sizeof types;
        if (more)
            types[type_count++] = type;
    }
    trf_store_be16(label_count, format ? (uint16_t)(type_count + 1) : 0);
    return trf_slog2_put_text(out, (trf_span){types, type_count});
}

static void add_category(trf_log *log, trf_bytes *block, look shown, const trf_slog2_total *total,
                         int64_t duration)
{
    uint8_t *out = trf_slog2_room(
        log, block, strlen(shown.name) + (shown.info_format ? strlen(shown.info_format) : 0) + 512);
    if (!out)
        return;
    out = put_name(trf_store_be32(out, total->category), trf_span_of(shown.name));
    out = trf_store_be32(trf_store_be32(out, total->topology), shown.colour);
    *out++ = 1; /* the user may change the colour */
    *out++ = shown.width;
    out = trf_store_be16(
        put_info_format(out, shown.info_format, strlen(shown.name) > MAX_NAME ? shown.name : NULL),
        0);
    out = trf_slog2_put_ratio(out, total->inclusive, duration);
    out = trf_slog2_put_ratio(out, total->exclusive, duration);
    trf_slog2_written(block, trf_store_be64(out, total->count));
}

static int compare_categories(const void *left, const void *right)
{
    return TRF_COMPARE(((const trf_slog2_total *)left)->category,
                       ((const trf_slog2_total *)right)->category);
}

void trf_slog2_make_legend(const trf_definitions *defs, trf_slog2_totals *totals, int64_t duration,
                           trf_bytes *block)
{
    static const look previews[] = {[TRF_SLOG2_EVENT] = {"Preview_Event", NULL, 0xBFFFFFFF, 5},
                                    [TRF_SLOG2_STATE] = {"Preview_State", NULL, 0xBFFFFFFF, 5},
                                    [TRF_SLOG2_ARROW] = {"Preview_Arrow", NULL, 0xFFFFFF00, 5}};
    bool previewed[TRF_COUNT_OF(previews)] = {false};
    uint32_t count = 0;
    trf_slog2_add_int(defs->log, block, 0);
    TRF_SORT(totals->list, compare_categories);
    for (size_t i = 0; i < totals->list.count; count++) {
        trf_slog2_total sum = totals->list.items[i++];
        for (; i < totals->list.count && totals->list.items[i].category == sum.category; i++)
            trf_slog2_add_total(&sum, &totals->list.items[i]);
        add_category(defs->log, block, look_of(defs, sum.category), &sum, duration);
        if (!previewed[sum.topology]) {
            trf_slog2_total none = {.category = (uint32_t)trf_slog2_preview_category(sum.topology),
                                    .topology = sum.topology};
            add_category(defs->log, block, previews[sum.topology], &none, duration);
            previewed[sum.topology] = true;
            count++;
        }
    }
    if (block->count)
        trf_store_be32(block->items, count);
}
