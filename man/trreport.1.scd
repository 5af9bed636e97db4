trreport(1) "tracefmt"

# NAME

trreport - profile and analyse a trace

# SYNOPSIS

*trreport* [_REPORT_...] [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Prints a table for each report that is named; together they cost one pass over the
trace. With none named, it prints the diagnosis. *tracefmt*(7) says what a _TRACE_ may
be.

Columns that end in _\_s_ are times. In the library's tables they are integer
nanoseconds; counts, sizes and ranks are integers, names are text, and shares and rates
are reals.

# REPORTS

@include report-analyses

*--functionprofile*
	Columns: _function_, _group_, _calls_, _inclusive_s_, _exclusive_s_; the largest
	exclusive time first. Inclusive time is the time in which any call of the function
	was open on a timeline, so recursion counts once. Each moment is the exclusive time
	of the call entered last. A call that never returned counts up to the last enter or
	leave on its timeline.

	*--by* _rank_, _thread_ or _node_ splits the rows, and puts those columns first.
	*--by* _group_ gives a row for each group.

*--callpaths*
	The same for each chain of callers. Columns: _calls_, _inclusive_s_, _exclusive_s_,
	_path_. A recursive call counts on the path of the outermost call of its function,
	and a call more than 1000 functions deep on the path that reached that depth.
	The text of every path is held in memory; for very many deep paths, select with
	*--min-duration*. *--by* _rank_, _thread_ or _node_ splits the rows.

*--messageprofile*
	MPI's point-to-point messages. Columns: _sender_, _receiver_, _count_, _bytes_,
	_total_s_, _min_s_, _max_s_. Count and bytes are those of the sends. Times run from
	the send to the end of the receive, as recorded, for messages with both ends.

	*--by* _node_ names nodes in place of ranks. *--by* _tag_ has the column _tag_ in
	place of the first two, and *--by* _size_ has _from_bytes_ and _to_bytes_, a class
	for each power of two.

*--latency*
	Fits time = latency + bytes / bandwidth, within nodes and between them. Columns:
	_link_, _count_, _size_classes_, _latency_s_, _bytes_per_second_, _worst_error_.
	Only the fastest message of each size class is fitted, since the others also waited.
	The error is the largest relative distance of one of those from the line. The fit is
	left empty, with a note, if clocks disagree, or unless most size classes, and at least
	three, lie within 50% of a rising line.

*--collopprofile*
	Collective operations. Columns: _operation_, _rank_, _count_, _total_s_,
	_bytes_sent_, _bytes_received_. Sizes are the tracer's own, and empty where it
	records none. *--by* takes _thread_, _node_, or _operation_ (also _function_) for
	all ranks together. Non-blocking collectives, *MPI_Init* and the making of
	communicators are only in the function profile.

@include report-deviceprofile

# THE HTML PAGE

*--html*, or an output named _\*.html_, gives one page that needs no other file, no
network and no script. Its size depends on its pixels, not on the number of events. The
colours are safe for colour-blind readers. Below the diagnosis come:

*Timeline*
	A row for each thread and device shows the share of computation, MPI, kernels and
	copies in up to 1,024 slices of time, with the critical path drawn on it. Beyond 256
	timelines, a row blends neighbouring ranks. If the analyses repair the clocks, the
	timeline shows the repaired times. A start that is mostly *MPI_Init* is left out.
	Choose *--time* or *--ranks* to look closer.

*Bytes sent*
	A heat map with senders in rows. Beyond 100 ranks, a cell adds up a block of them.

*Load balance*
	Computation and MPI time of each rank. Beyond 128 ranks, a bar is the mean of
	several, with a mark at the most computation among them.

*Tables*
	The first 25 rows, or *--top* _N_, of the main reports and of any other that is named.

# OPTIONS

*--html*
	Write the page described above.

*--by* _WHAT_
	Regroup the tables that offer this grouping.

*--sort* _COLUMN_
	Sort by _COLUMN_: names and ranks upwards, amounts downwards.

*--top* _N_
	Keep the first _N_ rows of each table.

@include style-options

@include input-options

@include edf-option

# SELECTION

@include selection-options

The profiles of windows that tile a trace, or of ranks that make up a run, add up to the
whole profile:

- The time of a call or a collective operation is cut at the window's edges. Its count and
  bytes go to the window in which it begins, so a row may have time and no calls.
- A message counts in full where it was sent: in that window, and for that rank.

The other reports see what *trfilter*(1) would write.

# TRACEANALYZER'S OPTIONS

Job scripts for Intel's *traceanalyzer --cli* run with only the program's name changed.
The tables have the columns above, not Intel's layout. Any of its other options gets a
message that names the nearest one here.

*--cli*
	Take *-s*_TICKS_ and *-e*_TICKS_ for the next two. *-e* is then not *--edf*.

*--starttime* _TICKS_, *--endtime* _TICKS_
	As *--time*, in nanoseconds from the first event.

*--dump* _FILE_
	As *--output*.

@include exit-status

# EXAMPLES

```
trreport --functionprofile --sort inclusive --top 10 run/
trreport --messageprofile --by size --time 40s:50s --csv run.clog2
trreport --html -o report.html run/
trreport --cli -o report.txt --messageprofile a.out.stf
```

# SEE ALSO

*trdiff*(1), *trfilter*(1), *trinfo*(1), *trreport-mpi*(1), *tracefmt*(7),
*tracefmt-analyses*(7), *tracefmt-recipes*(7)
