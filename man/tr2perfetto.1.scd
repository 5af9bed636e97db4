tr2perfetto(1) "tracefmt"

# NAME

tr2perfetto - convert a trace for the Perfetto UI

# SYNOPSIS

*tr2perfetto* [_OPTION_...] [_TRACE_...] *-o* _FILE_

# DESCRIPTION

Writes Perfetto's protobuf format, which opens at https://ui.perfetto.dev and in
Perfetto's trace processor. An output named _\*.json_ gets Chrome's trace event JSON,
for other viewers; it is about four times as large. *tracefmt*(7) says what a _TRACE_
may be.

Times count from the first event, and are those that were recorded; but see
*--criticalpath*.

*Ranks, threads and devices*
	A rank is a process, and its threads and device queues are threads of it, in
	order. Perfetto reserves pid 0, so the pid after a rank's name is the rank
	plus 1. A UI from before June 2026 ignores the order of processes: it puts the
	rank with the most slices first, and equal ones by name. For that, rank numbers
	have leading zeros.

*Calls and marks*
	A call is a slice and a mark an instant; the group is the category. A collective
	has the arguments _root_, _bytes_, _received_ and _communicator_, as far as they
	were recorded, and values that the program attached are in _info_. A call that
	never returned ends with the last call on its timeline and has _unfinished_. Slices
	must nest, so a call that ends before one that began inside it goes to a _lane_
	beside its thread. So do calls nested over 250 deep, and device commands that the
	tracer did not record as calls.

*Messages*
	Each end is an instant, _send_ or _receive_, with _peer_, _tag_, _bytes_ and
	_communicator_. An arrow joins the two, and _arrow_ has the same number on both.
	The UI draws the arrow of the instant that is selected. To see many, drag over an
	area and tick _Show_ under _Flow Events_.

	Perfetto cannot point an arrow back in time. If the clocks put a receive before its
	send, the receive keeps its time, and the arrow ends 1 ns after the send at an
	instant _received earlier_, whose _early_ns_ says by how much.

*Copies*
	An arrow from _copy start_ to _copy end_, with _bytes_, goes the way the data went.

*Counters*
	Each counter of each timeline is a track of its rank.

A browser loads about 500 MB of protobuf or 250 MB of JSON. A note says when the
output is larger.

# OPTIONS

*--criticalpath*
	Add a track above the ranks with the critical path of *trreport*(1): a slice for
	each stay on a rank, and in it the functions. If the analysis has to repair the
	clocks, all tracks get the repaired times, and a note says by how much they moved.
	The events go through a temporary file in *TMPDIR*.

*--json*
	Write Chrome JSON, whatever the output is called.

@include selection-options

@include input-options

@include edf-option

@include exit-status

# EXAMPLES

```
tr2perfetto run/ -o run.pftrace
tr2perfetto --json run.clog2 | gzip > run.json.gz
```

# SEE ALSO

*trfilter*(1), *trmerge*(1), *tracefmt*(7)
