#!/usr/bin/env python3
"""Prints the daemon's resident memory over 10,000 quick rounds in a small pool. Needs root."""

import os
import re
import signal
import time
from pathlib import Path

from real_pool import Pool, enter_namespaces


def rounds() -> int:
    return int(float(re.findall(r"^updraft_quick_rounds_total (\S+)", Pool.metrics(9619), re.MULTILINE)[0]))


if __name__ == "__main__":
    enter_namespaces()
    pool = Pool("MAX_NEGOTIATOR_LOG = 0\nCLAIM_WORKLIFE = 0\nUPDRAFT_METRICS_PORT = 9619", pace="").start()
    pool.submit("bob", 20, "requirements=Memory > 1e9 + ProcId")
    daemon = pool.pid_of("updraft_negotiator")
    status = Path(f"/proc/{daemon}/status")
    next_jobs = 0.0
    for goal in range(0, 10_001, 1000):
        while rounds() < goal:
            os.kill(daemon, signal.SIGHUP)  # A new configuration starts a round at once.
            time.sleep(0.02)
            if time.monotonic() > next_jobs:
                pool.submit("ada", 2, seconds=0)
                next_jobs = time.monotonic() + 5
        resident = re.findall(r"VmRSS:\s+(\d+)", status.read_text())[0]
        print(f"after {rounds():5} rounds and {pool.log().count('Matched'):4} matches: {resident} KiB", flush=True)
