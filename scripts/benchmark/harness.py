"""Makes inputs, times shell commands, and prints tables."""
import fnmatch
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

LIMIT_S = 300  # ends a command that has gone astray
ENOUGH_S = 15  # a command that has run this long in all is not repeated

# Every tool, and each of its jobs that takes a different path through the library.
PROFILES = "--functionprofile --messageprofile --collopprofile"
ANALYSES = "--loadbalance --efficiency --waitstates --criticalpath --rootcause"
TOOLS = {
    "trinfo": "trinfo {0}",
    "trmerge": "trmerge {0}",
    "trmerge-sync": "trmerge --sync {0}",
    "trmerge-tau": "trmerge {0} -o x.trc",
    "trfilter": "trfilter --min-duration 5us {0}",
    "trdump": "trdump {0}",
    "trcheck": "trcheck {0}",
    "trreport": "trreport {0}",
    "trreport-profiles": f"trreport {PROFILES} {{0}}",
    "trreport-analyses": f"trreport {ANALYSES} {{0}}",
    "trreport-others": "trreport --callpaths --latency --deviceprofile --devicegaps {0}",
    "trreport-html": "trreport --html {0} -o x.html",
    "trreport-mpi": f"$MPIEXEC -n 2 trreport-mpi --jobs 1 {PROFILES} {{0}}",
    "trdiff": "trdiff {0} {0}",
    "tr2slog2": "tr2slog2 {0} -o x.slog2",
    "tr2otf2": "tr2otf2 {0} -o x.otf2",
    "tr2perfetto": "tr2perfetto {0} -o x.pftrace",
}


def tools() -> dict[str, str]:
    """Those that were built."""
    has_mpi = shutil.which("trreport-mpi")
    return {name: line for name, line in TOOLS.items() if has_mpi or name != "trreport-mpi"}


class BadInput(Exception):
    """An input is missing, or could not be made."""


@dataclass(frozen=True)
class Command:
    """A line of Bash. It runs in an empty folder, and its standard output is discarded."""
    line: str
    prepare: str = ""  # runs before it, untimed
    is_ours: bool = True


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    mebibytes: float  # of the largest process


def quote(path: Path) -> str:
    return shlex.quote(str(path))


def bash(line: str) -> list[str]:
    return ["bash", "-e", "-o", "pipefail", "-c", line]


def execute(arguments: list[str], folder: Path, errors: TextIO = sys.stderr) -> float | None:
    """Gives the CPU time, or None after a failure."""
    # timeout also passes our signal on to all that the command has started.
    with subprocess.Popen(["timeout", "-v", str(LIMIT_S), *arguments], cwd=folder, stderr=errors,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as child:
        try:
            _, child.returncode, usage = os.wait4(child.pid, 0)
        finally:
            child.terminate()
    return None if child.returncode else usage.ru_utime + usage.ru_stime


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(row), "|")
    print(flush=True)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


class Bench:
    def __init__(self, scratch: Path, large: Path, patterns: list[str], runs: int | None,
                 shrink: int) -> None:
        self.scratch, self.large, self.patterns = scratch, large, patterns
        self.runs, self.shrink = runs, shrink
        self.failures: list[str] = []

    @staticmethod
    def matches(name: str, pattern: str) -> bool:
        return fnmatch.fnmatch(name, pattern) or fnmatch.fnmatch(name, pattern + "/*")

    def wants(self, name: str) -> bool:
        return any(self.matches(name, pattern) for pattern in self.patterns)

    def recorded(self, name: str) -> str:
        """The quoted path of a large real trace."""
        if not (self.large / name).is_dir():
            raise BadInput(f"{self.large / name}: no such folder")
        return quote(self.large / name)

    def make(self, recipe: str) -> str:
        """The quoted path of a folder in which the recipe has run, once."""
        folder = self.scratch / "inputs" / f"{hash(recipe) & (2**64 - 1):x}"
        if not folder.exists():
            folder.mkdir(parents=True)
            if execute(bash(recipe), folder) is None:
                raise BadInput(f"cannot make an input: {recipe}")
        return quote(folder)

    def drop_inputs(self) -> None:
        shutil.rmtree(self.scratch / "inputs", ignore_errors=True)

    def time_once(self, name: str, command: Command) -> Cost | None:
        folder, peak, errors = (self.scratch / part for part in ("run", "peak", "errors"))
        folder.mkdir()
        if command.prepare and execute(bash(command.prepare), folder) is None:
            raise BadInput(f"cannot prepare {name}: {command.prepare}")
        # A child starts with its parent's peak memory, so the parent must be smaller than Python.
        timed = ["time", "-q", "-f", "%M", "-o", str(peak), *bash(command.line)]
        with errors.open("w") as log:
            start = time.perf_counter()
            cpu = execute(timed, folder, log)
            wall = time.perf_counter() - start
        shutil.rmtree(folder)
        if cpu is not None:
            return Cost(wall, cpu, int(peak.read_text()) / 1024)
        print(f"{name}: failed: {command.line}\n{errors.read_text(errors='replace')[-400:]}",
              file=sys.stderr)
        if command.is_ours:
            self.failures.append(name)
        return None

    def time(self, name: str, commands: Sequence[Command], runs: int = 1) -> list[Cost | None]:
        """Runs the commands in turn. Gives their median times and highest peaks; None if failed."""
        samples: list[list[Cost] | None] = [[] for _ in commands]
        for _ in range(self.runs or runs):
            for i, costs in enumerate(samples):
                if costs is not None and sum(cost.wall for cost in costs) < ENOUGH_S:
                    cost = self.time_once(name, commands[i])
                    samples[i] = [*costs, cost] if cost else None
        results = [Cost(statistics.median(cost.wall for cost in costs),
                        statistics.median(cost.cpu for cost in costs),
                        max(cost.mebibytes for cost in costs)) if costs else None
                   for costs in samples]
        if ours := results[0]:
            print(f"{name}: {ours.wall:.3f} s, {ours.cpu:.3f} s of CPU, {ours.mebibytes:.0f} MiB",
                  file=sys.stderr)
        return results
