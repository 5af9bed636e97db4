#include "common/tool.h"

static const struct argp parser = {
    .args_doc = "[TRACE...] -o NAME.otf2",
    .doc = "Convert traces to an OTF2 archive, for Vampir, Scalasca and ViTE."
           "\vThe archive is NAME.otf2, NAME.def and the folder NAME.",
    .children =
        (const struct argp_child[]){
            {.argp = &selection_options}, {.argp = &input_options}, {.argp = &edf_options}, {0}},
};

int main(int argc, char **argv)
{
    tool_start(&parser, argc, argv);
    return tool_finish(trf_write_otf2(tool.trace, tool.output));
}
