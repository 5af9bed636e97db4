*--time* _A_:_B_
	Keep the window from _A_ up to _B_, counted from the first event. Either may be
	left out. The units are ns, us, ms, s, min and h; a bare number is seconds.

*--ranks* _LIST_, *--threads* _LIST_
	Keep these ranks, or these threads and devices of each rank: _0-3,8_ or _16-_.
	*trinfo --locations* shows the numbers.

*--function* _PATTERN_, *--group* _PATTERN_
	Keep only the functions that one of these options names. A pattern is a whole
	name, and may have the shell's wildcards. Groups match in any case.

*--drop-function* _PATTERN_, *--drop-group* _PATTERN_
	Drop these functions, even if another option keeps them.

*--min-duration* _TIME_
	Drop calls that are shorter.

*--size* _A_:_B_, *--tags* _LIST_
	Keep only messages with such a size, or one of these tags. A size range holds both
	its ends, and may be open or a single size; k, M and G count in powers of 1024.

These options may be repeated: lists, sizes and patterns add up, windows intersect, and the
last *--min-duration* counts. *trfilter*(1) says what happens at the edges.
