tr2otf2(1) "tracefmt"

# NAME

tr2otf2 - convert a trace for Vampir, Scalasca and ViTE

# SYNOPSIS

*tr2otf2* [_OPTION_...] [_TRACE_...] *-o* _NAME.otf2_

# DESCRIPTION

Writes any trace as an OTF2 archive: the anchor _NAME.otf2_, the definitions
_NAME.def_, and the folder _NAME_ with two files for each timeline. An archive cannot
go to standard output, so *-o* is needed.

The three names appear together or not at all, and replace only an archive that
*tr2otf2* wrote. So *tr2otf2 ring/ -o ring.otf2* is refused: its folder would be the
input.

Times are kept as recorded. Where clocks disagree, pass the trace through
*trmerge --sync* first: ViTE 1.2 aborts if a receive comes before the first send. It
also draws no arrow on a communicator that renumbers the ranks.

Scalasca 2.6 needs every rank and both ends of every message, and refuses an
inter-communicator. It finds no wait in a collective whose root the tracer left out.

Reading the archive back gives the same tables as the input.
Only MPE's info values are lost. A note counts them, and whatever other tools will see
differently; *otf2-trace*(5) has the list.

With more than 8 timelines the events pass through a temporary file, in *TMPDIR*.

# OPTIONS

@include input-options

@include edf-option

# SELECTION

@include selection-options

@include exit-status

# EXAMPLES

```
tr2otf2 run/ -o converted.otf2 && vite converted.otf2
trmerge --sync run.clog2 | tr2otf2 --ranks 0-15 -o first16.otf2
```

# SEE ALSO

*otf2-trace*(5), *tr2slog2*(1), *tr2perfetto*(1), *tracefmt*(7)
