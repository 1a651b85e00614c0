"""Runs the benchmarks on this machine, and writes results.json and cycle.svg, a chart of cycle time by pool size."""

import argparse
import json
import math
import platform
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple


class Cycle(NamedTuple):
    slots: int
    seconds: float
    work: float


Curves = dict[tuple[str, str], list[Cycle]]  # By shape and back end.


def hardware() -> dict[str, str]:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    found = {"cpu": model[1] if model else platform.machine()}
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        found["gpu"] = subprocess.run(query, capture_output=True, text=True).stdout.strip()
    return found


def cycles_in(results: Any) -> Curves:
    """The GPU's times include CUDA's start, which each run of `updraft negotiate` pays."""
    curves: Curves = defaultdict(list)
    for case in results["benchmarks"]:
        if case["name"].startswith("cycle/"):
            _, shape, slots, backend, _ = case["name"].split("/")
            start = float(results["context"]["cuda_start_seconds"]) if backend == "cuda" else 0
            curves[shape, backend].append(Cycle(int(slots), case["real_time"] / 1000 + start, case["work"]))
    return {name: sorted(cycles) for name, cycles in curves.items()}


def crossover(curves: Curves) -> float | None:
    """The least work from which on the GPU was faster in every case."""
    races = sorted(
        (on_cpu.work, on_gpu.seconds < on_cpu.seconds)
        for (shape, backend), cycles in curves.items()
        if backend == "cuda"
        for on_cpu, on_gpu in zip(curves[shape, "cpu"], cycles, strict=True)
    )
    last_loss = max((work for work, won in races if not won), default=-1)
    return min((work for work, _ in races if work > last_loss), default=None)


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

    parts = ['<rect width="660" height="390" fill="white"/><text x="70" y="20">A cycle after reading, by slots</text>']
    for seconds in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M70 {y(seconds):.1f}H510" stroke="#ddd"/>')
        parts.append(f'<text x="62" y="{y(seconds) + 4:.1f}" text-anchor="end">{seconds:g} s</text>')
    parts += [f'<text x="{x(slots):.1f}" y="362" text-anchor="middle">{slots:,}</text>' for slots in sizes]
    shapes = sorted({shape for shape, _ in curves})
    for place, ((shape, backend), curve) in enumerate(sorted(curves.items())):
        colour = f"hsl({210 + 360 * shapes.index(shape) // len(shapes)},70%,35%)"
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{6 if backend == "cuda" else 0}"'
        points = " ".join(f"{x(cycle.slots):.1f},{y(cycle.seconds):.1f}" for cycle in curve)
        parts.append(f'<polyline points="{points}" {pen}/><path d="M520 {46 + 20 * place}h18" {pen}/>')
        parts.append(f'<text x="544" y="{50 + 20 * place}">{shape}, {backend}</text>')
    frame = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 390" font-family="sans-serif" font-size="12"'
    return f"<svg {frame}>\n" + "\n".join(parts) + "\n</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slots", type=int, nargs="+", default=[1000, 3000, 10000, 30000])
    parser.add_argument("--out", type=Path, default=Path("build/bench-results"))
    parser.add_argument("--program", default="build/updraft_bench")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    path = options.out / "results.json"
    sizes = [f"--slots={slots}" for slots in options.slots]
    subprocess.run([options.program, *sizes, f"--benchmark_out={path}"], check=True)

    results = json.loads(path.read_text())
    curves = cycles_in(results)
    results |= {"hardware": hardware(), "gpu_crossover": crossover(curves)}
    path.write_text(json.dumps(results, indent=1) + "\n")
    (options.out / "cycle.svg").write_text(chart(curves))
    print(f"On {', '.join(results['hardware'].values())}. Wrote {path} and {options.out / 'cycle.svg'}.")
    if "no_gpu" in results["context"]:
        print(f"No GPU was timed: {results['context']['no_gpu']}")
    elif results["gpu_crossover"] is None:
        print("The GPU does not pay at these sizes.")
    else:
        print(f"For --backend auto on this machine: export UPDRAFT_GPU_CROSSOVER={results['gpu_crossover']:.2e}")


if __name__ == "__main__":
    main()
