trmerge(1) "tracefmt"

# NAME

trmerge - merge traces into one, in time order

# SYNOPSIS

*trmerge* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Merges the parts of one run. The result is a *trs*(5) stream, which every other tool
reads and which loses nothing. Events at equal times keep a fixed order: for TAU's
per-thread files, by rank and then thread.

If the output's name ends in _.trc_, or with *-m*, the result is a merged TAU trace
and its _.edf_, for TAU's own tools. What that format cannot hold is named on
standard error. All work on a device that is not a copy reads back as a kernel.
Unlike *tau_merge*, *trmerge* never takes an argument for the output.

# OPTIONS

*--sync*
	Repair clocks, so that no message arrives before it is sent. See *CLOCK REPAIR*.

*-m*, *--merged-edf* _FILE_
	Write TAU's format, with its definitions in _FILE_. The default is the output's
	name with _.edf_ for _.trc_.

*-a*, *--adjust*
	In TAU's format, shift the first time to 0.

@include input-options

@include edf-option

# CLOCK REPAIR

@include clock-repair

@include exit-status

# EXAMPLES

```
trmerge tautrace.*.trc | tr2slog2 -o out.slog2
trmerge run/ -o run.trs
trmerge run/ -o tau.trc
```

# SEE ALSO

*trs*(5), *tau-trace*(5), *tracefmt*(7)
