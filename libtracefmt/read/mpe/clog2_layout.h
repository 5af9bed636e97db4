/* The bytes of a CLOG2 file: its preamble, blocks and records. See mpe-trace(5). */
#ifndef TRF_READ_MPE_CLOG2_LAYOUT_H
#define TRF_READ_MPE_CLOG2_LAYOUT_H

#include "base/bytes.h"
#include "base/text.h"
#include "io/blob.h"

typedef enum {
    CLOG2_END_OF_LOG,
    CLOG2_END_OF_BLOCK,
    CLOG2_STATE_DEFINITION,
    CLOG2_EVENT_DEFINITION,
    CLOG2_CONSTANT,
    CLOG2_BARE_EVENT,
    CLOG2_INFO_EVENT,
    CLOG2_MESSAGE,
    CLOG2_COLLECTIVE,
    CLOG2_COMMUNICATOR,
    CLOG2_SOURCE,
    CLOG2_TIME_SHIFT,
    CLOG2_TYPE_COUNT
} clog2_type;

enum {
    CLOG2_PREAMBLE_BYTES = 1024,
    CLOG2_HEADER_BYTES = 24,
    CLOG2_LONGEST_RECORD = 136,
    CLOG2_INFO_BYTES = 32
};

/* Offsets in a record. */
enum {
    CLOG2_COMMUNICATOR_AT = 8,
    CLOG2_RANK_AT = 12,
    CLOG2_THREAD_AT = 16,
    CLOG2_TYPE_AT = 20,
    CLOG2_ID_AT = 24, /* of an event or a message */
    CLOG2_INFO_AT = 32,
    CLOG2_PEER_COMMUNICATOR_AT = 28,
    CLOG2_PEER_AT = 32,
    CLOG2_TAG_AT = 36,
    CLOG2_SIZE_AT = 40
};

typedef struct {
    trf_blob *blob;
    char version[16];
    bool is_big_endian, is_merged;
    uint32_t block_bytes;
    int32_t ranks;
    uint64_t table; /* offset of the communicator table; 0 if it has none */
} clog2_layout;

/* Fills in all but the blob, which is set. */
bool trf_clog2_read_preamble(clog2_layout *layout);
/* Whether the file holds all of its communicator table, which is the last thing in it. */
bool trf_clog2_has_whole_table(const clog2_layout *layout);

static inline int32_t clog2_integer(const uint8_t *at, bool is_big_endian)
{
    return (int32_t)(is_big_endian ? trf_load_be32(at) : trf_load_le32(at));
}

static inline double clog2_real(const uint8_t *at, bool is_big_endian)
{
    return trf_double_from_bits(is_big_endian ? trf_load_be64(at) : trf_load_le64(at));
}

/* The writer's rank, if it is under `ranks` and logs on the world from thread 0. Else TRF_NONE. */
static inline uint32_t clog2_plain_rank(const uint8_t *record, uint32_t ranks, bool big)
{
    uint32_t rank = (uint32_t)clog2_integer(record + CLOG2_RANK_AT, big);
    uint32_t others =
        trf_load_le32(record + CLOG2_COMMUNICATOR_AT) | trf_load_le32(record + CLOG2_THREAD_AT);
    return !others && rank < ranks ? rank : TRF_NONE;
}

/* With its header. 0 for an unknown type, and for the two that end a block. */
static inline size_t clog2_record_bytes(int32_t type)
{
    static const uint8_t bytes[CLOG2_TYPE_COUNT] = {0, 0, 136, 128, 64, 32, 64, 48, 40, 72, 72, 32};
    return (uint32_t)type < CLOG2_TYPE_COUNT ? bytes[type] : 0;
}

typedef struct {
    uint64_t offset;
    char cause[96]; /* empty if there is no fault */
} clog2_fault;

/* Keeps whichever fault comes first in the file. */
void trf_clog2_fault(clog2_fault *fault, uint64_t offset, const char *format, ...) TRF_PRINTF(3);

/* Goes through the records of some blocks. */
typedef struct {
    const clog2_layout *layout;
    trf_cursor cursor; /* the caller moves `at` over the records that it has used */
    uint64_t block_end, end;
    bool at_end_of_log;
    clog2_fault fault;
} clog2_walk;

/* `start` is that of a block. Free the walk's cursor. */
clog2_walk trf_clog2_walk(const clog2_layout *layout, uint64_t start, uint64_t end,
                          size_t read_ahead);
/* Moves to the next record, and returns an address before which any record that starts is whole.
 * The caller stops at one whose size is 0. NULL at the end, or at a fault. */
const uint8_t *trf_clog2_next_records(clog2_walk *walk);
/* False if there is no next block. */
bool trf_clog2_skip_block(clog2_walk *walk);

#endif
