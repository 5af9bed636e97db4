trcheck(1) "tracefmt"

# NAME

trcheck - say whether a trace is sound, and where a killed job was

# SYNOPSIS

*trcheck* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Reads the whole trace and lists what is wrong with it, each finding with its place and
what to do. A _fault_ means that part of the run is not in the trace. A _note_ is an
ordinary habit of tracers or programs that can bear on results. A _remark_ needs no
action. *tracefmt*(7) says what a _TRACE_ may be.

Findings are counted for each timeline, with the time of the first. Text shows the first
few of each kind. *--csv* and *--json* give all, as the table _findings_ with the
columns _severity_, _finding_, _rank_, _thread_, _time_s_, _count_, _detail_ and _advice_.
For a group of ranks, _rank_ is the lowest and _count_ is their number.

# FAULTS

_damaged_input_
	A file is cut, corrupt or missing.

_missing_rank_
	Messages or collectives involve a rank that is not among the inputs. A missing
	rank that nothing recorded involves cannot be told from one left out on purpose.

_unfinished_job_
	The trace ends before the job did: a rank never reached *MPI_Finalize*, and it
	called *MPI_Init*, is inside an MPI call, or is inside any call where the input is
	damaged. *MPI_Init* does not count in a selected part, or if the trace says that
	recording was switched off, as only OTF2 does. Where no *MPI_Init* is recorded, as in
	STF, whole files that end in the program's own code give only _unfinished_call_.

_deadlock_
	At the end of an undamaged trace, ranks are in blocking sends to each other.

# A KILLED JOB

With _unfinished_job_ come two kinds of note. _last_place_ gives one line for each call
that ranks were last seen in, with the time by which all of them were there. A rank is
where its main thread is, unless another of its threads is in MPI. Tracers buffer their
records, so where files are cut the ranks may have got further.

_waiting_ says who was waiting for whom. A rank in a collective waits for those that
have not reached it, and one in a blocking send for its receiver. Tracers record a
receive's source only when it ends, so for a receive *trcheck* can say only whether some
message was under way to that rank.

# NOTES

_unfinished_call_, _stray_exit_, _crossed_calls_
	Calls never return, return without having been entered, or overlap without nesting.

_unmatched_send_, _unmatched_receive_
	Messages have one end only. Some tracers never record certain calls.

_partial_collective_, _mismatched_collective_
	Some members of a communicator have no such call, or call another operation.

_backward_message_, _early_collective_, _device_clock_
	Clocks disagree, so that an effect precedes its cause. See *--sync* in *trmerge*(1).

_flush_
	The tracer stopped the program to write its buffer.

_throttled_
	The tracer stopped recording a function part-way.

_rank_gap_
	The numbers of the ranks have gaps that no *trfilter*(1) made.

_reader_note_
	Something else that was noticed in reading.

# OPTIONS

*--strict*
	Give status 1 for notes too.

@include style-options

@include input-options

@include edf-option

# EXIT STATUS

*0*
	There is no fault.

*1*
	There is a fault or, with *--strict*, a note.

*2*
	The trace could not be read.

# EXAMPLES

```
trcheck run/
trcheck --csv run/ | grep ,last_place,
trmerge --sync run/ | trcheck --strict
```

# SEE ALSO

*trinfo*(1), *trdump*(1), *trmerge*(1), *tracefmt*(7)
