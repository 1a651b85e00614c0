"""Usage and limits outlive every daemon, and move between the two negotiators."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess

from real_pool import Pool, PoolTest

STOCK = "NEGOTIATOR = /usr/sbin/condor_negotiator"


def usage(pool: Pool) -> float:
    return float(pool.record("ada@pool.test", "WeightedAccumulatedUsage").replace("undefined", "") or 0)


def switch(pool: Pool, settings: str) -> None:
    pool.configure(settings)
    pool.run("condor_reconfig")
    pool.run("condor_on -negotiator")
    pool.until(lambda: pool.record("ada@pool.test", "Ceiling"), "the other negotiator")


def stop(pool: Pool) -> None:
    pool.run("condor_off -negotiator")
    pool.until(lambda: not pool.lines("condor_status -negotiator -af Name"), "the negotiator's end")


class HistoryTest(PoolTest):
    def test_killing_a_daemon_loses_nothing(self) -> None:
        pool = Pool().start()
        pool.run("condor_userprio -setceil ada@pool.test 3")
        pool.submit("ada", 10)
        pool.until(lambda: pool.running("ada") == 3 and usage(pool) > 0, "usage")
        pool.run("condor_preen -remove")
        for program in ("updraft_negotiator", "condor_collector", "condor_schedd"):
            before = usage(pool)
            os.kill(pool.pid_of(program), signal.SIGKILL)
            pool.wait_for_cycles(3)
            self.assertGreater(pool.until(lambda: usage(pool), "the negotiator"), before, program)
            pool.until(lambda: pool.record("ada@pool.test", "Ceiling", "-collector") == "3", "the collector's copy")
            self.assert_settles_at(pool, lambda: (pool.running("ada"), pool.claimed_cores()), (3, [1, 1, 1]))
        self.assertIn("no collector answers", pool.log())
        self.assertEqual(pool.log().count("and is new"), 1)

    def test_a_full_disk_and_an_emptied_state_lose_nothing(self) -> None:
        pool = Pool("UPDRAFT_STATE = $(LOCAL_DIR)/disk/state\nUPDRAFT_METRICS_PORT = 9100")
        disk = pool.folder / "disk"
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m,mode=777", "tmpfs", disk], check=True)
        pool.start().submit("ada", 2)
        pool.until(lambda: usage(pool) > 0, "usage")
        with contextlib.suppress(OSError):
            (disk / "filler").write_bytes(bytes(2 << 20))
        with contextlib.suppress(OSError):  # What a cycle's journal held a moment ago.
            pool.wait_for_cycles(1)
            (disk / "more").write_bytes(bytes(2 << 20))
        pool.run("condor_userprio -setceil ada@pool.test 3")
        pool.submit("ada", 5)
        self.assert_settles_at(pool, lambda: pool.running("ada"), 3)
        self.assertRegex(pool.metrics(9100), r"\nupdraft_state_unwritten_seconds [1-9]")
        self.assertIn("stay in force", pool.log())
        charged = usage(pool)

        (disk / "filler").unlink()
        pool.until(lambda: "\nupdraft_state_unwritten_seconds 0" in pool.metrics(9100), "room")
        (disk / "state").write_text("")
        pool.until(lambda: "it is written anew" in pool.log(), "the repair")
        pool.wait_for_cycles(1)
        record = next(r for r in json.loads(pool.run("updraft userprio --json")) if r["name"] == "ada@pool.test")
        self.assertEqual(record["ceiling"], 3)
        self.assertGreaterEqual(3600 * record["usage_hours"], charged)

    def test_records_from_the_future_go_on_from_the_present(self) -> None:
        pool = Pool().start()
        pool.submit("ada", 2)
        pool.until(lambda: usage(pool) > 0, "usage")
        stop(pool)
        with contextlib.closing(sqlite3.connect(pool.folder / "spool-updraft/negotiator.db")) as state, state:
            state.execute("UPDATE accounts SET updated = updated + 31536000")
        switch(pool, "")
        before = usage(pool)
        pool.until(lambda: usage(pool) > before, "more usage", 20)
        self.assertEqual(pool.log().count("after the present time"), 1)

    def test_moving_in_and_out(self) -> None:
        pool = Pool(STOCK).start()
        pool.run("condor_userprio -setceil ada@pool.test 8")
        pool.submit("ada", 2)
        pool.until(lambda: usage(pool) > 0, "usage under HTCondor")
        stop(pool)
        condor_log = pool.folder / "spool/Accountantnew.log"
        untouched = condor_log.read_bytes()

        switch(pool, "NEGOTIATOR = /tmp/updraft/updraft_negotiator")
        self.assertIn("IMPORTED", pool.log())
        self.assertEqual(pool.record("ada@pool.test", "Ceiling"), "8")
        pool.run("condor_userprio -setfactor ada@pool.test 42.5")
        pool.wait_for_cycles(2)
        before = usage(pool)
        stop(pool)
        self.assertEqual(condor_log.read_bytes(), untouched)

        pool.run(f"updraft userprio --export {pool.home}/spool/Accountantnew.log")
        switch(pool, STOCK)
        self.assertEqual(pool.record("ada@pool.test", "PriorityFactor"), "42.5")
        self.assertGreaterEqual(usage(pool), before)
        stop(pool)

        switch(pool, "NEGOTIATOR = /tmp/updraft/updraft_negotiator")
        self.assertEqual(pool.log().count("IMPORTED"), 1)
        self.assertIn("is newer than the state, and is not read", pool.log())

    def test_a_change_to_the_state_is_published(self) -> None:
        pool = Pool("NEGOTIATOR_INTERVAL = 1000\nDAEMON_LIST = MASTER COLLECTOR NEGOTIATOR").start("negotiator")
        pool.wait_for_cycles(0)
        pool.run("updraft userprio --create -setceil bob@pool.test 7")
        pool.until(lambda: pool.record("bob@pool.test", "Ceiling", "-collector") == "7", "the new record", 5)
        pool.run("condor_userprio -delete bob@pool.test")
        pool.until(lambda: not pool.record("bob@pool.test", "Ceiling", "-collector"), "its end", 5)

    def test_a_shadow_changes_nothing_and_compares(self) -> None:
        pool = Pool(STOCK).start()
        pool.run("condor_userprio -setfactor ada@pool.test 7")
        os.kill(pool.pid_of("condor_negotiator"), signal.SIGSTOP)
        pool.submit("ada", 5)
        pool.until(lambda: pool.lines("condor_status -submitters -af Name"), "the submitter's ad")
        shadow = pool.spawn("updraft serve --shadow --cycles 1", "eve", NEGOTIATOR_INTERVAL="12", QUERY_TIMEOUT="1")
        assert shadow.stdout
        self.assertIn("1 match for 5 idle jobs on 1 slot. The cycle took", shadow.stdout.readline())
        self.assertEqual(pool.running("ada"), 0)
        os.kill(pool.pid_of("condor_negotiator"), signal.SIGCONT)
        self.assertRegex(shadow.stdout.read(), r"(?s)5 of 5 agree.*ada@pool.test +5 +5")
        self.assertEqual(shadow.wait(), 0)
        shadow.stdout.close()

        self.assertRegex(pool.run("updraft negotiate --pool 127.0.0.1", "eve"), r"ada@pool.test +3\.5\d +5 ")
        self.assertIn("1.4 slot1@pool.test", pool.run("updraft match --pool 127.0.0.1", "eve"))
        self.assertEqual(pool.lines("condor_status -negotiator -af UpdraftVersion"), ["undefined"])
