"""Streams that trs(5) allows and no tracer writes: any event anywhere, with values at their limits.

Mutation seldom gets there, as most changes put a time out of order. The harness fills in checksums.
"""

import random
import struct

TIME_LIMIT = 2**62 - 1
ENTER, LEAVE, SEND, RECEIVE, POSTED, COMPLETED, CANCELLED, BEGIN, END = range(1, 10)
LAUNCH, COMMAND, COUNTER, MARK, INFO = range(10, 15)
STRINGS = [b"node", b"main", b"MPI_Recv", b"MPI_Barrier", b"MPI_Finalize", b"%s %d %E %l"]
ROLES = [0, 1, 1, 1, *range(2, 11)]
LOCATIONS = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 1), (1, 1, 0), (1, 2, 2)]


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<II", kind, len(body)) + body


def block(kind: int, body: bytes) -> bytes:
    return struct.pack("<II8x", kind, len(body)) + body


def definitions(start: int) -> bytes:
    records = [record(1, text) for text in STRINGS] + [record(2, struct.pack("<Iq", 1, start))]
    records += [record(3, struct.pack("<5I", *place, 0, 1)) for place in LOCATIONS]
    for number, role in enumerate(ROLES):
        name = number + 2 if number < 4 else 2
        records.append(record(4, struct.pack("<7I", name, 1, 0, 6, role, 0, 0)))
    records += [record(5, struct.pack("<3I", flags + 1, 0, flags)) for flags in range(4)]
    for first_group, members in ((0, [0, 1, 2]), (1, [1, 0]), (0, []), (0, [0, 0, -1, 7])):
        head = struct.pack("<IQII", 0, len(members), len(members), first_group)
        records.append(record(6, head + struct.pack(f"<{len(members)}i", *members)))
    return b"".join(records)


def event(rng: random.Random, time: int, kind: int, location: int, function: int) -> bytes:
    def size() -> int:
        return rng.choice([-1, 0, 8, 8, 2**32, 2**63 - 1])

    value = second = link = operation = flags = ref = 0
    if kind in (ENTER, LEAVE, MARK):
        ref = function
    elif kind in (SEND, RECEIVE, POSTED, COMPLETED, CANCELLED):
        value, link, flags = size(), rng.randrange(3), rng.choice([0, 0, 1, 2, 4, 10])
        second = rng.choice([0, 0, 1, 1, 2, 7, 2**32 - 1])
        ref = rng.choice([0, 0, 0, 1, 2**32 - 1]) if kind in (SEND, RECEIVE, CANCELLED) else 0
    elif kind == END:
        value, second, link = size(), size(), rng.randrange(-1, 3)
        operation, ref = rng.choice([1, 1, 2, 12, 13, 16]), rng.choice([0, 0, 1, 2, 3, 2**32 - 1])
    elif kind in (LAUNCH, COMMAND):
        value, link, operation = size(), rng.randrange(3), rng.randrange(5, 10)
        if kind == COMMAND:
            second, ref = rng.choice([0, min(5, time + TIME_LIMIT), time + TIME_LIMIT]), function
    elif kind == COUNTER:
        value, ref = rng.choice([-(2**63), 2**63 - 1, 0x7FF << 52, 0x7FE << 52, 1]), function % 4
    elif kind == INFO:
        value, operation = rng.getrandbits(63), rng.randrange(17)
    return struct.pack("<xqqqiBBHII", time, value, second, link, kind, operation, flags, location, ref)


def stream(seed: int) -> bytes:
    rng = random.Random(seed)
    places = rng.choice([[0], [0, TIME_LIMIT], [-TIME_LIMIT, 0, TIME_LIMIT], [-TIME_LIMIT, TIME_LIMIT]])
    spread = rng.choice([0, 10**3, 10**8, TIME_LIMIT])
    times = [rng.choice(places) + rng.randint(-spread, spread) for _ in range(120)]
    times = sorted(max(-TIME_LIMIT, min(time, TIME_LIMIT)) for time in times)
    kinds = [*range(ENTER, INFO + 1), *[ENTER, LEAVE] * 4, *[SEND, RECEIVE, BEGIN, END] * 2]
    stacks: list[list[int]] = [[] for _ in LOCATIONS]
    events = b""
    for time in times:
        kind, location = rng.choice(kinds), rng.choice([0, 0, 1, 1, 2, 3, 3, 4, 5])
        function = rng.randrange(rng.choice([4, len(ROLES)]))
        if kind == ENTER:
            stacks[location].append(function)
        elif kind == LEAVE and stacks[location] and rng.random() < 0.9:
            function = stacks[location].pop()
        events += event(rng, time, kind, location, function)
    blocks = block(1, definitions(times[0])) + block(2, events)
    return b"\x89TRS\r\n\x1a\n\1\0\0\0" + blocks + block(4, struct.pack("<Q", len(times)))
