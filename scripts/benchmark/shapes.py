"""Every tool on every format, from a file, a pipe and gzip, on traces of four shapes."""
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from .harness import TOOLS, Bench, Command, Cost, print_table, quote, tools

GENERATE = f"{quote(Path(sys.executable))} {quote(Path(__file__).with_name('generate.py'))}"

# Events, and the other options of the generators.
SHAPES = {
    "tiny": (100, "--ranks 2"),
    "long": (10**6, "--ranks 4"),
    "wide": (10**6, "--ranks 4096"),
    "deep": (10**6, "--ranks 4 --depth 1000 --functions 50000"),
}
NEED_FILES = ("trdiff", "trreport-mpi")


class Format(NamedTuple):
    recipe: str  # {shape} is the generator's options, and {tau} a TAU trace of that shape
    trace: str
    ways: str = "file pipe gzip"
    companion: str = ""  # what a pipe cannot bring along


FORMATS = {
    "tau": Format("trgen {shape} --tau .", ".", "file gzip"),
    "tau-merged": Format("trmerge -q {tau} -o x.trc", "x.trc", companion="x.edf"),
    "stf": Format("trgen {shape} --stf x.stf", "x.stf", "file"),
    "stf-single": Format("trgen {shape} --single --stf x.stf", "x.stf"),
    "otf2": Format("trgen {shape} --otf2 .", ".", "file"),
    "trs": Format("trmerge -q {tau} -o x.trs", "x.trs"),
    "chrome": Format("tr2perfetto -q {tau} -o x.json", "x.json"),
    **{name: Format(f"{GENERATE} {name} {{shape}} > x.{name}", f"x.{name}")
       for name in ("clog2", "clog", "alog", "nvprof", "atp")},
}


class Case(NamedTuple):
    shape: str
    format: str
    way: str
    tool: str

    def __str__(self) -> str:
        return "/".join(["shapes", *self])


def cases() -> Iterator[Case]:
    for shape in SHAPES:
        for name, format in FORMATS.items():
            for way in format.ways.split():
                for tool in tools():
                    if way != "pipe" or tool not in NEED_FILES:
                        yield Case(shape, name, way, tool)


def names() -> list[str]:
    return list(map(str, cases()))


def command(bench: Bench, case: Case) -> Command:
    format, line = FORMATS[case.format], TOOLS[case.tool]
    events, options = SHAPES[case.shape]
    shape = f"{options} --events {max(100, events // bench.shrink)}"
    tau = bench.make(FORMATS["tau"].recipe.format(shape=shape)) if "{tau}" in format.recipe else ""
    folder = bench.make(format.recipe.format(shape=shape, tau=tau))
    if case.way == "pipe":
        inputs = f"- {folder}/{format.companion}" if format.companion else "-"
        return Command(f"cat {folder}/{format.trace} | {line.format(inputs)}")
    if case.way == "gzip":
        folder = bench.make(f"cp -r {folder}/. . && gzip -r {format.trace}")
        return Command(line.format(folder if format.trace == "." else f"{folder}/{format.trace}.gz"))
    return Command(line.format(f"{folder}/{format.trace}"))


def summarise(title: str, costs: dict[Case, Cost], row_of: Callable[[Case], str]) -> None:
    shapes = list(dict.fromkeys(case.shape for case in costs))
    rows = []
    for row in dict.fromkeys(map(row_of, costs)):
        own = {case: cost for case, cost in costs.items() if row_of(case) == row}
        times = [[cost.cpu * 1000 for case, cost in own.items() if case.shape == shape]
                 for shape in shapes]
        rows.append([row, *(f"{statistics.median(ms):.0f} ({max(ms):.0f})" if ms else ""
                            for ms in times),
                     f"{max(cost.mebibytes for cost in own.values()):.0f}"])
    print_table(f"Shapes by {title.lower()}: median (and worst) CPU ms",
                [title, *shapes, "Most MiB"], rows)


def run(bench: Bench) -> None:
    costs = {}
    for shape in SHAPES:
        for case in cases():
            if case.shape == shape and bench.wants(str(case)):
                if cost := bench.time(str(case), [command(bench, case)])[0]:
                    costs[case] = cost
        bench.drop_inputs()
    summarise("Tool", costs, lambda case: case.tool)
    # The start of MPI would be the worst case of every input.
    summarise("Input", {case: cost for case, cost in costs.items() if case.tool != "trreport-mpi"},
              lambda case: f"{case.format}, {case.way}")
    worst = sorted(costs, key=lambda case: -costs[case].cpu)[:8]
    worst += sorted(costs, key=lambda case: -costs[case].mebibytes)[:2]
    print_table("The slowest and the largest cases", ["Case", "Wall s", "CPU s", "MiB"],
                [[str(case), f"{costs[case].wall:.2f}", f"{costs[case].cpu:.2f}",
                  f"{costs[case].mebibytes:.0f}"] for case in dict.fromkeys(worst)])
