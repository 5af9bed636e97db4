trdump(1) "tracefmt"

# NAME

trdump - print one line for each event of a trace

# SYNOPSIS

*trdump* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Prints the events in time order. A line has the time in seconds from the first event,
the rank, the thread, the kind of event, _key_=_value_ for each field that is known,
and last the name, which may hold blanks:

```
0.371412000 1 0 enter MPI_Send
0.371436000 1 0 send peer=2 tag=7 bytes=2000
```

*tracefmt*(7) lists the kinds. The fields are:

_peer_
	The other rank of a message, or the root of a collective.

_tag_, _bytes_, _received_
	The tag; the bytes sent or copied; the bytes that a collective received.

_communicator_, _link_
	Numbers that are equal for the same communicator, and for the same request,
	message or device command.

_duration_s_
	How long a device command took, up to this time.

_value_
	A counter's reading, or the sort of a device command.

An _info_ line has its values in place of the name.

# OPTIONS

*--csv*
	Write CSV with the columns _time_s_, _rank_, _thread_, _event_, the fields above,
	and _name_.

@include selection-options

@include input-options

@include edf-option

@include exit-status

# EXAMPLES

```
trdump run/ | awk '$4 == "send" && $2 == 3'
diff <(trdump a.trs) <(trdump b.trs)
```

# SEE ALSO

*trinfo*(1), *tracefmt*(7)
