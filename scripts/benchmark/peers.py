"""Our tools against those that they replace, and against cat."""
import shutil
from dataclasses import dataclass

from .harness import ANALYSES, PROFILES, Bench, Command, Cost, print_table, verdict

RECORDED = ("tau", "mpe", "otf2")
# The recipes of the other inputs. {N} is N million, less under --shrink.
RECIPES = {
    "merged": "cp -s {tau}/* . && tau_treemerge.pl 2> log && test -s tau.trc",
    "stf": "trgen --stf a.stf --ranks 16 --pattern stencil --messages {5}",
    "otf2_wide": "trgen --otf2 . --ranks 4096 --pattern stencil --events {10}",
    "tau_wide": "trgen --tau . --ranks 2000 --pattern stencil --events {5}",
    "json": "trgen --tau tau --ranks 4 --events {13} && tr2perfetto -q tau -o x.json && rm -r tau",
}


@dataclass(frozen=True)
class Job:
    name: str
    ours: str
    floor: str
    rival: str  # its name in the table
    theirs: str
    target: float  # the rival's wall time over ours, at least
    needs: str = ""  # programs of other projects
    prepare: str = ""
    mebibytes: int = 64


PIPELINE = "trmerge {tau}/tautrace.*.trc | tr2slog2 -o x.slog2"
CAT_TAU, CAT_OTF2 = "cat {tau}/*.trc", "cat {otf2}/traces/*.evt"
MERGED = "{merged}/tau.trc {merged}/tau.edf"
TREEMERGE = "tau_treemerge.pl && test -s tau.trc"  # its status is 0 even when it fails
TAU_MERGE = "tau_merge tau_treemerge.pl"
JOBS = [
    Job("tau-slog2", PIPELINE, CAT_TAU + " | cat > x", "tau_treemerge.pl, tau2slog2",
        TREEMERGE + " && tau2slog2 tau.trc tau.edf -o x.slog2", 20, TAU_MERGE + " tau2slog2",
        "cp -s {tau}/* ."),
    Job("tau-text", "trdump {tau}", CAT_TAU, "tau_convert -dump", "tau_convert -dump " + MERGED, 5,
        TAU_MERGE + " tau_convert"),
    Job("tau-merge", "trmerge {tau} -o tau.trc", CAT_TAU + " > x", "tau_merge",
        "tau_merge -m tau.edf tautrace.*.trc tau.trc", 3, "tau_merge", "cp -s {tau}/* ."),
    Job("tau-otf2", "tr2otf2 {tau} -o x.otf2", CAT_TAU + " > x", "tau2otf2",
        f"tau2otf2 {MERGED} x", 3, TAU_MERGE + " tau2otf2"),
    Job("tau-perfetto", "tr2perfetto {tau} -o x.pftrace", CAT_TAU + " > x", "tau_trace2json",
        f"tau_trace2json {MERGED} -chrome -o x.json", 10, TAU_MERGE + " tau_trace2json"),
    Job("tau-filter", "trfilter --drop-function MPI_Irecv --min-duration 1us {tau} -o x.trs",
        CAT_TAU + " > x", "our tau-slog2", PIPELINE, 1),
    Job("tau-check", "trcheck {tau}", CAT_TAU, "our tau-slog2", PIPELINE, 1),
    Job("tau-merge-2000", "trmerge {tau_wide} -o tau.trc", "cat {tau_wide}/*.trc > x",
        "tau_treemerge.pl", TREEMERGE, 5, TAU_MERGE, "cp -s {tau_wide}/* .", 256),
    Job("stf-messages", "trreport --messageprofile {stf}/a.stf", "cat {stf}/*.msg",
        "cat", "cat {stf}/*.msg", 0.1),
    Job("clog2-slog2", "tr2slog2 {mpe}/*.clog2 -o x.slog2", "cat {mpe}/*.clog2 > x",
        "clog2TOslog2", "clog2TOslog2 -o x.slog2 {mpe}/*.clog2", 15, "clog2TOslog2"),
    Job("otf2-text", "trdump {otf2}", CAT_OTF2, "otf2-print", "otf2-print {otf2}/traces.otf2", 5,
        "otf2-print"),
    Job("otf2-profiles", f"trreport {PROFILES} {{otf2}}", CAT_OTF2, "otf-profiler",
        "otf-profiler -i {otf2}/traces.otf2 --json -o x", 1.6, "otf-profiler"),
    Job("otf2-profiles-4096", f"trreport {PROFILES} {{otf2_wide}}", "cat {otf2_wide}/traces/*.evt",
        "otf-profiler", "otf-profiler -i {otf2_wide}/traces.otf2 --json -o x", 20, "otf-profiler"),
    Job("otf2-functions", "trreport --functionprofile {otf2}", CAT_OTF2, "otf-profiler",
        "otf-profiler -i {otf2}/traces.otf2 --json -o x", 1.6, "otf-profiler"),
    Job("otf2-analyses", f"trreport {ANALYSES} {{otf2}}", CAT_OTF2, "scout.mpi",
        "$MPIEXEC -n 2 scout.mpi ./traces.otf2", 20, "scout.mpi mpiexec",
        "cp -rs {otf2}/* .", 128),
    Job("json-profile", "trreport --functionprofile {json}/x.json", "cat {json}/x.json", "jq",
        "jq empty {json}/x.json", 5, "jq"),
]


