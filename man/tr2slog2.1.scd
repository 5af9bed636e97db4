tr2slog2(1) "tracefmt"

# NAME

tr2slog2 - convert a trace for Jumpshot

# SYNOPSIS

*tr2slog2* [_OPTION_...] [_TRACE_...] *-o* _FILE.slog2_

# DESCRIPTION

Each call becomes a state, each matched message or device copy an arrow, and each
counter reading or mark an event. A function has the same colour in every trace,
unless the program chose one. A name of over 44 bytes is shortened in the legend, and
is whole in the pop-up.

A message keeps its recorded times, so it points backwards where clocks disagree;
*trmerge --sync* repairs that. A copy always points forwards: from the host's call to
the end of the copy on the device, or from its start on the device to the host.

Jumpshot labels rows with numbers only:

- With one timeline a rank, the label is the rank.
- With threads or devices, each has a row, labelled as the corner of the window says:
  under "10\*rank+thread", row 31 is thread 1 of rank 3. The view "Ranks" in the
  ViewMap menu folds them into a tree; with over 256 timelines it is the only one.
- With over 256 ranks, where Jumpshot would hang, at most 32 groups of ranks are shown,
  each labelled with its first rank. To open one, double-click it and then press
  the toolbar's redraw button, the circle of arrows; until then the picture is that
  of the old rows. If over 65,536 pairs of timelines exchange messages, the arrows
  of the later pairs run from group to group, and name their ranks in the pop-up.

# OPTIONS

*--children* _N_, *-nc* _N_
	Children of a node of the tree. The default is 2.

*--leaf-size* _BYTES_, *-ls* _BYTES_
	Size of a leaf, with *k* or *m* if you like. The default is 64k, and grows
	with the numbers of timelines and functions up to 8m.

@include selection-options

@include input-options

@include edf-option

@include exit-status

# EXAMPLES

```
trmerge tautrace.*.trc | tr2slog2 -o out.slog2
tr2slog2 tau.trc tau.edf -o out.slog2
```

# SEE ALSO

*slog2*(5), *tr2perfetto*(1), *tracefmt*(7)
