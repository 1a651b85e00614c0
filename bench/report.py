"""Times each step on each back end, and writes one page, report.md, with results.json and the chart cycle.svg."""

import argparse
import hashlib
import html
import json
import math
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

# The benchmarks' steps that run on each back end, and the two figures that are derived here.
STEPS = {
    "match": "All bit rows",
    "ranks": "Up to 256 rows of ranks",
    "top16": "The best 16 slots of every job",
    "kernels": "A cycle's matrix and ranks",
    "cycle": "A cycle after reading",
    "process": "`updraft negotiate`, whole",
}
SMALL, LARGE = [1000, 3000], [10000, 30000]  # The usual numbers of slots.


class Timing(NamedTuple):
    seconds: float
    answer: str  # A digest.


class Pool(NamedTuple):
    name: str
    slots: int
    work: float
    timings: dict[str, dict[str, Timing]]  # By step and back end.


class Cycle(NamedTuple):
    slots: int
    seconds: float


Curves = dict[tuple[str, str], list[Cycle]]  # By shape and back end.


def hardware() -> dict[str, str]:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    found = {"cpu": model[1] if model else platform.machine()}
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        found["gpu"] = subprocess.run(query, capture_output=True, text=True).stdout.strip().replace(", ", ", driver ")
    return found


def pools_in(cases: list[Any]) -> list[Pool]:
    timings: dict[str, dict[str, dict[str, Timing]]] = defaultdict(lambda: defaultdict(dict))
    pools = {}
    for case in cases:
        if "label" not in case:
            continue
        step, *path, backend, _ = case["name"].split("/")
        name = "/".join(path)
        timings[name][step][backend] = Timing(case["real_time"] / 1000, case["label"])
        if step == "cycle":
            timings[name]["kernels"][backend] = Timing(case["kernels"], case["label"])
            pools[name] = Pool(name, int(case["slots"]), case["work"], timings[name])
    return list(pools.values())


def negotiate(program: Path, folder: Path, backend: str) -> Timing:
    files = {"slots": "slots.ads", "jobs": "jobs.ads", "userprio": "userprio.ads", "config": "negotiator.conf"}
    command = [str(program), "negotiate", "--json", f"--backend={backend}"]
    command += [f"--{option}={folder / name}" for option, name in files.items()]
    with tempfile.TemporaryFile() as out:
        start = time.perf_counter()
        subprocess.run(command, stdout=out, check=True)
        seconds = time.perf_counter() - start
        out.seek(0)
        decisions = {key: value for key, value in json.load(out).items() if key not in ("seconds", "backend")}
    return Timing(seconds, hashlib.sha256(json.dumps(decisions).encode()).hexdigest()[:16])


def time_processes(program: Path, folder: Path, pool: Pool, runs: int) -> None:
    """The back ends take turns, so that a slow minute of the machine falls on all of them."""
    backends = [*pool.timings["cycle"], "auto"]
    rounds = [[negotiate(program, folder, backend) for backend in backends] for _ in range(runs)]
    for backend, timings in zip(backends, zip(*rounds, strict=True), strict=True):
        answers = " ".join(sorted({timing.answer for timing in timings}))
        pool.timings["process"][backend] = Timing(statistics.median(timing.seconds for timing in timings), answers)


def measure(options: argparse.Namespace, source: list[str], saved: Path | None = None) -> tuple[Any, list[Pool]]:
    """Times the pools that `source` asks of updraft_bench: generated ones, or the one that is `saved`."""
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        flags = [f"--benchmark_out={place / 'results.json'}", f"--benchmark_min_time={options.seconds}"]
        subprocess.run([options.programs / "updraft_bench", *source, f"--keep={place}", *flags], check=True)
        results = json.loads((place / "results.json").read_text())
        pools = pools_in(results["benchmarks"])
        for pool in pools:
            time_processes(options.programs / "updraft", saved or place / pool.name, pool, options.runs)
    return results, pools


