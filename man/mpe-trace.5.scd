mpe-trace(5) "tracefmt"

# NAME

mpe-trace - the logs of MPE: CLOG2, CLOG and ALOG

# DESCRIPTION

MPE is the logging library that came with MPICH; PETSc's *-log_mpe* uses it too. Its
three formats all log a _state_ as two numbered events, and a _solo event_ as one.

[[ *--from*
:[ *Files*
:[ *Content*
|  clog2
:  _\*.clog2_, clog2\_taskID=\*
:  versions CLOG-02.30 to CLOG-02.44, in either byte order
|  clog
:  _\*.clog_
:  MPE's first binary format
|  alog
:  _\*.alog_
:  Upshot's text format

A merged CLOG2 file holds a whole run, so give one at a time. The _unmerged_ files
that the ranks write in *MPE_TMPDIR* or *TMPDIR* may be given singly or together. They
are all that a killed run leaves.

# WHAT IS READ

*States* become calls, and *solo events* marks. The program's own are in the group
_User_. MPE's own, such as _MPE_Irecv_waited_ inside a wait and the flush
_CLOG_Buffer_write2disk_, are in the group _MPE_. The marks _MPE_Comm_init_ and
_MPE_Comm_finalize_ stand at *MPI_Init* and *MPI_Finalize*, and also where a
communicator is made or freed.

*Names.* The _SEND_ of CLOG and ALOG is *MPI_Send*. The first definition of an id
holds. In CLOG2, an id without one gets MPE's built-in name if it has one; else an id
from 0 to 4999 starts (even) or ends (odd) _state N_, and any other is _event N_. In
CLOG and ALOG, an id that no state uses is a solo event, but for the built-in ids
of a damaged CLOG file.

*Colours* are X11 names. A _:pattern_ after the name is ignored.

*Info values* follow the format of their state or event, with *%h*, *%d*, *%l*, *%x*,
*%X*, *%e*, *%E* and *%s*; bytes that do not fit it are left out. Info without a
format is kept if it is a C string of printable ASCII. The number and comment of a
CLOG or ALOG event become _data=N text=COMMENT_, with the comment cut at 58 bytes.

*Messages* in CLOG2 have world ranks and a communicator. Both ends have the true size,
which pairs receives that were completed out of posting order.

*Timelines* are the threads of a rank, or ALOG's tasks. CLOG2 gives the first 20 bytes
of each rank's host name.

# WHAT MPE DOES NOT RECORD

- *MPI_Init* and *MPI_Finalize* as calls, and any call newer than MPI-2, such as a
  non-blocking collective.
- The root or size of a collective.
- Which request a receive was posted with, and when a send completed. Two receives of
  one size, sender and tag that complete out of order pair crosswise.
- The size of a message of 2 GiB or more, which wraps around in 32 bits. It is unknown
  if it comes out negative, and else too small.
- Which of two inter-communicators between the same groups a message was sent on.
- Clock drift. One offset for each rank is estimated at *MPI_Finalize*, so messages
  often seem to arrive before they were sent. The files of a killed run lack even that.
- Whatever was still in a rank's buffer, 8 MiB by default, when it was killed.
- In one rank's unmerged file: the other members of a communicator but the world, so
  such peers are unknown; and definitions that another rank made.
- In CLOG and ALOG: communicators. A peer is taken for a world rank, which is wrong on
  any other communicator.

# CLOG2

A file is a preamble of 1024 bytes, blocks of one size, and a table of communicators.
The preamble is a run of terminated strings: the version, then keys and values.
_is_big_endian=_, _is_finalzed=_ (merged), _block_size=_, _max_comm_world_size=_ and
_commtable_fptr=_ are used.

Records never cross the end of a block. Each starts with a time in seconds (a double),
then the communicator, the writer's rank in it, its thread and the type (32 bits each).

[[ *Type*
:] *Bytes*
:[ *Record*
|  0, 1
:  24
:  end of the log, and of a block
|  2
:  136
:  state: its two event ids, colour, name and format
|  3
:  128
:  solo event: its id, colour, name and format
|  5
:  32
:  event
|  6
:  64
:  event with 32 bytes of info, which are always big-endian
|  7
:  48
:  send (-101) or receive (-102): peer, tag and size
|  9
:  72
:  a rank's place in a new communicator, and its uuid
|  11
:  32
:  clock offset, which a merged file has applied already
|  4, 8, 10
:  64, 40, 72
:  constant, collective and source line; skipped

Definitions come anywhere, and those of MPI calls last. So a file is read twice, and a
pipe or gzip file goes through a temporary file.

# CLOG

Big-endian blocks of 1024 or 65536 bytes, with no preamble. A record starts with a time
in seconds, its type, its length in units of 8 bytes and the world rank. Type 1 is an
event, 2 a message, 5 and 6 define an event and a state, and -1 and -2 end a block and
the log. Names are cut at 15 bytes.

# ALOG

One record a line, in any order of time:

```
type process task data cycle microseconds [comment]
```

Types from -1 to -100 are headers: -2 gives the number of events, -7 the last time, -9
the name of event _data_, -11 the time at which the timer wraps around and _cycle_ goes
up, and -13 a state from event _task_ to event _data_, with a colour and a name.

In CLOG and ALOG, events -101 and -102 are a send and a receive: _data_ is the peer,
and the comment holds the tag and the size.

# DAMAGE

At a cut, a record of unknown type or one that cannot be right, the tools name the
place and the cause, use the events before it and exit with status 1. Later events are
left out, because calls and messages would pair wrongly across the gap; CLOG2's later
definitions are still used. An empty unmerged file is left out with status 1. A bad
preamble is status 2.

# LIMITS

A block of CLOG2 may have 1 GiB, and a line of ALOG 1 MiB. The limits of *tracefmt*(7) hold
too.

# SEE ALSO

*trinfo*(1), *trdump*(1), *tr2slog2*(1), *tracefmt*(7)
