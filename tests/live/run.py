#!/usr/bin/env python3
"""Runs the tests of this folder, or those that are named as for `unittest`, on the HTCondor of $REFPOOL_SERIES.

They mostly wait, so several run at once, each in namespaces of its own. Needs root; see scripts/test-live.
"""

import subprocess
import sys
import time
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from real_pool import SERIES, enter_namespaces

AT_ONCE = 4


def names_in(suite: unittest.TestSuite) -> Iterator[str]:
    for test in suite:
        yield from names_in(test) if isinstance(test, unittest.TestSuite) else [test.id()]


def passes(name: str) -> bool:
    start = time.monotonic()
    done = subprocess.run([sys.executable, __file__, "--one", name], capture_output=True, text=True, check=False)
    verdict = done.stderr.splitlines()[-1] if done.returncode == 0 else f"FAILED\n{done.stdout}{done.stderr}"
    print(f"HTCondor {SERIES}: {name} ({time.monotonic() - start:.0f} s): {verdict}", flush=True)
    return done.returncode == 0


def main(*names: str) -> None:
    if names[:1] == ("--one",):
        enter_namespaces()
        unittest.main(module=None, argv=[sys.argv[0], *names[1:]])
    loader = unittest.TestLoader()
    suite = loader.loadTestsFromNames(names) if names else loader.discover(str(Path(__file__).parent))
    if loader.errors:
        sys.exit("\n".join(map(str, loader.errors)))
    with ThreadPoolExecutor(AT_ONCE) as threads:
        failures = list(threads.map(passes, names_in(suite))).count(False)
    sys.exit(f"{failures} failed" if failures else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
