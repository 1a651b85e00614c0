#!/usr/bin/env python3
"""Prints the daemon's resident memory over 1,000 small cycles, in which jobs come and go. Needs root."""

import re
from pathlib import Path

from real_pool import Pool, enter_namespaces

if __name__ == "__main__":
    enter_namespaces()
    pool = Pool("NEGOTIATOR_INTERVAL = 0\nMAX_NEGOTIATOR_LOG = 0\nUPDRAFT_METRICS_PORT = 9619").start()
    pool.submit("bob", 20, "requirements=Memory > 1e9 + ProcId")
    status = Path(f"/proc/{pool.pid_of('updraft_negotiator')}/status")
    for _ in range(11):
        pool.submit("ada", 2, seconds=0)
        pool.run("condor_userprio -negotiator")
        resident = re.findall(r"VmRSS:\s+(\d+)", status.read_text())[0]
        print(f"after {pool.log().count('Finished Negotiation Cycle'):5} cycles: {resident} KiB", flush=True)
        pool.wait_for_cycles(100)
