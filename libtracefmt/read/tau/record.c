#include "read/tau/record.h"

#include "base/bytes.h"

enum { RECORDS_JUDGED = 8, WIDE_BYTES = 32 };

_Static_assert(sizeof(trf_tau_record) == 24, "records are read straight into this struct");

static trf_tau_record convert(const uint8_t *bytes, trf_tau_layout layout)
{
    uint16_t (*load16)(const uint8_t *) = layout.big_endian ? trf_load_be16 : trf_load_le16;
    uint32_t (*load32)(const uint8_t *) = layout.big_endian ? trf_load_be32 : trf_load_le32;
    uint64_t (*load64)(const uint8_t *) = layout.big_endian ? trf_load_be64 : trf_load_le64;
    bool wide = layout.bytes == WIDE_BYTES;
    uint64_t id = wide ? load64(bytes) : load32(bytes);
    const uint8_t *place = bytes + (wide ? 8 : 4);
    const uint8_t *numbers = bytes + layout.bytes - 16;
    return (trf_tau_record){id <= INT32_MAX ? (int32_t)id : -1, load16(place), load16(place + 2),
                            (int64_t)load64(numbers), load64(numbers + 8)};
}

/* TAU itself goes by the first parameter alone, and so misreads the wide files of node 3. */
static unsigned evidence_for(trf_tau_layout layout, const uint8_t *head, size_t size)
{
    const uint64_t longest_run = UINT64_C(1) << 42; /* 50 days */
    if (size < layout.bytes)
        return 0;
    trf_tau_record first = convert(head, layout);
    if (first.parameter != TRF_TAU_INIT_PARAMETER || first.id < 0 || first.microseconds >> 52)
        return 0;
    unsigned evidence = (unsigned)(first.id == TRF_TAU_INIT_ID) + (first.microseconds > UINT32_MAX);
    for (size_t i = 1; i < RECORDS_JUDGED && (i + 1) * layout.bytes <= size; i++) {
        trf_tau_record next = convert(head + i * layout.bytes, layout);
        evidence += next.id > 0 && next.id < 1 << 24 &&
                    next.microseconds - first.microseconds + longest_run < 2 * longest_run;
    }
    return evidence;
}

trf_tau_layout trf_tau_guess_layout(const uint8_t *head, size_t size)
{
    static const trf_tau_layout layouts[] = {
        {24, false}, {24, true}, {WIDE_BYTES, false}, {WIDE_BYTES, true}};
    trf_tau_layout best = {0};
    unsigned most = 1; /* one sign alone may be chance */
    for (size_t i = 0; i < TRF_COUNT_OF(layouts); i++) {
        unsigned evidence = evidence_for(layouts[i], head, size);
        if (evidence > most) {
            most = evidence;
            best = layouts[i];
        }
    }
    return best;
}

size_t trf_tau_read_records(trf_blob *blob, trf_tau_layout layout, uint64_t first,
                            trf_tau_record *records, size_t count)
{
    if (layout.bytes == sizeof *records && !layout.big_endian)
        return trf_blob_read(blob, records, count * sizeof *records, first * sizeof *records) /
               sizeof *records;
    uint8_t bytes[TRF_TAU_MAX_RECORDS * WIDE_BYTES];
    count = trf_blob_read(blob, bytes, count * layout.bytes, first * layout.bytes) / layout.bytes;
    for (size_t i = 0; i < count; i++)
        records[i] = convert(bytes + i * layout.bytes, layout);
    return count;
}
