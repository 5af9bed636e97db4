trs(5) "tracefmt"

# NAME

trs - the stream that flows between the tools of tracefmt

# DESCRIPTION

A _.trs_ stream holds one trace in time order, and loses nothing of the model of
*tracefmt*(7). It may be saved: every later release reads it. Numbers are
little-endian and unpadded.

It starts with the bytes 89 54 52 53 0D 0A 1A 0A and a 32-bit version, which is 1.
Blocks follow, each with a 32-bit type, the 32-bit size of its body (at most 16 MiB), a
64-bit checksum and the body. The checksum is XXH3 of the body, with the seed
(number of the block, from 0) \* 2^32 + type.

[[ *Type*
:[ *Body*
|  1
:  Records of definitions. These blocks come first.
|  2
:  Events.
|  3
:  Records of notices, which carry damage on to the next tool.
|  4
:  The end marker: the 64-bit number of events. A stream without it is refused.

A reader skips an unknown type of block or record if bit 30 of the type is set, and
otherwise refuses the stream. It ignores extra fields at the end of a record.

# RECORDS

A record is a 32-bit type, the 32-bit size of the rest, and 32-bit fields. Strings count
from 1 in the order of their records, and 0 is none; other definitions count from 0.
Enumerations are those of _tracefmt.h_.

[[ *Type*
:[ *Record*
:[ *Fields*
|  1
:  string
:  its bytes
|  2
:  trace
:  format, start time (64 bits)
|  3
:  location
:  rank, thread, kind, name, node
|  4
:  function
:  name, group, source, info format, role, colour, throttled
|  5
:  counter
:  name, unit, 1 if real + 2 if it accumulates
|  6
:  communicator
:  name, id (64 bits), size, first group, members
|  7
:  metadata
:  rank, key, value
|  8
:  notice
:  severity, the bytes of its text

# EVENTS

An event is a zero byte and the 40 bytes of *trf_event*, or else 64 bits:

[[ *Bits*
:[ *Content*
|  0-5
:  kind
|  6-7
:  how many of the parts below follow; those left out are 0
|  8-23
:  ref + 1
|  24-39
:  location
|  40-63
:  nanoseconds since the event before in the block, or since 0

The parts are: the value as a signed 32-bit number; bytes 16 to 23 of *trf_event* (peer
and tag); and its bytes 24 to 31 (link, a zero byte, operation and flags).

# SEE ALSO

*trmerge*(1), *libtracefmt*(3)