def generated(options: argparse.Namespace) -> list[list[str]]:
    """updraft_bench's flags for each size. Without a shape, it takes the four that try the kernels."""
    if not (options.slots or options.shapes or options.pool):
        return [[f"--slots={slots}"] + ["--shape=all"] * (slots in SMALL) for slots in SMALL + LARGE]
    sizes = options.slots or (SMALL if options.shapes else [])
    return [[f"--slots={slots}", *(f"--shape={shape}" for shape in options.shapes or ["all"])] for slots in sizes]


def crossover(pools: list[Pool]) -> float | None:
    """The least work from which on the whole process was faster on the GPU, for every pool."""
    runs = [(pool.work, pool.timings["process"]) for pool in pools if "cuda" in pool.timings["process"]]
    last_loss = max((work for work, on in runs if on["cuda"].seconds >= on["cpu"].seconds), default=-1)
    return min((work for work, _ in runs if work > last_loss), default=None)


def agree(timings: dict[str, Timing]) -> bool:
    return len({timing.answer for timing in timings.values()}) == 1


def table(pools: list[Pool], step: str) -> list[str]:
    backends = list(pools[0].timings[step])
    heads = ["Pool", *(f"`{backend}`, ms" for backend in backends)]
    heads += ["`cpu` / `cuda`"] * ("cuda" in backends) + ["`auto` / the better"] * ("auto" in backends)
    heads += ["Same answers"] * (len(backends) > 1)
    rows = [heads, ["---"] * len(heads)]
    for pool in pools:
        seconds = {backend: timing.seconds for backend, timing in pool.timings[step].items()}
        row = [pool.name.replace("|", "\\|"), *(f"{1000 * seconds[backend]:,.2f}" for backend in backends)]
        if "cuda" in backends:
            row.append(f"{seconds['cpu'] / seconds['cuda']:.2f}" if seconds["cuda"] else "")
        if "auto" in backends:
            row.append(f"{seconds['auto'] / min(seconds[backend] for backend in backends[:-1]):.2f}")
        rows.append(row + ["yes" if agree(pool.timings[step]) else "**NO**"] * (len(backends) > 1))
    return ["| " + " | ".join(row) + " |" for row in rows]


def verdicts(results: Any, pools: list[Pool]) -> list[str]:
    context, found = results["context"], results["hardware"]
    lines = [f"- CPU: {found['cpu']}, {context['threads']} threads."]
    if "no_gpu" in context:
        return [*lines, f"- No GPU was timed: {context['no_gpu']}."]
    lines.append(f"- GPU: {found.get('gpu', 'unknown')}. CUDA starts in {float(context['cuda_start_seconds']):.2f} s.")
    lines.append(
        "- The answers agree." if results["answers_agree"] else "- **The answers differ.** Please report this."
    )
    if results["gpu_crossover"] is None:
        return [*lines, "- Crossover: at these sizes, the GPU does not repay its start in a single command."]
    first = next(pool.name for pool in pools if pool.work == results["gpu_crossover"])
    setting = f"UPDRAFT_GPU_CROSSOVER={results['gpu_crossover'] * 0.99:.2e}"
    return [*lines, f"- Crossover: the GPU repays its start in a single command from {first} on, which is `{setting}`."]


def curves_of(pools: list[Pool]) -> Curves:
    curves: Curves = defaultdict(list)
    for pool in pools:
        for backend, timing in pool.timings["cycle"].items():
            curves[pool.name.split("/")[0], backend].append(Cycle(pool.slots, timing.seconds))
    return {name: sorted(cycles) for name, cycles in curves.items()}


