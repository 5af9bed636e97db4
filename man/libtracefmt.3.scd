libtracefmt(3) "tracefmt"

# NAME

libtracefmt - read, merge, convert and analyse traces of parallel programs

# SYNOPSIS

*#include <tracefmt.h>*

cc program.c $(pkg-config --cflags --libs tracefmt)

For _libtracefmt.a_, *pkg-config --static* adds the libraries that it needs.

# DESCRIPTION

A *trf_trace* serves one job. Make it with *trf_trace_new*(), give it inputs with
*trf_add_input*(), and then do one of:

*trf_open*(), *trf_read*()
	Read the events of the kinds that you name, in time order and in batches. A batch
	is lent until the next call. Once the trace is open, *trf_location_at*(),
	*trf_function_at*(), *trf_counter_at*(), *trf_communicator_at*() and
	*trf_metadata_at*() give its definitions, and *trf_start_time*() the time from
	which the tools count.

*trf_write_stream*(), *trf_write_slog2*(), *trf_write_otf2*(), ...
	Convert it, as the tool of that format does.

*trf_report_run*()
	Run reports, named as the options of *trreport*(1), in one pass. Take their cells
	with *trf_report_table*() and *trf_table_cell*(), or render them with
	*trf_report_write*(). *trf_report_run_in_team*() shares the work among processes
	that can pass bytes to each other, as *trreport-mpi*(1) does.

*trf_check*(), *trf_diff*(), *trf_write_html*()
	Do the work of *trcheck*(1), *trdiff*(1) and *trreport --html*.

Before the job, *trf_select*() narrows the trace as *trfilter*(1) does, and
*trf_repair_clocks*() corrects its times as *trmerge --sync* does.

_tracefmt.h_ documents each function and field, and *tracefmt*(7) the model.

# ERRORS

The library never prints or exits. A job returns *TRF_OK*, *TRF_DAMAGED* or
*TRF_FAILED*, which *trf_trace_status*() also gives; after *trf_read*() returns 0, ask
it whether that was the end. *trf_notice_at*() lists what the library has to say.

Use a handle from one thread at a time. The library starts threads of its own unless
*trf_set_threads*() says 1. It installs no signal handler; see *trf_abandon_outputs*().

# EXAMPLE

```
@example bytes_sent
```

# SEE ALSO

*tracefmt*(7)
