gpu-trace(5) "tracefmt"

# NAME

gpu-trace - the logs of GPU profilers, as tracefmt reads them

# DESCRIPTION

Every tool reads Chrome JSON (*--from chrome*), the kernel logs of NVIDIA's and AMD's
profilers (*--from kernel-log*) and AMD's _.atp_ files (*--from atp*), plain or gzipped.
*trreport --deviceprofile* says what the devices did.

A queue or stream becomes a device timeline of its rank, numbered after the host's threads.
A file that does not name its rank gets the next free one, in the order of the arguments.
Host calls are tied to the work that they launched where the log has correlation numbers.

A call that overlaps another without nesting in it, or device work that runs beside other
work of its queue, goes to a further timeline whose name ends in _(overlap)_. The device
reports count that with its queue.

Any line ends, a UTF-8 byte-order mark and empty lines are accepted. UTF-16 is refused.

# CHROME JSON

A list of events, or an object with the list _traceEvents_. Events may come in any order,
_pid_ and _tid_ may be any text, and times are read exactly, to the nanosecond. Only the M
events of rocprof and the _otherData_ of *tr2perfetto* must stay before what they describe.

[[ *Phase*
:[ *Becomes*
|  X, B, E
:  A call; _cat_ is its group. An E ends the innermost B of its name.
|  i, I, R
:  A mark.
|  C
:  A counter for each number in _args_.
|  M
:  Names of timelines.
|  s, t, f
:  Nothing, except for TAU's messages.
|  others
:  Nothing; a note counts them.

Each _pid_ is a rank, except as follows.

*PyTorch*
	A file is one rank, _distributedInfo.rank_, so the files of a job merge.
	_baseTimeNanoseconds_ is added to all times. The categories _kernel_, _gpu_memcpy_ and
	_gpu_memset_ are device work, and _cuda_runtime_ and _cuda_driver_ calls to the runtime.
	Annotations and waits on a stream are calls there, but not work.

*rocprof*
	A file is one rank. Times are _BeginNs_ and _EndNs_. An HSA _async-copy_ has neither
	direction nor size, so its kind is _other_. Launches are not tied to their work.

*tau_trace2json -chrome*
	Names are read as in TAU's own files. A thread is a queue only if it has a copy, and
	copies have no size. A user event keeps its three readings. A receive does not name its
	sender, and stays unmatched if that cannot be told. TAU's _.trc_ files say more.

*tr2perfetto --json*
	Ranks, threads, devices, calls, messages, copies, counters and marks read back.
	Communicators, collective operations, launches, info values and metadata do not.

A file that is cut off, lacks its closing bracket, or stops being JSON (as at _NaN_) is
damaged: the events before are used, and the status is 1. So is one with an event whose
times are unusable; only that event is left out.

# KERNEL LOGS

Columns are found by name, in any order and case; a blank may stand for _\__ or _-_.
Lines before the header are skipped.

*NVIDIA's command-line profiler* (COMPUTE_PROFILE=1), CUDA or OpenCL
	Key-value or CSV rows with _method_ and _gputime_, and perhaps _gpustarttimestamp_,
	_gpuendtimestamp_, _streamid_ and _memtransfersize_. By default it records no
	timestamps. Such a log gives the profiles and *trinfo*; whatever needs a timeline,
	selection and _.trs_ included, refuses it with status 2.

*nvprof --csv --print-gpu-trace*, with or without *--print-api-trace*
	Each process of each file is a rank.
	The row of units must follow the header. Sizes are binary, and as exact as their six
	decimals. Migrations of unified memory are copies, on a timeline of their own. Rows
	without a duration, such as the host's page faults, are left out with a note.

*rocprof --timestamp on*
	_KernelName_, _BeginNs_, _EndNs_, _gpu-id_ and _queue-id_.

*rocprofv3 --output-format csv*
	The kernel, memory copy, API and marker traces. Files whose paths differ only in that
	part of the name are one rank. Its JSON is not Chrome JSON, and is not read.

Cells may be separated by commas, semicolons, tabs or bars, and numbers may have a decimal
comma. Separators of thousands, and timestamps that a spreadsheet has turned into
_8.8E+15_, are refused. A last row that is cut off gives status 1, and any other bad row
status 2.

# AMD .ATP

This reader follows AMD's documentation and the source of its writer. It has not met a real
file.

It reads the header, the OpenCL timestamp section and the performance markers. The header
becomes metadata, without the environment. HSA sections, and commands for which the device
gave no times, are left out with a note. A bad line ends its section, with status 1.

# LIMITS

[[ A JSON string, number or run of blanks
:] 4 MiB
|  Levels of JSON nesting
:  256
|  Series in one counter event
:  256
|  A line of a log
:  1 MiB
|  Further timelines for what overlaps on one
:  4,096

Input past these is refused. The first 4,096 entries of _otherData_ become metadata, and
the first 1,024 columns of a log are looked at.

# SEE ALSO

*trreport*(1), *tr2perfetto*(1), *tracefmt*(7)
