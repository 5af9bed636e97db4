/* Apart from tool.c, so that the converters do not link the analyses. */
#include "common/tool.h"

int tool_report(trf_report *report)
{
    progress_clear();
    trf_status status = report ? trf_report_write(report, tool.output, tool.style) : TRF_FAILED;
    trf_report_free(report);
    return tool_finish(status);
}
