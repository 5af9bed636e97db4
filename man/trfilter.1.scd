trfilter(1) "tracefmt"

# NAME

trfilter - cut a trace down to a smaller one that is still valid

# SYNOPSIS

*trfilter* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Writes the selected part of a trace as a _.trs_ stream, which every other tool reads.
*trreport*, *trdump* and the converters take the same selection options, and need no
*trfilter* before them. An output that is named as another format, such as _x.otf2_, is
refused.

Ranks and threads keep their numbers, and those that are not selected disappear. Times
still count from the first event of the whole trace. The options are kept as metadata
under the key _Selection_. The key _Selection drops_ warns the analyses that MPI calls may be gone.

*Calls* that are open at an edge of the window are entered again at its start and left
at its end. A call that never returned stays open. If MPI calls are kept, a rank in no call at an edge
gets the mark _(edge of the window)_ there. *--min-duration* judges the whole
call, not its part in the window. The time of a dropped call becomes its caller's; the
calls and messages inside it stay. Marks are selected by name and group, as calls are.

A *message* stays if its send and its receive are both selected, and a *collective
operation* if the calls of all who took part are. A note counts those that reach beyond
the selection. The MPI calls themselves stay. An end whose partner the input never had
stays too. Requests that were cancelled or never completed a receive are left out.

A *device command* belongs to the window in which it ends. It loses the link to its
launch if only one of the two is selected.

A window that starts after the trace ends, a rank or thread that does not exist, and a
pattern that matches nothing are errors. The message shows what the trace has. So does
a note, if no message has the size or tag, or no call the least duration. A report that
reads no calls, such as *--messageprofile*, cannot tell where the trace ends, and gives
only a note for a late window.

To pair messages, and to measure calls for *--min-duration*, the events go through a
temporary file in *TMPDIR*, of about the size of the output. Nothing is written until
the whole input has been read.

# OPTIONS

@include selection-options

@include input-options

@include edf-option

@include exit-status

# EXAMPLES

```
trfilter --time 40s:41s --ranks 0-3,8 run/ -o part.trs
trfilter --min-duration 100us --drop-group Vec run.clog2 | tr2slog2 -o small.slog2
trfilter --function 'MPI_*' --size 1M: run/ | trdump
```

# SEE ALSO

*trreport*(1), *trinfo*(1), *trs*(5), *tracefmt*(7)
