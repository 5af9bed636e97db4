trinfo(1) "tracefmt"

# NAME

trinfo - say what is in a trace

# SYNOPSIS

*trinfo* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Reads the whole trace and prints its format, its numbers of ranks, threads, devices
and nodes, its span, and its numbers of events and definitions. What the reader
noticed about the tracer's habits goes to standard error. *tracefmt*(7) says what a
_TRACE_ may be.

# OPTIONS

*--locations*
	List the timelines, with the columns _rank_, _thread_, _kind_, _node_, _events_,
	_calls_, _first_s_, _last_s_ and _name_.

*--metadata*
	List what the tracer noted about the run: _rank_, _key_ and _value_.

@include style-options

@include input-options

@include edf-option

@include exit-status

# EXAMPLES

```
trinfo run/
trinfo --metadata --csv run/ | grep Hostname
```

# SEE ALSO

*trdump*(1), *tracefmt*(7)
