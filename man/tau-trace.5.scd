tau-trace(5) "tracefmt"

# NAME

tau-trace - TAU's .trc and .edf files, as tracefmt reads them

# FILES

With *TAU_TRACE=1*, each thread writes _tautrace.NODE.CONTEXT.THREAD.trc_, and each
process _events.NODE.edf_, which names its event ids. NODE is the rank. A merged trace,
such as _tau.trc_ and _tau.edf_, has the same two formats and need not be sorted.

A _.trc_ has no header. It is an array of records: id, node, thread, parameter and
microseconds, in 24 or 32 bytes and either byte order. An _.edf_ is text, with a line
_ID GROUP TAG "NAME" KIND_ for each id.

The _.edf_ is looked for beside its trace: _events.NODE.edf_ for a per-thread file,
and _NAME.edf_ or _tau.edf_ for any other _NAME.trc_. An _.edf_ among the arguments, or
after *-e*, is used instead. Without any _.edf_, only messages can be read.

TAU keeps no list of a run's files. When all of a folder's are given, a rank that has an
_.edf_ or other threads but no first thread is damage, and a gap among the ranks gets a
note. A new run leaves the surplus files of a larger one behind: a file that ends before
rank 0 begins is refused, or, if it is of another host and so of another clock, noted.

# WHAT BECOMES OF IT

*Functions*
	lose trailing blanks, their source position and the mark _[THROTTLED]_.
	"MPI_Send()" becomes MPI_Send, and the prototype of an OpenCL, CUDA or HIP call
	its name. _.TAU application_ and _FLUSH_ are in the group TRACER, and are not work.

*MPI_Init*
	lasts until TAU has synchronised its clocks, which it does outside any state.

*User events*
	are one counter reading each, not three records. So is each further metric of
	*TAU_METRICS*. Those named _key | value_ are metadata, and give the host name.

*Messages*
	have their true size also above 64 MiB, where the record wraps.

*Command queues*
	are device timelines of their rank. A thread is one if it holds the device's half
	of a copy or a state of the group TAU_GPU_KERNEL, or if it works and starts before
	its process's first thread. Each copy is counted once, with its size; TAU's own
	counters "Bytes copied ..." fire twice. Where a process uses several OpenCL devices,
	its queues are named as in "device 1 queue 3".

*Time*
	is held still where it steps back within a thread, as it often does by some
	microseconds. It is taken to be microseconds, so the first of *TAU_METRICS* must be
	a time.

# WHAT TAU DOES NOT RECORD

- Communicators, the roots of collectives, and requests. Messages with the same ends
  and tag pair in the order in which their receives completed.
- The true size in a receive that a wait completes; the sender's is used.
- Tags above 65535, which wrap.
- The receive of *MPI_Mrecv*, and the target and size of one-sided calls.
- The calls of a throttled function after the first 100,000. Their messages remain.
  *TAU_THROTTLE=0* turns this off.
- The peers of spawned processes, which all read as rank 0. This counts as damage.
- Anything still in its buffers when a job is killed.

TAU does not align the clocks of different hosts, and aligns a device's only once. Since
2022 it runs a barrier, _MPI Collective Sync_, inside most collectives.
*tau_multimerge* corrupts device copies; read the per-thread files instead.

# LIMITS

A record has room for ranks and threads up to 65,535, so a trace with higher ranks cannot
be written in this format. A file may hold 1,000,000 threads, and an _.edf_ 4,000,000
definitions in lines of up to 1 MiB.

# SEE ALSO

*trmerge*(1), *tracefmt*(7)
