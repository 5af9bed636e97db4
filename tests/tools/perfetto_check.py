"""perfetto_check.py TRACE OUTPUT: compares an output of tr2perfetto with the events of trdump.

OUTPUT is read by Perfetto's own trace processor if PERFETTO_SQL holds a command for it, and else by
the small decoders below. Prints the numbers of calls and arrows, or exits with what differs.
"""
import csv
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from decimal import Decimal

OWN_CATEGORIES = ("message", "arrow", "critical path")
MESSAGE_ARGS = ("peer", "tag", "bytes")


class Picture:
    """Calls are (rank, thread, name, start, duration); an arrow has two ends, each (rank, time, peer, tag, bytes)."""

    def __init__(self):
        self.calls, self.arrows, self.readings = [], [], 0


def lines_of(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    assert done.returncode <= (command[0] == "trdump"), f"{command[0]} failed"
    return done.stdout.splitlines()


def nanoseconds(text, scale=10**9):
    return int(Decimal(text) * scale)


def place_of(process, thread):
    return int(process.split()[1]), int(re.match(r"\w+ (\d+)", thread)[1])


def expected(trace):
    """Also returns the messages' ends, and the number of copies with a launch."""
    picture, stacks, last = Picture(), defaultdict(list), {}
    ends, launches, copies = Counter(), Counter(), Counter()
    for row in csv.DictReader(lines_of("trdump", "-q", "--csv", trace)):
        place, time = (int(row["rank"]), int(row["thread"])), nanoseconds(row["time_s"])
        kind, name = row["event"], re.sub(r"^'(?= *[-=+@])", "", row["name"])
        if kind in ("enter", "leave"):
            last[place] = time
        if kind == "enter":
            stacks[place].append((name, time))
        elif kind == "leave":
            begun = [i for i, call in enumerate(stacks[place]) if call[0] == name]
            if begun:
                start = stacks[place].pop(begun[-1])[1]
                picture.calls.append((*place, name, start, time - start))
        elif kind == "mark":
            picture.calls.append((*place, name, time, 0))
        elif kind == "counter":
            picture.readings += 1
        elif kind in ("send", "receive"):
            values = (int(row[key]) if row[key] else None for key in MESSAGE_ARGS)
            ends[(kind, place[0], time, *values)] += 1
        elif kind in ("launch", "command") and row["link"] and row["value"].startswith("copy"):
            (launches if kind == "launch" else copies)[place[0], row["link"], row["value"]] += 1
    for place, stack in stacks.items():
        picture.calls += [(*place, name, start, last[place] - start) for name, start in stack]
    return picture, ends, sum((launches & copies).values())


def fields_of(data):
    def varint():
        nonlocal at
        value = shift = 0
        while data[at] & 128:
            value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
        at += 1
        return value | data[at - 1] << shift

    at, fields = 0, defaultdict(list)
    while at < len(data):
        key = varint()
        size = varint() if key & 7 == 2 else 8
        fields[key >> 3].append(varint() if key & 7 == 0 else data[at : at + size])
        at += size if key & 7 else 0
    return fields


def add_instant(picture, tails, flow, is_head, rank, time, args):
    if is_head:
        recorded = time - 1 - args["early_ns"] if "early_ns" in args else time
        picture.arrows.append((tails.pop(flow), (rank, recorded, *map(args.get, MESSAGE_ARGS))))
    else:
        tails[flow] = rank, time, *map(args.get, MESSAGE_ARGS)


def from_protobuf(path):
    """Does as Perfetto does: a stable sort by time, and a stack for each track."""
    picture, interned, processes, places, events = Picture(), {}, {}, {}, []
    for packet in map(fields_of, fields_of(open(path, "rb").read())[1]):
        for table, (entry,) in fields_of(b"".join(packet[12])).items():
            interned[table, fields_of(entry)[1][0]] = fields_of(entry)[2][0].decode()
        for track in map(fields_of, packet[60]):
            for process in map(fields_of, track[3]):
                processes[process[1][0]] = process[6][0].decode()
            for thread in map(fields_of, track[4]):
                if processes[thread[1][0]].startswith("Rank"):
                    places[track[1][0]] = place_of(processes[thread[1][0]], thread[5][0].decode())
            if track[5]:
                places[track[1][0]] = places.get(track[5][0])
        events += [(packet[8][0], fields_of(event)) for event in packet[11]]
    stacks, tails = defaultdict(list), {}
    for time, event in sorted(events, key=lambda event: event[0]):
        kind, track = event[9][0], event[11][0]
        picture.readings += kind == 4
        if kind in (1, 3):
            stacks[track].append((interned[1, event[3][0]], interned[2, event[10][0]], time))
            assert len(stacks[track]) < 255, "too deep for Perfetto"
        if kind in (2, 3):
            category, name, start = stacks[track].pop()
            if category not in OWN_CATEGORIES:
                picture.calls.append((*places[track], name, start, time - start))
        for flow in event[47] + event[48]:
            args = {interned[3, arg[1][0]]: arg[4][0] for arg in map(fields_of, event[4])}
            add_instant(picture, tails, flow, bool(event[48]), places[track][0], time, args)
    assert not any(stacks.values()), "a slice never ends"
    return picture


def from_json(path):
    picture, threads, open_until, tails = Picture(), {}, defaultdict(list), {}
    events = json.load(open(path), parse_float=Decimal)["traceEvents"]
    for event in sorted(events, key=lambda event: event.get("ts", -1)):
        kind, rank, time = event["ph"], event["pid"] - 1, nanoseconds(event.get("ts", 0), 1000)
        picture.readings += kind == "C"
        if kind == "M" and event["name"] == "thread_name":
            threads[event["tid"]] = event["args"].get("thread")
        elif kind in "sf":
            add_instant(picture, tails, event["id"], kind == "f", rank, time, args)
        elif kind in "Xi":
            args, duration = event.get("args", {}), nanoseconds(event.get("dur", 0), 1000)
            around = open_until[event["tid"]]
            around[:] = [end for end in around if end > time] + [time + duration]
            assert around[-1] == min(around), f"{event} overlaps another without nesting"
            if event["cat"] not in OWN_CATEGORIES:
                picture.calls.append((rank, threads[event["tid"]], event["name"], time, duration))
    return picture


def from_processor(path, command):
    places = """(select s.*, p.name process, t.name thread from slice s
        join thread_track k on k.id = s.track_id join thread t using(utid) join process p using(upid))"""
    arg = "coalesce(extract_arg({0}.arg_set_id, 'debug.{1}'), extract_arg({0}.arg_set_id, 'args.{1}'))"
    tail, head = (", ".join(arg.format(end, key) for key in MESSAGE_ARGS) for end in "ab")
    queries = [
        f"""select 'call', process, thread, name, ts, dur from {places}
            where coalesce(category, '') not in {OWN_CATEGORIES}""",
        f"""select 'arrow', a.process, a.ts, {tail},
            b.process, b.ts - coalesce({arg.format("b", "early_ns")} + 1, 0), {head} from flow
            join {places} a on a.id = slice_out join {places} b on b.id = slice_in""",
        "select 'readings', count(*) from counter",
        """select 'fault', name from stats where value > 0 and (severity != 'info'
            or name like 'flow%' or name like '%skipped%' or name like 'misplaced%')""",
    ]
    picture = Picture()
    for line in lines_of(*shlex.split(command), path, *queries):
        kind, *cells = line.split("\t")
        assert kind != "fault", f"Perfetto reports {cells}"
        if kind == "call":
            picture.calls.append((*place_of(*cells[:2]), cells[2], int(cells[3]), int(cells[4])))
        elif kind == "arrow":
            cells[0], cells[5] = cells[0].split()[1], cells[5].split()[1]
            numbers = tuple(None if cell == "NULL" else int(cell) for cell in cells)
            picture.arrows.append((numbers[:5], numbers[5:]))
        else:
            picture.readings = int(cells[0])
    return picture


def main(trace, output):
    command, is_json = os.environ.get("PERFETTO_SQL"), output.endswith(".json")
    wanted, ends, copies = expected(trace)
    decode = from_json if is_json else from_protobuf
    found = from_processor(output, command) if command else decode(output)
    missing = list(Counter(wanted.calls) - Counter(found.calls))
    assert not missing, f"{len(missing)} calls are missing, such as {missing[:3]}"
    assert len(found.calls) == len(wanted.calls), "there are calls that the trace does not have"
    assert found.readings == wanted.readings, (found.readings, wanted.readings)
    messages = [arrow for arrow in found.arrows if arrow[0][2] is not None]
    assert len(found.arrows) - len(messages) == copies, (len(found.arrows), len(messages), copies)
    for tail, head in messages:
        assert (tail[2], tail[0], tail[3]) == (head[0], head[2], head[3]), f"{tail} is not for {head}"
    drawn = Counter(("send", *tail) for tail, _ in messages)
    drawn += Counter(("receive", *head) for _, head in messages)
    assert not drawn - ends, f"no message has these ends: {list(drawn - ends)[:3]}"
    print(f"calls {len(found.calls)}, messages {len(messages)}, copies {copies}")


main(*sys.argv[1:])
