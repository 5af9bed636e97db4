tracefmt(7) "tracefmt"

# NAME

tracefmt - the tools, their manners, and the model of a trace

# TOOLS

[[ *trinfo*(1)
:[ What is in this trace?
|  *trreport*(1)
:  Why was the run slow? Profiles and analyses.
|  *trreport-mpi*(1)
:  The profiles, in an MPI job on the cluster.
|  *trcheck*(1)
:  Is the trace sound? Where was a killed job?
|  *trdiff*(1)
:  What changed between runs?
|  *trmerge*(1)
:  Many files to one trace; clock repair.
|  *trfilter*(1)
:  A smaller trace that is still valid.
|  *trdump*(1)
:  One line an event.
|  *tr2perfetto*(1), *tr2slog2*(1), *tr2otf2*(1)
:  For Perfetto; Jumpshot; Vampir, Scalasca and ViTE.

Each takes *--help* and *--version*. *tracefmt-recipes*(7) has a command for each common
task.

# INPUTS

A _TRACE_ is a file, a directory, or standard input (no argument, or *-*). The format is
told from the content, and gzip is undone. Several inputs are parts of one run, and
are merged; no two may hold the same timeline.

[[ *--from*
:[ *Format*
|  tau
:  TAU: *tau-trace*(5)
|  stf
:  Intel Trace Collector: *stf-trace*(5)
|  clog2, clog, alog
:  MPE: *mpe-trace*(5)
|  otf2
:  Score-P, EZTrace and others: *otf2-trace*(5)
|  chrome, kernel-log, atp
:  GPU profilers: *gpu-trace*(5)
|  trs
:  Our own stream: *trs*(5)

No name inside a file leads out of the trace's folder, though symbolic links are followed.
A file that is cut off gives its whole part and status 1, or status 2 if it is a stream or
nothing can be read without the rest. Kernel logs and _.atp_ files have no end mark: a cut
between their rows or sections cannot be seen, and a last line without a line end is used,
with a note.

# OUTPUTS

Results go to standard output or to *-o*, and all else to standard error. A file given
with *-o* appears whole or not at all, also on a signal or a full disk. It is never a
file of the input, nor an existing file that is named as only a tracer names them.
Binary output to a terminal is refused. Only SIGKILL or a crash can leave an unfinished
output behind, under a name that starts with _.tracefmt-_.

A message on standard error is a _note_, which bears on the result; _damaged_, for a part
of the input that could not be used (status 1); or an _error_ (status 2). A tracer's
ordinary habits are not damage. Damage travels with a stream, so the last tool of a
pipeline has the status of the whole.

Control characters and invalid UTF-8 in names are spelt _\\xNN_. In CSV, a name that a
spreadsheet would run as a formula gets an apostrophe in front.

# THE MODEL

A *location* is a timeline: a thread, a device queue, or a sensor that holds only
counters. It has a rank in MPI_COMM_WORLD, a thread number within the rank, and a node.
Peers and roots are such ranks too. *Time* is whole nanoseconds; what you see and type
counts from the first event. What a tracer does not record is unknown, not 0.

[[ *Event*
:[ *Meaning*
|  enter, leave
:  A call starts or ends.
|  send, receive
:  A message is sent, or its receive completes.
|  receive_posted, send_completed, cancelled
:  The life of a request.
|  collective_begin, collective_end
:  One rank's part in a collective.
|  launch, command
:  The host queues a kernel or copy; the device finishes it.
|  counter, mark
:  A reading; a named instant.
|  info
:  Values that the program attached to the next enter, leave or mark.

Messages pair first in, first out for each sender, receiver, communicator and tag, with
receives in the order they were posted. Where the tracer records the pairing, or exact
sizes at both ends, these decide. A leave ends the innermost open call of its function.
A call that never ends counts up to the last enter or leave of its timeline.

In the library, a function's _info_format_ is text with %h, %d and %l (integers of 16, 32
and 64 bits), %x and %X (32 and 64 bits, in hex), %e and %E (reals of 32 and 64 bits) and
%s (a 16-bit length and bytes). The values are big-endian.

# LIMITS

Input past a limit is refused with a message. Each format's page has its own limits too.

[[ Ranks
:[ 1,000,000
|  Timelines, functions, counters, communicators
:  4,000,000 each
|  Calls open at once on a timeline
:  1,000,000
|  A time, from the zero of the tracer's clock
:  146 years either way
|  A line of a text input
:  1 MiB
|  A name
:  16 KiB; a longer one is cut

A leave finds its call among the innermost 4,096, and is otherwise taken to have none.
A posted receive keeps its place in the order while at most 131,072 later ones wait
behind it; after that it pairs in the order of completion. Messages that wait for their
other end go to the temporary file, but memory grows with the number of different
senders, receivers and tags that wait at once. The tools need Linux on a little-endian
processor, and read traces of either byte order.

A C++ name that was crafted to nest back references in a pack expansion can keep
libiberty's demangler busy without end. Put a time limit on jobs that read untrusted files.

# ENVIRONMENT

*TMPDIR*
	Where data goes that outgrows memory, and pipes or gzip files that must be read
	more than once. The default is _/tmp_. The file has no name, so it never outlives
	the tool.

@include exit-status

# SEE ALSO

*tracefmt-analyses*(7), *libtracefmt*(3)
