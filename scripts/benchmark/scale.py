"""Every tool on very wide and very long traces, with few open files."""
from .harness import Bench, Command, Cost, print_table, tools, verdict

MEBIBYTES = 256
MOST_GROWTH = 11

# Each case: trgen's options, and millions of events. Two sizes are compared with each other.
WIDTHS = {
    "tau-10000": ("--tau . --ranks 10000 --pattern stencil", [10]),
    "otf2-4096": ("--otf2 . --ranks 4096 --pattern stencil", [10]),
    "all-to-all-1000": ("--tau . --ranks 1000 --pattern all-to-all", [5]),
}
LENGTHS = {"length": ("--tau . --ranks 16 --pattern stencil", [10, 100])}
CASES = WIDTHS | LENGTHS


def names() -> list[str]:
    return [f"scale/{case}/{tool}" for case in CASES for tool in tools()]


def measure(bench: Bench, case: str) -> dict[str, list[Cost | None]]:
    options, sizes = CASES[case]
    costs = {}
    for tool, line in tools().items():
        if bench.wants(name := f"scale/{case}/{tool}"):
            traces = [bench.make(f"trgen {options} --events {size * 10**6 // bench.shrink}")
                      for size in sizes]
            costs[tool] = bench.time(name, [Command("ulimit -n 256; " + line.format(trace))
                                            for trace in traces])
    bench.drop_inputs()
    return costs


def cell(cost: Cost | None) -> str:
    return f"{cost.wall:.2f} s, {cost.mebibytes:.0f} MiB" if cost else "failed"


def fit(costs: list[Cost | None]) -> bool:
    return all(cost and cost.mebibytes < MEBIBYTES for cost in costs)


def width_row(tool: str, widths: dict[str, dict[str, list[Cost | None]]]) -> list[str]:
    costs = {case: widths[case][tool][0] for case in widths if tool in widths[case]}
    return [tool, *(cell(costs[case]) if case in costs else "" for case in widths),
            verdict(fit(list(costs.values())))]


def length_row(tool: str, short: Cost | None, long: Cost | None) -> list[str]:
    if not short or not long:
        return [tool, cell(short), cell(long), "", "", verdict(False)]
    return [tool, cell(short), cell(long), f"{long.wall / short.wall:.1f}x",
            f"{long.cpu / short.cpu:.1f}x",
            verdict(fit([short, long]) and long.wall <= MOST_GROWTH * short.wall)]


def run(bench: Bench) -> None:
    if widths := {case: costs for case in WIDTHS if (costs := measure(bench, case))}:
        print_table("Width", ["Tool", *widths, f"Under {MEBIBYTES} MiB"],
                    [width_row(tool, widths) for tool in tools()
                     if any(tool in costs for costs in widths.values())])
    if lengths := measure(bench, "length"):
        sizes = [f"{size / bench.shrink:g} million events" for size in LENGTHS["length"][1]]
        print_table("Length", ["Tool", *sizes, "Growth", "CPU growth",
                               f"At most {MOST_GROWTH}x, under {MEBIBYTES} MiB"],
                    [length_row(tool, *costs) for tool, costs in lengths.items()])
