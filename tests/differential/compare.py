#!/usr/bin/env python3
"""Negotiates random pools with Updraft and with condor_negotiator, and compares the matches in order.

A pool on which they disagree is kept, with HTCondor's answer. Needs root, as refpool does.
"""

import argparse
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from random_pool import RandomPool

FILES = {"--slots": "slots.ads", "--jobs": "jobs.ads", "--config": "negotiator.conf", "--userprio": "userprio.ads"}


def matches_in(output: str) -> list[tuple[str, str]]:
    return [(match["submitter"], match["slot"]) for match in json.loads(output)["matches"]]


def compare(seed: int, options: argparse.Namespace) -> int | None:
    """The number of matches, if both made the same."""
    folder = options.folder / str(seed)
    RandomPool(seed).write(folder)
    reference = subprocess.run([options.refpool, "run", folder, "--timeout", "60"], capture_output=True, text=True)
    if reference.returncode != 0:
        print(f"{folder}: HTCondor gave no answer: {reference.stderr.strip()}", flush=True)
        return None
    (folder / "reference.json").write_text(reference.stdout)
    files = [word for flag, name in FILES.items() for word in (flag, folder / name)]
    command = [options.updraft, "negotiate", "--json", *files]
    if options.live:
        command = [options.refpool, "run", folder, "--timeout", "60", "--negotiator", f"{options.updraft} serve"]
    output = subprocess.run(command, capture_output=True, text=True, check=True)
    ours, theirs = matches_in(output.stdout), matches_in(reference.stdout)
    if ours == theirs:
        shutil.rmtree(folder)
        return len(ours)
    same = next(i for i, (one, other) in enumerate(zip([*ours, None], [*theirs, None], strict=False)) if one != other)
    print(f"{folder}: after {same} matches, ours {ours[same:][:1]}, HTCondor's {theirs[same:][:1]}", flush=True)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--pools", type=int, default=300)
    parser.add_argument("--at-once", type=int, default=4)
    parser.add_argument("--live", action="store_true", help="run `updraft serve` between the same daemons")
    parser.add_argument("--folder", type=Path, default=Path("build/disagreements"))
    parser.add_argument("--updraft", default="build/updraft")
    parser.add_argument("--refpool", default="../shared/reference/refpool")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.pools)
    with ThreadPoolExecutor(options.at_once) as workers:
        agreed = [count for count in workers.map(lambda seed: compare(seed, options), seeds) if count is not None]
    print(f"{len(agreed)} of {len(seeds)} pools agree, in {sum(agreed)} matches")
    return int(len(agreed) < len(seeds))


if __name__ == "__main__":
    sys.exit(main())
