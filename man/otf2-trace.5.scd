otf2-trace(5) "tracefmt"

# NAME

otf2-trace - OTF2 archives, as tracefmt reads and writes them

# DESCRIPTION

OTF2 is what Score-P, EZTrace and APEX write. tracefmt reads and writes it through
libotf2. Name the anchor file or the folder that holds it. An archive cannot come on
standard input, and its files cannot be compressed.

# FILES

_NAME.otf2_
	The anchor. _NAME_ is _traces_ for Score-P and _eztrace_log_ for EZTrace.

_NAME.def_
	The clock, locations, regions, communicators and metrics.

_NAME/ID.evt_
	The events of location _ID_. Files of locations that are not defined are ignored.

_NAME/ID.def_
	That location's clock offsets, and the mapping from its own ids to the global ones.

# WHAT THE READER GIVES

Timelines
	A rank is a position in MPI's list of locations, or without MPI the order of the
	processes. Its other threads, accelerator streams and metric locations are numbered
	from 1. Clock offsets are applied, and ticks are cut to whole nanoseconds.

Calls
	Regions of one name are one function. A region is MPI's by its paradigm or its name.
	A flush of the tracer's buffer is a call of _TRACE BUFFER FLUSH_, and a mark
	_MEASUREMENT OFF_ stands where recording was switched off. Calling contexts become
	calls; a sampled stack is taken to last until the next sample.

Messages
	Peers and roots are world ranks, also on inter-communicators. Receives match in the
	order in which they were posted. A cancelled request and a message to
	*MPI_PROC_NULL* are not traffic.

Devices
	A region on an accelerator stream is a kernel. A one-sided transfer to or from a
	stream is a copy.

Counters
	Each member of a metric is a counter, scaled by its exponent.

One-sided transfers between processes, non-blocking collectives, file I/O, locks and
tasks are read only as the calls that hold them.

# WHAT THE TRACERS DO NOT RECORD

- The messages inside a collective. Its sizes are the tracer's own: Score-P multiplies
  the buffer by the partners, and EZTrace does not.
- Score-P: the program's own functions unless it was instrumented or sampled, and an
  OpenMP worker outside parallel regions.
- EZTrace 2.0: the completion of an ordinary request, so a message received with
  *MPI_Irecv* has no time; either message of *MPI_Sendrecv*; and clock offsets.
- APEX: one name for a task. Its leave may have another, so each leave ends the call
  entered last, under the name that it began with.

# WHAT TR2OTF2 WRITES

A tick is a nanosecond. A location's id is _thread_ \* 2^32 + _rank_, as with Score-P.
Groups of functions are groups of regions, counters are metrics, metadata are
properties, and a device copy is a one-sided transfer. Messages of a tracer that names
no communicator are on communicator 0, which holds all ranks.

Other tools need regions that nest and hold every message, and a root for each rooted
collective; Scalasca needs more. They see these stand-ins, which our reader undoes:

[[ *In the trace*
:[ *In the archive*
|  A mark, or a leave without an enter
:  A call of no length
|  A call that never returns
:  It ends at the last event of its timeline
|  Calls that overlap without nesting
:  The inner ones are split
|  A message outside any call
:  It lies in _(outside any call)_
|  An unknown size or peer
:  0 bytes, or 1 in a collective; the rank itself
|  A rank without *MPI_Init* or *MPI_Finalize*
:  A call of no length at its start or end
|  MPE's _MPE_Irecv_waited_
:  Parameter records
|  A collective with an unknown root
:  The call, and parameter records
|  A rank whose part is missing
:  An empty location, _(not in the trace)_

What OTF2 has no field for is kept in attributes and properties named *TRACEFMT::*\*, in
parameter records and in the descriptions of regions. The reader heeds them only if the
anchor names tracefmt as the creator. Damage to the input is among them, so an archive
made from a killed run is read with status 1.

# DAMAGED TRACES

Each of these is named, the rest is used, and the status is 1:

- An event file is missing or empty: its timeline is left out.
- An event file is cut short: its whole chunks are used, or within the first chunk its
  whole records. libotf2 alone would read such a file without end.
- A local definition file is missing, cut or corrupt: its timeline is left out, since
  names, peers and times would be wrong. If no location defines anything, it is kept.
- A record names an undefined region, or time goes backwards: the timeline ends there.

The status is 2 if the anchor or _NAME.def_ cannot be read, or no location can. Tracers
write those two last, so nothing can be read of a killed run.

# LIMITS

Archives in SION containers are refused. A calling context may be 4,096 frames deep. A
send can be cancelled only while fewer than 65,536 are open on its timeline. An archive
is not written if it would need more than 65,536 empty locations for absent ranks.

A send still counts if its cancellation is recorded only after a later message with the
same peer, communicator and tag was received.

After a failed write libotf2 cannot free the archive, so a program that goes on loses
that memory.

# SEE ALSO

*tr2otf2*(1), *trreport*(1), *tracefmt*(7), *otf2-print*(1)
