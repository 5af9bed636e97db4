#include "read/format.h"

// clang-format off
#define FORMATS(X) \
    X(trf_stream_format) \
    X(trf_tau_format) \
    X(trf_stf_format) \
    X(trf_otf2_format) \
    X(trf_clog2_format) \
    X(trf_clog_format) \
    X(trf_alog_format) \
    X(trf_chrome_format) \
    X(trf_kernel_log_format) \
    X(trf_atp_format) \
    /* one line a format */
// clang-format on

#define DECLARE(format) extern const trf_format format;
#define LIST(format) &(format),

FORMATS(DECLARE)

const trf_format *const trf_formats[] = {FORMATS(LIST) NULL};
