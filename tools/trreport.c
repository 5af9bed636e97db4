#include "common/tool.h"

int main(int argc, char **argv)
{
    report_command command = start_report_tool("Profile and analyse a trace.", argc, argv);
    if (command.html)
        return tool_finish(
            trf_write_html(tool.trace, tool.output, command.names, command.tables.top));
    return tool_report(trf_report_run(tool.trace, command.names, &command.tables));
}
