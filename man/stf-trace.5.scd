stf-trace(5) "tracefmt"

# NAME

stf-trace - traces of the Intel Trace Collector, as tracefmt reads them

# DESCRIPTION

STF is what the Intel Trace Collector writes, as with *mpirun -trace*. This
description was worked out from real traces, from release 8.1.3 on. Name the
index _x.stf_, the single file, or the folder. Any of the files may be compressed
with *gzip*(1). A single file may come on standard input; an index may not.

# FILES

_x.stf_
	The index: the layouts of all records, the strings, and the list of parts.
	It begins with *STF@*.

_x.stf.dcl_
	The clock, processes, nodes, communicators and functions.

_x.stf.f.N_
	The enters and leaves of process _N_.

_x.stf.msg_
	The messages, each with both its ends.

_x.stf.cop_
	The collective operations, each with all its members.

_x.stf.sts_, _\*.anc_
	The collector's totals, and seek points. They are not read: every result comes
	from the events.

_x.prot_
	The collector's settings. It is not a trace.

_x.single.stf_
	All the parts in one file, whatever its name. It begins with *SSTF* and ends
	with a directory of each part's blocks.

Only parts that the index declares are read, so those left by an earlier run do no
harm. Of these, a job opens those that it needs: a message profile needs no _.f.N_.
No tool overwrites a declared part.

# RECORDS

A record is one byte, its kind, and then its fields: big-endian, without padding or
length. The index begins with the name and the fields of every kind, and the reader
binds them by name. Arrays that share a count are stored one after the other.

Each part has a running clock, which every event and every _add_time_ record
advances. The low bits of a time stamp keep events of one tick in order. Time 0 is
the first event of the run.

A message lies at its earlier end, and holds receive minus send, which may be
negative. The send is the entry into the sending call. The receive is the exit from
the call that completed it, such as *MPI_Waitall*. A collective begins and ends with
each member's call.

# WHAT THE READER GIVES

Each process is a rank with one thread, and its node is its group in _All_Nodes_. A
function's group is its class. _User_Code_ spans each process, and its exclusive time
is the time outside all other calls. Messages keep the collector's pairing. The
collector's notes, such as the command line, are metadata.

Where a message is received in the tick in which it is sent, but with an earlier
stamp, its time is 0. The collector's own totals count minus one tick.

# WHAT THE COLLECTOR DOES NOT RECORD

- *MPI_Init*, and the program's own functions unless it was instrumented.
- When a receive was posted, and when a non-blocking send completed.
- A message to *MPI_PROC_NULL*; its call is there.
- The messages inside a collective.
- More than 32 bits of a size.

# DAMAGED TRACES

If a needed part with events is missing, empty, corrupt or cut off, the rest is used
and the status is 1. Parts have no end marker, so a cut between two records is told
from calls that are still open and from the collector's own counts.

The status is 2 if none of the needed parts is there, if the index or the
declarations cannot be read, or if a single file has lost its directory. The
collector writes at the end of a run, so a killed job may leave only _x.prot_.

# LIMITS

No trace with the following was available. They are refused by name, with status 2:

- The older generation of STF, with parts such as _.pr.N_, _.gop_ and _.frm_.
- More than one traced thread in a process.
- A part with the calls of several processes, or with several sorts of event.
- Raw, unpaired events, and _sub_time_ records.
- A record with a field whose type has no known size, such as a counter's value.

Other parts and records, such as scopes, file I/O and correctness reports, are left
out with a note. Collectives that do not block or that span two groups are read only
as calls. Source locations are ignored. The left size of a communicator is taken for
the size of an inter-communicator's first group.

Time stamps end at 2^62, which is six and a half days on the collector's usual clock.
The communicators may have 33,554,432 members in all, and a record 16 MiB.

# SEE ALSO

*trreport*(1), *trinfo*(1), *tracefmt*(7)
