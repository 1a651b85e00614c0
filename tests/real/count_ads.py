#!/usr/bin/env python3
"""count_ads.py KIT: the reference kit's real ads must be read with the counts that its SOURCES.md gives."""

import re
import subprocess
import sys
from pathlib import Path


def count_in(file: Path) -> int:
    """`eval` wants one ad, and says how many it found."""
    run = subprocess.run(["build/updraft", "eval", "--my", file, "1"], capture_output=True, text=True, check=False)
    found = re.search(r"has (\d+) ads", run.stderr)
    assert found or run.returncode == 0, run.stderr
    return int(found[1]) if found else 1


def main(kit: Path) -> None:
    rows = [[cell.strip() for cell in line.split("|")] for line in (kit / "real/SOURCES.md").read_text().splitlines()]
    wanted = {
        row[1]: int(row[6].split()[0]) for row in rows if row[1:] and re.match("slots/|jobs/|accounting/", row[1])
    }
    assert len(wanted) == sum(len(list((kit / "real" / kind).iterdir())) for kind in ("slots", "jobs", "accounting"))
    for name, count in wanted.items():
        assert count_in(kit / "real" / name) == count, name
    print(f"{len(wanted)} files have their counts")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
