"""Writes a ring of ranks, or a run of kernels, to standard output, in the formats that trgen lacks."""
import argparse
import itertools
import struct
import sys
from collections.abc import Iterable, Iterator

SEND, RECEIVE = -101, -102
FIRST_STATE = 10000  # a state's entry is even, and its exit the next number
TAG, BYTES, BLOCK_BYTES = 7, 1024, 65536


def ring(shape: argparse.Namespace) -> Iterator[tuple[int, int, int, int]]:
    """MPE's events in time order: microseconds, rank, event and peer."""
    entries = itertools.cycle(states(shape)[2:])
    clock = itertools.count(0, 3)
    ranks: int = shape.ranks
    for _ in range(max(1, shape.events // (ranks * (2 * shape.depth + 6)))):
        calls = list(itertools.islice(entries, shape.depth))
        step = [*calls, *(entry + 1 for entry in reversed(calls)),
                FIRST_STATE, SEND, FIRST_STATE + 1, FIRST_STATE + 2, RECEIVE, FIRST_STATE + 3]
        for event, time in zip(step, clock):
            for rank in range(ranks):
                yield time, rank, event, (rank + (1 if event == SEND else -1)) % ranks


def states(shape: argparse.Namespace) -> range:
    return range(FIRST_STATE, FIRST_STATE + 2 * (shape.functions + 2), 2)


def name(state: int) -> bytes:
    return {FIRST_STATE: b"MPI_Send", FIRST_STATE + 2: b"MPI_Recv"}.get(state, b"work_%d" % state)


def blocks(records: Iterable[bytes], end_of_block: bytes, end_of_log: bytes) -> Iterator[bytes]:
    block = bytearray()
    for record in records:
        if len(block) + len(record) + len(end_of_block) > BLOCK_BYTES:
            yield bytes(block + end_of_block).ljust(BLOCK_BYTES, b"\0")
            block.clear()
        block += record
    yield bytes(block + end_of_log).ljust(BLOCK_BYTES, b"\0")


def clog2(shape: argparse.Namespace) -> Iterator[bytes]:
    def record(time: int, rank: int, kind: int, layout: str = "", *body: int | bytes) -> bytes:
        return struct.pack(">d4i" + layout, time / 1e6, 0, rank, 0, kind, *body)

    records = itertools.chain(
        (record(0, rank, 9, "4i32x", 0, 0, rank, rank) for rank in range(shape.ranks)),
        (record(0, 0, 2, "3i4x24s32s40x", state, state, state + 1, b"red", name(state))
         for state in states(shape)),
        (record(time, rank, 7, "5i4x", event, 0, peer, TAG, BYTES) if event < 0
         else record(time, rank, 5, "i4x", event) for time, rank, event, peer in ring(shape)))
    body = b"".join(blocks(records, record(0, 0, 1), record(10**14, 0, 0)))
    preamble = (f"CLOG-02.44|is_big_endian=|TRUE |is_finalzed=|TRUE |block_size=|{BLOCK_BYTES}|"
                f"num_buffered_blocks=|128|max_comm_world_size=|{shape.ranks}|max_thread_count=|1|"
                "known_eventID_start=|0|user_eventID_start=|600|known_solo_eventID_start=|-10|"
                "user_solo_eventID_start=|5000|known_stateID_count=|300|user_stateID_count=|0|"
                "known_solo_eventID_count=|0|user_solo_eventID_count=|0|"
                f"commtable_fptr=|0|{2**30}|{1024 + len(body)}")
    yield preamble.replace("|", "\0").encode().ljust(1024, b"\0")
    yield body + struct.pack(">i32x2i", 1, 0, 1)


def clog(shape: argparse.Namespace) -> Iterator[bytes]:
    def record(time: int, rank: int, kind: int, layout: str = "", *body: int | bytes) -> bytes:
        length = 3 + struct.calcsize(">" + layout) // 8
        return struct.pack(">d3i4x" + layout, time / 1e6, kind, length, rank, *body)

    message = b"%d %d" % (TAG, BYTES)
    records = itertools.chain(
        (record(0, 0, 6, "3i4x24s16s", state, state, state + 1, b"red", name(state))
         for state in states(shape)),
        (record(time, rank, 1, "2i8x16s", event, *((peer, message) if event < 0 else (0, b"")))
         for time, rank, event, peer in ring(shape)))
    return blocks(records, record(0, 0, -1), record(0, 0, -2))


def alog(shape: argparse.Namespace) -> Iterator[bytes]:
    yield b"-3 0 0 %d 0 0\n" % shape.ranks
    for state in states(shape):
        yield b"-13 0 %d %d 0 0 red:gray %s\n" % (state, state + 1, name(state))
    for time, rank, event, peer in ring(shape):
        yield (b"%d %d 0 %d 0 %d %d %d\n" % (event, rank, peer, time, TAG, BYTES) if event < 0
               else b"%d %d 0 0 0 %d\n" % (event, rank, time))


def nvprof(shape: argparse.Namespace) -> Iterator[bytes]:
    """A queue stands for each rank."""
    yield b'"Start","Duration","Grid X","Size","Device","Context","Stream","Name"\nus,us,,KB,,,,\n'
    for i in range(shape.events // 2):
        yield b'%d.000,6.000,64,,"GPU (0)","1","%d","work_%d"\n' % (
            10 * i, i % shape.ranks, i % shape.functions)


def atp(shape: argparse.Namespace) -> Iterator[bytes]:
    """A queue stands for each rank. A launch and its kernel are six events."""
    launches = shape.events // 6
    yield b"TraceFileVersion=3.2\n=====ocl Timestamp Output=====\n70\n%d\n" % launches
    for i in range(launches):
        times = (10000 * i + offset for offset in (1000, 2000, 1500, 1600, 3000, 9000))
        yield (b"60 clEnqueueNDRangeKernel %d %d 4592 CL_COMMAND_NDRANGE_KERNEL %d %d %d %d "
               b"%d 0x%016X 0 0x0000000000001000 GPU 0x0000000000002000 work_%d {64} {NULL}\n"
               % (*times, i % shape.ranks, i % shape.ranks + 1, i % shape.functions))


if __name__ == "__main__":
    writers = {writer.__name__: writer for writer in (clog2, clog, alog, nvprof, atp)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=writers)
    for option, default in {"ranks": 4, "events": 100, "depth": 3, "functions": 6}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    options = parser.parse_args()
    sys.stdout.buffer.writelines(writers[options.format](options))
