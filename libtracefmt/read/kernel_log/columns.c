#include "read/kernel_log/columns.h"

#include "base/memory.h"

#define HAS(field) (1U << LOG_##field)
#define ROCPROF3_TIMES                                            \
    [LOG_START] = "Start_Timestamp", [LOG_END] = "End_Timestamp", \
    [LOG_CORRELATION] = "Correlation_Id"

/* The first that fits is used. */
static const trf_log_table tables[] = {
    /* NVIDIA's command-line profiler, for CUDA and OpenCL */
    {.columns = {[LOG_NAME] = "method",
                 [LOG_DURATION] = "gputime",
                 [LOG_START] = "gpustarttimestamp",
                 [LOG_END] = "gpuendtimestamp",
                 [LOG_BYTES] = "memtransfersize",
                 [LOG_QUEUE] = "streamid"},
     .required = HAS(NAME) | HAS(DURATION),
     .content = LOG_OF_DEVICE_WORK,
     .command_prefixes = {"memcpyHto", "memcpyDto", "memcpyAto", "memset32_"},
     .queue_word = "stream",
     .has_hex_times = true,
     .has_short_rows = true},
    /* nvprof --print-gpu-trace */
    {.columns = {[LOG_NAME] = "Name",
                 [LOG_START] = "Start",
                 [LOG_DURATION] = "Duration",
                 [LOG_BYTES] = "Size",
                 [LOG_UNIFIED_BYTES] = "Unified Memory",
                 [LOG_DEVICE] = "Device",
                 [LOG_CONTEXT] = "Context",
                 [LOG_QUEUE] = "Stream",
                 [LOG_CORRELATION] = "Correlation_ID"},
     .required = HAS(NAME) | HAS(START) | HAS(DURATION) | HAS(QUEUE),
     .content = LOG_OF_DEVICE_WORK,
     .command_prefixes = {"["},
     .queue_word = "stream",
     .has_unit_row = true,
     .has_id_in_name = true},
    /* nvprof --print-api-trace */
    {.columns = {[LOG_NAME] = "Name",
                 [LOG_START] = "Start",
                 [LOG_DURATION] = "Duration",
                 [LOG_CORRELATION] = "Correlation_ID"},
     .required = HAS(NAME) | HAS(START) | HAS(DURATION),
     .content = LOG_OF_HOST_CALLS,
     .has_unit_row = true,
     .has_id_in_name = true},
    {.columns = {[LOG_NAME] = "Name", [LOG_DURATION] = "Time(%)"},
     .required = HAS(NAME) | HAS(DURATION),
     .refusal = "is nvprof's summary, not a trace; record with --print-gpu-trace"},
    /* rocprof */
    {.columns = {[LOG_NAME] = "KernelName",
                 [LOG_START] = "BeginNs",
                 [LOG_END] = "EndNs",
                 [LOG_DEVICE] = "gpu-id",
                 [LOG_QUEUE] = "queue-id"},
     .required = HAS(NAME) | HAS(START) | HAS(END),
     .content = LOG_OF_KERNELS,
     .queue_word = "queue"},
    {.columns = {[LOG_NAME] = "KernelName", [LOG_DEVICE] = "gpu-id"},
     .required = HAS(NAME) | HAS(DEVICE),
     .refusal = "has no times; record with rocprof --timestamp on"},
    /* rocprofv3 */
    {.columns = {[LOG_NAME] = "Kernel_Name", [LOG_DOMAIN] = "Counter_Name"},
     .required = HAS(NAME) | HAS(DOMAIN),
     .refusal = "holds hardware counters, not a trace; record with rocprofv3 --kernel-trace"},
    {.columns = {[LOG_NAME] = "Kernel_Name",
                 ROCPROF3_TIMES,
                 [LOG_DEVICE] = "Agent_Id",
                 [LOG_QUEUE] = "Queue_Id"},
     .required = HAS(NAME) | HAS(START) | HAS(END),
     .content = LOG_OF_KERNELS,
     .queue_word = "queue"},
    {.columns = {[LOG_NAME] = "Direction",
                 ROCPROF3_TIMES,
                 [LOG_DEVICE] = "Destination_Agent_Id",
                 [LOG_SOURCE] = "Source_Agent_Id"},
     .required = HAS(NAME) | HAS(START) | HAS(END),
     .content = LOG_OF_COPIES},
    {.columns = {[LOG_NAME] = "Function",
                 ROCPROF3_TIMES,
                 [LOG_THREAD] = "Thread_Id",
                 [LOG_DOMAIN] = "Domain"},
     .required = HAS(NAME) | HAS(START) | HAS(END),
     .content = LOG_OF_HOST_CALLS},
};

/* Returns what follows the closing quote, or NULL if there is none. */
static const char *unquote(const char *at, const char *end, char **room)
{
    for (const char *quote; (quote = memchr(at, '"', (size_t)(end - at))); at = quote + 2) {
        *room = mempcpy(*room, at, (size_t)(quote - at));
        if (quote + 1 == end || quote[1] != '"')
            return quote + 1;
        *(*room)++ = '"';
    }
    return NULL;
}

void trf_log_split(trf_span line, char separator, char *room, trf_log_row *row)
{
    const char *end = line.start + line.length;
    row->count = row->written = 0;
    row->has_open_quote = false;
    for (const char *at = line.start; at;) {
        while (at < end && *at == ' ')
            at++;
        bool is_quoted = at < end && *at == '"';
        const char *start = is_quoted ? room : at;
        if (is_quoted && !(at = unquote(at + 1, end, &room))) {
            row->has_open_quote = true;
            return;
        }
        const char *stop = memchr(at, separator, (size_t)(end - at));
        trf_span cell = trf_trim((trf_span){start, (size_t)((is_quoted ? room
                                                             : stop    ? stop
                                                                       : end) -
                                                            start)});
        if (row->written < TRF_LOG_MAX_COLUMNS)
            row->cells[row->written] = cell;
        row->written++;
        row->count = cell.length ? row->written : row->count;
        at = stop ? stop + 1 : NULL;
    }
}

static int folded(char letter)
{
    return letter == ' ' || letter == '-'   ? '_'
           : letter >= 'A' && letter <= 'Z' ? letter | ' '
                                            : letter;
}

/* "Correlation Id" is Correlation_ID. */
static bool names_column(trf_span cell, const char *name)
{
    size_t at = 0;
    while (at < cell.length && name[at] && folded(cell.start[at]) == folded(name[at]))
        at++;
    return at == cell.length && !name[at];
}

static bool find_columns(const trf_log_row *row, trf_log_header *header)
{
    unsigned found = 0;
    for (size_t field = 0; field < LOG_FIELD_COUNT; field++) {
        const char *name = header->table->columns[field];
        header->columns[field] = SIZE_MAX;
        for (size_t i = TRF_MIN(row->count, (size_t)TRF_LOG_MAX_COLUMNS); name && i-- > 0;) {
            if (names_column(row->cells[i], name)) {
                header->columns[field] = i;
                found |= 1U << field;
            }
        }
    }
    return (found & header->table->required) == header->table->required;
}

bool trf_log_read_header(trf_span line, char *room, trf_log_row *row, trf_log_header *header)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        trf_log_split(line, *separator, room, row);
        for (size_t i = 0; row->count > 1 && i < TRF_COUNT_OF(tables); i++) {
            trf_log_header tried = {
                .table = &tables[i], .separator = *separator, .width = row->count};
            if (find_columns(row, &tried)) {
                *header = tried;
                return true;
            }
        }
    }
    return false;
}
