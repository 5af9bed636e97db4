"""Makes a fuzz target's first cases from the project's samples: seeds.py BUILD TARGET FOLDER"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import extremes

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
BUILD = Path(sys.argv[1]).resolve()
SEPARATOR = b"\n--next--\n"
JOBS = 19  # in jobs.c
FORCED = 128

Case = list[bytes]


def read(folder: Path, *names: str) -> Case:
    return [(folder / name).read_bytes() if (folder / name).is_file() else b"" for name in names]


def each(pattern: str) -> list[Case]:
    return [[path.read_bytes()] for path in sorted(DATA.glob(pattern))]


def together(pattern: str) -> Case:
    return [case[0] for case in each(pattern)]


def generate(format_name: str, names: list[str], *options: str) -> Case:
    with tempfile.TemporaryDirectory() as folder:
        output = f"--stf={folder}/a.stf" if format_name == "stf" else f"--tau={folder}"
        command = [f"{BUILD}/tests/programs/trgen", output]
        subprocess.run([*command, "--ranks", "2", "--steps", "3", *options], check=True)
        return read(Path(folder), *names)


def tau() -> list[Case]:
    names = ["tau.edf", "tau.trc", "events.0.edf", "tautrace.0.0.0.trc", "tautrace.0.0.1.trc"]
    names += ["events.1.edf", "tautrace.1.0.0.trc"]
    runs = "hang-partial limits opencl opencl-2.32 opencl-merged opencl-mpi opencl-multimerged "
    runs += "ring-32be ring-callpath ring-metrics ring-multimerged subcomm threads"
    cases = [read(DATA / "tau" / run, *names) for run in runs.split()]
    return [*cases, generate("tau", names, "--collectives", "1")]


def stf() -> list[Case]:
    names = ["a.stf", "a.stf.dcl", "a.stf.msg", "a.stf.cop", "a.stf.f.1"]
    shapes = [[], ["--wide"], ["--single=256"]]
    cases = [generate("stf", names, "--collectives", "1", *shape) for shape in shapes]
    return [*cases, read(ROOT / "samples", "a.stf")]


def clog2() -> list[Case]:
    parts = [together(f"mpe/{run}/*") for run in ("killed", "intercomm-unmerged")]
    whole = each("mpe/*-merged.clog2") + each("mpe/userstates.clog2") + each("mpe/ring.clog2")
    return parts + whole


def trs() -> list[Case]:
    traces = [ROOT / "samples/opencl", DATA / "gpu/pytorch.json", DATA / "gpu/session.atp"]
    traces += [DATA / "mpe" / name for name in ("made-up.alog", "intercomm.clog2")]
    traces += [DATA / "otf2" / name for name in ("hybrid", "ring-rusage", "subcomm")]
    merged = [subprocess.check_output([BUILD / "bin/trmerge", "-q", path]) for path in traces]
    return each("trs/*.trs") + [[stream] for stream in (*merged, *map(extremes.stream, range(24)))]


def chrome() -> list[Case]:
    command = [BUILD / "bin/tr2perfetto", "-q", "--json", DATA / "mpe/made-up.alog"]
    return [*each("gpu/*.json"), [subprocess.check_output(command)]]


def kernel_log() -> list[Case]:
    return [*each("gpu/*.log"), *each("gpu/*.csv"), together("gpu/rocprofv3/*")]


def options() -> list[Case]:
    texts = [b"0100us:1.5s\n10-3,8\n", b"0:40ms\n720us\n81k:4M\n", b"20,2-\n3W*\n97,9-12\n"]
    texts += [b"4[a-z]?rk\n", b"5*\n6MPI\n", b"01e-3:\n82048\n", b":Work=2.5%\n;50ms\n"]
    return [[text] for text in texts]


TARGETS: dict[str, Callable[[], list[Case]]] = {
    "tau": tau,
    "stf": stf,
    "clog2": clog2,
    "clog": lambda: each("mpe/*.clog"),
    "alog": lambda: each("mpe/*.alog"),
    "trs": trs,
    "chrome": chrome,
    "kernel-log": kernel_log,
    "atp": lambda: each("gpu/*.atp"),
    "options": options,
}


def main() -> None:
    for number, case in enumerate(TARGETS[sys.argv[2]]()):
        for job in range(JOBS):
            seed = bytes([job + FORCED * ((job + number) % 2)]) + SEPARATOR.join(case)
            Path(sys.argv[3], f"seed-{number}-{job}").write_bytes(seed)


if __name__ == "__main__":
    main()
