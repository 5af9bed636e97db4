/* The reader of STF, which the Intel Trace Collector writes. See stf-trace(5). */
#ifndef TRF_READ_STF_STF_H
#define TRF_READ_STF_STF_H

#include "io/input.h"
#include "model/trace.h"
#include "read/stf/records.h"

#define STF_INDEX_MAGIC "STF@"
#define STF_SINGLE_MAGIC "SSTF"

enum { STF_MAGIC_BYTES = 4, STF_READ_BYTES = 128 << 10 };
enum { STF_COMMUNICATOR_IDS = 1 << 16, STF_OPERATION_IDS = 1 << 8 };

typedef enum {
    STF_UNDESCRIBED,
    STF_ANCHORS,
    STF_DECLARATIONS,
    STF_STATISTICS,
    STF_CALLS,
    STF_MESSAGES,
    STF_COLLECTIVES,
    STF_OTHER_EVENTS
} stf_content;

typedef struct {
    const char *suffix; /* with its dot */
    stf_content content;
    uint32_t process; /* of calls */
    trf_blob *blob;   /* NULL unless it is needed and there */
} stf_part;

typedef struct {
    bool is_defined, is_nonblocking;
    trf_collective collective;
} stf_operation;

typedef struct {
    trf_trace *trace;
    trf_input *input;
    stf_schema schema;

    /* Where the parts are */
    TRF_VECTOR(trf_blob *) blobs; /* all of them, to be freed */
    bool is_single_file;
    trf_index packed_parts; /* from a name to a blob */
    trf_blob *index;

    /* What the index says */
    TRF_VECTOR(stf_part) parts;
    TRF_VECTOR(const char *) strings;
    trf_index string_ids;

    /* What the declarations say */
    uint32_t processes, first_location;
    unsigned event_bits;
    double tick_ns;
    trf_index functions;
    uint32_t *communicators; /* by the collector's id: ours plus 1 */
    stf_operation operations[STF_OPERATION_IDS];
    int64_t message_total, collective_total; /* as the collector counted them, or TRF_UNKNOWN */
} stf_trace;

/* Finds the index, which in a single file takes reading the directory. */
bool trf_stf_open_container(stf_trace *stf);
void trf_stf_protect_part(stf_trace *stf, const stf_part *part);
/* Sets the part's blob and returns NULL, or else returns a message on why it is not there. */
const char *trf_stf_open_part(stf_trace *stf, stf_part *part);

bool trf_stf_read_index(stf_trace *stf);
bool trf_stf_read_declarations(stf_trace *stf, trf_blob *part);

static inline stf_reader stf_reader_at(const stf_trace *stf, trf_blob *part, uint64_t offset,
                                       size_t read_ahead, trf_severity severity)
{
    return (stf_reader){.schema = &stf->schema,
                        .cursor = trf_cursor_at(part, offset, read_ahead),
                        .severity = severity};
}

/* The low bits of a stored time stamp order events of one tick, and a message or a collective has
 * the very stamps of its call's enter and leave. So until the parts are merged an event's time is a
 * key: the stamp, and then whether it `ends` something, which puts it before the leave. */
static inline int64_t stf_key(uint64_t stamp, bool ends)
{
    return (int64_t)(2 * stamp + !ends) - TRF_TIME_LIMIT;
}

/* Strands whose times are keys. The calls are in order; messages and collectives are not. */
trf_strand *trf_stf_calls(const stf_trace *stf, const stf_part *part, size_t read_ahead);
trf_strand *trf_stf_communication(const stf_trace *stf);

/* Adds the strands that the trace's needs call for. */
bool trf_stf_add_strands(stf_trace *stf);

#endif
