slog2(5) "tracefmt"

# NAME

slog2 - the files that tr2slog2 writes for Jumpshot

# DESCRIPTION

SLOG-2, version 2.0.6, holds drawables (states, arrows and events) in a tree over
time, so that the viewer reads only the nodes under its window. Numbers are big-endian
and unpadded; times are doubles, in seconds from the trace's first event. tracefmt
writes the format and does not read it.

The file has, in this order:

*Header*
	108 bytes: the version, the shape of the tree, the size of the largest block, and
	where the other parts are.

*Nodes*
	Children before their parent. A drawable is in the lowest node whose time covers
	it. A node's drawables are sorted by start, and then longest first, which is all
	that tells the viewer how states nest. For each child a node holds one preview for
	each line, or pair of lines, with the counts and the inclusive and exclusive times
	of everything below.

*Categories*
	Name, colour, the labels and types of the values in the pop-up, and the legend's
	statistics.

*Line maps*
	Which row each timeline is drawn on. See *tr2slog2*(1).

*Directory*
	The time and place of every node.

# NOTES

The format has no place for communicators, the details of collectives, requests, host
names, metadata, or a message with one end only.

Exclusive times come from the call stack, so they do not depend on the leaf size. An
arrow's size is that of the send. The ratios of an instant are 0, where the Java
converters write NaN.

# SEE ALSO

*tr2slog2*(1)
