/* Adds up the bytes that the traces among its arguments send. */
#include <inttypes.h>
#include <stdio.h>
#include <tracefmt.h>

int main(int argc, char **argv)
{
    trf_trace *trace = trf_trace_new();
    if (!trace)
        return TRF_FAILED;
    for (int i = 1; i < argc; i++)
        trf_add_input(trace, argv[i]);

    int64_t bytes = 0;
    const trf_event *events;
    if (trf_open(trace, TRF_KIND_BIT(TRF_SEND)) != TRF_FAILED)
        for (size_t count; (count = trf_read(trace, &events));)
            for (size_t i = 0; i < count; i++)
                bytes += events[i].value > 0 ? events[i].value : 0;

    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(trace, i)); i++)
        fprintf(stderr, "%s\n", notice->text);
    trf_status status = trf_trace_status(trace);
    if (status != TRF_FAILED)
        printf("%" PRId64 "\n", bytes);
    trf_trace_free(trace);
    return (int)status;
}
