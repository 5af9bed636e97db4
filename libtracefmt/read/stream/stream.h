/* The reader of our own .trs streams. */
#ifndef TRF_READ_STREAM_STREAM_H
#define TRF_READ_STREAM_STREAM_H

#include "read/format.h"

typedef TRF_VECTOR(uint32_t) trf_id_map;

typedef struct {
    trf_strand strand;
    trf_trace *trace;
    trf_input *input;
    trf_blob *blob; /* in place of the input, where many are open at once */
    uint64_t offset, block_offset, blocks;
    uint32_t type; /* of the current block; 0 after a failure */
    trf_bytes body;
    const uint8_t *at; /* in the body */
    int64_t clock, last_time;
    uint64_t events;

    /* From the stream's ids to the trace's. */
    TRF_VECTOR(const char *) strings;
    trf_id_map locations;
    trf_id_map referents[TRF_REFERS_TO_COMMUNICATOR + 1];
} trf_stream_reader;

/* Fails the job, naming the current block. Returns false. */
bool trf_stream_is_corrupt(const trf_stream_reader *reader, const char *cause);
/* Reads the definitions or notices of the current block. */
bool trf_stream_read_records(trf_stream_reader *reader);

#endif