def chart(curves: Curves) -> str:
    """Both axes are logarithmic."""
    cycles = [cycle for curve in curves.values() for cycle in curve]
    sizes = sorted({cycle.slots for cycle in cycles})
    low = math.floor(math.log10(min(cycle.seconds for cycle in cycles)))
    high = math.floor(math.log10(max(cycle.seconds for cycle in cycles))) + 1

    def x(slots: int) -> float:
        return 70 + 440 * math.log(slots / sizes[0]) / (math.log(sizes[-1] / sizes[0]) or 1)

    def y(seconds: float) -> float:
        return 340 - 300 * (math.log10(seconds) - low) / (high - low)

    height = max(390, 50 + 20 * len(curves))  # The legend may be taller than the plot.
    parts = [f'<rect width="660" height="{height}" fill="white"/>']
    parts.append('<text x="70" y="20">A cycle after reading, by slots</text>')
    for seconds in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M70 {y(seconds):.1f}H510" stroke="#ddd"/>')
        parts.append(f'<text x="62" y="{y(seconds) + 4:.1f}" text-anchor="end">{seconds:g} s</text>')
    ticks = [10**power for power in range(8) if sizes[0] < 10**power < sizes[-1]] + [sizes[0], sizes[-1]]
    parts += [f'<text x="{x(slots):.1f}" y="362" text-anchor="middle">{slots:,}</text>' for slots in ticks]
    shapes = sorted({shape for shape, _ in curves})
    for place, ((shape, backend), curve) in enumerate(sorted(curves.items())):
        colour = f"hsl({210 + 360 * shapes.index(shape) // len(shapes)},70%,35%)"
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{6 if backend == "cuda" else 0}"'
        points = " ".join(f"{x(cycle.slots):.1f},{y(cycle.seconds):.1f}" for cycle in curve)
        parts.append(f'<polyline points="{points}" {pen}/><path d="M520 {46 + 20 * place}h18" {pen}/>')
        parts.append(f'<text x="544" y="{50 + 20 * place}">{html.escape(shape)}, {backend}</text>')
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 {height}" font-family="sans-serif" font-size="12"'
    return f"<svg {frame}>\n" + "\n".join(parts) + "\n</svg>\n"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    about = "of generated pools (default: 1000 and 3000; without --shapes also 10000 and 30000 for the first four)"
    parser.add_argument("--slots", type=int, nargs="+", default=[], help=about)
    about = "of generated pools, from 'updraft_makepool --list' (default: all)"
    parser.add_argument("--shapes", nargs="+", default=[], metavar="SHAPE", help=about)
    about = "folders with slots.ads, jobs.ads, userprio.ads and negotiator.conf"
    parser.add_argument("--pool", type=Path, nargs="+", default=[], help=about)
    parser.add_argument("--runs", type=int, default=3, help="of each whole command (default: 3)")
    parser.add_argument("--seconds", type=float, default=0.2, help="the least for each step (default: 0.2)")
    parser.add_argument("--out", type=Path, default=Path("build/bench-results"))
    parser.add_argument("--programs", type=Path, default=Path("build"), help="the folder of updraft and updraft_bench")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    if len({folder.resolve().name for folder in options.pool}) < len(options.pool):
        parser.error("the folders of --pool need different names, since those name the results")
    return options


def main() -> None:
    options = parse_options()
    os.environ.pop("UPDRAFT_GPU_CROSSOVER", None)  # So that `auto` has to choose.
    options.out.mkdir(parents=True, exist_ok=True)
    runs = [measure(options, source) for source in generated(options)]
    runs += [measure(options, [f"--pool={folder}"], folder) for folder in options.pool]
    pools = [pool for _, some in runs for pool in some]
    results = {
        "context": runs[0][0]["context"],
        "benchmarks": [case for some, _ in runs for case in some["benchmarks"]],
        "processes": {pool.name: pool.timings["process"] for pool in pools},
        "hardware": hardware(),
        "gpu_crossover": crossover(pools),
        "answers_agree": all(agree(timings) for pool in pools for timings in pool.timings.values()),
    }
    page = ["# Updraft on this machine", "", *verdicts(results, pools)]
    for step, title in STEPS.items():
        page += ["", f"## {title}", "", *table(pools, step)]
    (options.out / "report.md").write_text("\n".join([*page, "", "![Cycle time by pool size](cycle.svg)", ""]))
    (options.out / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    (options.out / "cycle.svg").write_text(chart(curves_of(pools)))
    print("\n".join(page), f"\n\nThis page is {options.out / 'report.md'}.")
    sys.exit(0 if results["answers_agree"] else 1)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} ended with status {error.returncode}.")
    except OSError as error:
        sys.exit(str(error))
