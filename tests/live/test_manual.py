"""The manual's commands for a running pool, as they stand there."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from real_pool import ROOT, Pool, PoolTest

sys.path.append(str(Path(__file__).parents[1] / "manual"))
import manual


class ManualTest(PoolTest):
    def test_trying_it_moving_in_and_going_back(self) -> None:
        config_d = ROOT / "etc/condor/config.d"
        subprocess.run(["mount", "--bind", shutil.copytree(config_d, ROOT / "tmp/config.d"), config_d], check=True)
        self.addCleanup(lambda: subprocess.run(["umount", config_d], check=True))
        (ROOT / "usr/sbin/updraft_negotiator").unlink(missing_ok=True)
        (ROOT / "usr/sbin/updraft_negotiator").symlink_to("/tmp/updraft/updraft_negotiator")
        self.addCleanup((ROOT / "usr/sbin/updraft_negotiator").unlink)
        pool = Pool("NEGOTIATOR = /usr/sbin/condor_negotiator\nLOCAL_CONFIG_DIR = /etc/condor/config.d").start()
        pool.run("condor_userprio -setfactor ada@pool.test 7")
        pool.submit("ada", 1, "requirements=false")
        pool.wait_for_cycles(2)

        def run(block: str) -> str:
            return pool.run(f"env -C {pool.home} bash -ec {shlex.quote(manual.AS_ROOT + block)}")

        watch, move_in, go_back, save = manual.blocks("live")
        self.assertIn("1 left idle", run(save))
        self.assertEqual(run(watch).count("The cycle took"), 3)

        run(move_in)
        pool.until(lambda: "IMPORTED" in pool.log() and pool.record("ada@pool.test", "PriorityFactor"), "Updraft")
        self.assertEqual(float(pool.record("ada@pool.test", "PriorityFactor")), 7)
        pool.run("condor_userprio -setfactor ada@pool.test 9")

        run(go_back)
        pool.until(lambda: "CONDOR_NEGOTIATOR) STARTING UP" in pool.log().split("is stopping")[-1], "HTCondor's")
        master_log = pool.log("MasterLog")
        self.assertRegex(master_log, r"(?s)(DAEMON_OFF.*The NEGOTIATOR [^\n]* exited.*DAEMON_ON.*){2}")
        self.assertEqual(float(pool.until(lambda: pool.record("ada@pool.test", "PriorityFactor"), "its records")), 9)
