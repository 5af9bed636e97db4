/* The framing of a .trs stream, shared by its reader and its writer. See trs(5). */
#ifndef TRF_MODEL_STREAM_FORMAT_H
#define TRF_MODEL_STREAM_FORMAT_H

#include <stdint.h>
#include <xxhash.h>

/* The line ends and the high bit show a transfer in text mode. */
#define TRF_STREAM_MAGIC "\x89TRS\r\n\x1A\n"

enum {
    TRF_STREAM_MAGIC_BYTES = 8,
    TRF_STREAM_VERSION = 1,
    TRF_BLOCK_HEADER_BYTES = 16, /* type, size, checksum */
    TRF_MAX_BLOCK_BYTES = 16 << 20
};

enum { TRF_BLOCK_DEFINITIONS = 1, TRF_BLOCK_EVENTS, TRF_BLOCK_NOTICES, TRF_BLOCK_END };
enum {
    TRF_RECORD_STRING = 1,
    TRF_RECORD_TRACE,
    TRF_RECORD_LOCATION,
    TRF_RECORD_FUNCTION,
    TRF_RECORD_COUNTER,
    TRF_RECORD_COMMUNICATOR,
    TRF_RECORD_METADATA,
    TRF_RECORD_NOTICE
};
/* A reader skips an unknown type of block or record that has this bit, and refuses any other. */
enum { TRF_STREAM_OPTIONAL = 1 << 30 };

/* The seed catches a block that is missing, repeated or given another type. */
static inline uint64_t trf_block_checksum(uint32_t type, uint64_t number, const void *body,
                                          size_t size)
{
    return XXH3_64bits_withSeed(body, size, number << 32 | type);
}

#endif