def names() -> list[str]:
    return [f"peers/{job.name}" for job in JOBS]


def expand(bench: Bench, line: str) -> str:
    """Puts the paths of inputs into a line, and makes those that do not exist yet."""
    paths = {name: bench.recorded(name) for name in RECORDED if f"{{{name}}}" in line}
    paths |= {name: bench.make(expand(bench, recipe))
              for name, recipe in RECIPES.items() if f"{{{name}}}" in line}
    return line.format(*(n * 10**6 // bench.shrink for n in range(100)), **paths)


def cells(cost: Cost | None, otherwise: str) -> list[str]:
    if not cost:
        return [otherwise, "", ""]
    return [f"{cost.wall:.3f}", f"{cost.cpu:.3f}", f"{cost.mebibytes:.0f}"]


def compare(bench: Bench, job: Job, has_rival: bool) -> list[str]:
    commands = [Command(expand(bench, job.ours)), Command(expand(bench, job.floor))]
    if has_rival:
        commands.append(Command(expand(bench, job.theirs), expand(bench, job.prepare),
                                is_ours=not job.needs))
    ours, floor, theirs, *_ = *bench.time(f"peers/{job.name}", commands, runs=5), None
    ratios, result = ["", ""], ""
    if ours and theirs:
        ratios = [f"{theirs.wall / ours.wall:.3g}x", f"{theirs.cpu / ours.cpu:.3g}x"]
        result = verdict(theirs.wall >= job.target * ours.wall and ours.mebibytes < job.mebibytes)
    return [job.name, *cells(ours, "failed"), cells(floor, "failed")[0], job.rival,
            *cells(theirs, "failed" if has_rival else "not found"), *ratios,
            f"{job.target:g}x, {job.mebibytes} MiB", result]


def run(bench: Bench) -> None:
    jobs = [job for job in JOBS if bench.wants(f"peers/{job.name}")]
    missing = {name for job in jobs for name in job.needs.split() if not shutil.which(name)}
    rows = [compare(bench, job, missing.isdisjoint(job.needs.split())) for job in jobs]
    print_table("Against the peers",
                ["Job", "Wall s", "CPU s", "MiB", "`cat` s", "Peer", "Wall s", "CPU s", "MiB",
                 "Ratio", "CPU ratio", "Target", "Result"], rows)
    if missing:
        print(f"Not found on PATH: {', '.join(sorted(missing))}.\n")
    bench.drop_inputs()
