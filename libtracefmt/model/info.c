#include "model/info.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/memory.h"

enum { LENGTH_BYTES = 2 };

void trf_info_gather(trf_info *info, const trf_event *event)
{
    size_t size = TRF_MIN(event->operation, sizeof event->info);
    size = TRF_MIN(size, sizeof info->bytes - info->size);
    memcpy(info->bytes + info->size, event->info, size);
    info->size += (uint8_t)size;
}

trf_event *trf_info_scatter(trf_event *out, const trf_info *info, const trf_event *annotated)
{
    for (size_t at = 0; at < info->size; at += TRF_INFO_EVENT_BYTES, out++) {
        *out = (trf_event){.time = annotated->time,
                           .kind = TRF_INFO,
                           .operation = (uint8_t)TRF_MIN(info->size - at, sizeof out->info),
                           .location = annotated->location};
        memcpy(out->info, info->bytes + at, out->operation);
    }
    return out;
}

void trf_info_add_text(trf_info *info, trf_span text)
{
    size_t length = TRF_MIN(text.length, sizeof info->bytes - info->size - LENGTH_BYTES);
    memcpy(trf_store_be16(info->bytes + info->size, (uint16_t)length), text.start, length);
    info->size += (uint8_t)(LENGTH_BYTES + length);
}

/* For a string, that of its length. 0 if the letter is not a type. */
static size_t size_of_type(char type)
{
    static const uint8_t sizes[256] = {['h'] = 2, ['d'] = 4, ['l'] = 8, ['x'] = 4,
                                       ['X'] = 8, ['e'] = 4, ['E'] = 8, ['s'] = LENGTH_BYTES};
    return sizes[(uint8_t)type];
}

char trf_next_info_value(const char **format, trf_span *label)
{
    const char *at = *format;
    while (*at && !(at[0] == '%' && size_of_type(at[1])))
        at++;
    *label = (trf_span){*format, (size_t)(at - *format)};
    *format = *at ? at + 2 : at;
    return *(*at ? at + 1 : at);
}

/* Where the value at `at` ends, which may be past the bytes. */
static size_t end_of_value(char type, const trf_info *info, size_t at)
{
    size_t end = at + size_of_type(type);
    return type == 's' && end <= info->size ? end + trf_load_be16(info->bytes + at) : end;
}

size_t trf_info_length(const char *format, const trf_info *info)
{
    size_t length = 0;
    trf_span label;
    for (char type; format && (type = trf_next_info_value(&format, &label));) {
        length = end_of_value(type, info, length);
        if (length > info->size)
            return 0;
    }
    return length;
}

static double load_float(const uint8_t *bytes)
{
    uint32_t bits = trf_load_be32(bytes);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static char *put_value(char *out, char type, const uint8_t *bytes)
{
    switch (type) {
    case 'h':
        return trf_put_integer(out, (int16_t)trf_load_be16(bytes));
    case 'd':
        return trf_put_integer(out, (int32_t)trf_load_be32(bytes));
    case 'l':
        return trf_put_integer(out, (int64_t)trf_load_be64(bytes));
    case 'x':
        return out + sprintf(out, "%" PRIx32, trf_load_be32(bytes));
    case 'X':
        return out + sprintf(out, "%" PRIx64, trf_load_be64(bytes));
    case 'e':
        return trf_put_real(out, "%.7g", load_float(bytes));
    case 'E':
        return trf_put_real(out, "%.15g", trf_double_from_bits(trf_load_be64(bytes)));
    default:
        return out + trf_make_printable(out, TRF_INFO_ROOM, (const char *)bytes + LENGTH_BYTES,
                                        trf_load_be16(bytes));
    }
}

static char *put_hex(char *out, const trf_info *info)
{
    out = stpcpy(out, "0x");
    for (size_t i = 0; i < info->size; i++)
        out += sprintf(out, "%02x", info->bytes[i]);
    return out;
}

char *trf_put_info(char *out, const char *format, const trf_info *info)
{
    if (!trf_info_length(format, info))
        return put_hex(out, info);
    for (size_t at = 0;;) {
        trf_span label;
        char type = trf_next_info_value(&format, &label);
        out = mempcpy(out, label.start, label.length);
        if (!type)
            return out;
        out = put_value(out, type, info->bytes + at);
        at = end_of_value(type, info, at);
    }
}
