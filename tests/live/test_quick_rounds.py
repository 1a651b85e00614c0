"""Matches between cycles, at HTCondor's default pace."""

import os
import re
import signal
import time

from real_pool import Pool, PoolTest, needs_25

# Daemons that speak only when something happens, and claims that run one job each.
QUIET = "UPDATE_INTERVAL = 300\nSCHEDD_INTERVAL = 300\nCLAIM_WORKLIFE = 0\nUPDRAFT_METRICS_PORT = 9619\n"
NO_MORE_CYCLES = "NEGOTIATOR_INTERVAL = 1000\nSCHEDD_SEND_RESCHEDULE = false\n"


def started(settings: str = "") -> Pool:
    pool = Pool(QUIET + settings, pace=NO_MORE_CYCLES).start()
    pool.until(lambda: "Finished Negotiation Cycle" in pool.log(), "the first cycle")
    return pool


def count(name: str) -> float:
    return float(re.findall(rf"^updraft_{name} (\S+)", Pool.metrics(9619), re.MULTILINE)[0])


class QuickRoundsTest(PoolTest):
    def test_freed_cores_and_a_raised_ceiling_need_no_cycle_and_no_fresh_reading(self) -> None:
        pool = started("NEGOTIATOR_CONSIDER_PREEMPTION = false")
        pool.run("condor_userprio -setceil ada@pool.test 2")
        pool.submit("ada", 6, seconds=1)
        pool.until(lambda: not pool.run("condor_q -allusers -af ProcId"), "three jobs in a row on each core")
        readings = count("fresh_readings_total")
        pool.submit("ada", 6)
        pool.until(lambda: pool.running("ada") == 2, "the ceiling")
        pool.run("condor_userprio -setceil ada@pool.test 3")
        pool.until(lambda: pool.running("ada") == 3, "the higher ceiling")
        pool.run("updraft userprio -setceil ada@pool.test 5")
        pool.until(lambda: pool.running("ada") == 5, "the ceiling that was set in the state")
        self.assertEqual(pool.log().count("Started Negotiation Cycle"), 1)
        self.assertNotIn("Rejected", pool.log())
        self.assertEqual((count("fresh_readings_total"), count("corrected_ads_total")), (readings, 0))

    def test_a_round_that_matches_nothing_writes_nothing(self) -> None:
        pool = started()
        state = pool.folder / "spool-updraft/negotiator.db"
        before = (pool.log(), state.stat().st_mtime_ns)
        pool.submit("ada", 1, "requirements=false")
        pool.until(lambda: count("quick_rounds_total"), "a round")
        time.sleep(2)
        self.assertEqual((pool.log(), state.stat().st_mtime_ns), before)

    def test_a_knob_turns_them_off(self) -> None:
        pool = started("UPDRAFT_QUICK_ROUNDS = false")
        pool.submit("ada", 1)
        time.sleep(5)
        self.assertEqual(pool.running("ada"), 0)
        pool.configure("UPDRAFT_QUICK_ROUNDS = true")
        pool.run("condor_reconfig -negotiator")
        pool.until(lambda: pool.running("ada") == 1, "a round")

    def test_cores_add_up_for_a_wide_job(self) -> None:
        pool = started("NUM_CPUS = 4\nSCHEDD_INTERVAL = 2")
        pool.submit("ada", 20)
        pool.until(lambda: pool.running("ada") == 4, "a full machine")
        pool.submit("bob", 1, "request_cpus=2")
        pool.until(lambda: "bob" in pool.run("condor_status -submitters -af Name"), "bob's ad")
        pool.run("condor_rm 1.0")
        pool.until(lambda: "updraft_machines_left_to_cycle 1" in Pool.metrics(9619), "a core that is left alone")
        pool.run("condor_rm 1.1")
        pool.until(lambda: pool.running("bob") == 1, "the wide job")

    def test_cores_are_kept_no_longer_than_the_wide_job_is(self) -> None:
        pool = started("NUM_CPUS = 4\nSCHEDD_INTERVAL = 2")
        pool.submit("ada", 1)
        pool.until(lambda: pool.running("ada") == 1, "a job on the machine")
        pool.submit("bob", 1, "request_cpus=4")
        pool.until(lambda: "bob" in pool.run("condor_status -submitters -af Name"), "bob's ad")
        pool.submit("ada", 3)
        pool.until(lambda: "updraft_machines_left_to_cycle 1" in Pool.metrics(9619), "cores that are left alone")
        pool.run("condor_rm bob")
        pool.until(lambda: pool.running("ada") == 4, "the small jobs")

    def test_a_match_is_charged_its_jobs_and_not_the_whole_machine(self) -> None:
        pool = started()
        pool.submit("ada", 2)
        pool.until(lambda: pool.running("ada") == 2, "the jobs")
        self.assertEqual(float(pool.record("ada@pool.test", "WeightedResourcesUsed")), 2)

    def test_slots_arrive_through_a_tree_of_collectors(self) -> None:
        child = (
            "DAEMON_LIST = MASTER COLLECTOR\nCONDOR_VIEW_HOST = 127.0.0.1:9618\nUPDATE_VIEW_COLLECTOR_WITH_TCP = true"
        )
        pool = Pool(QUIET + "NUM_CPUS = 2\nSTARTD.COLLECTOR_HOST = 127.0.0.1:9700", pace=NO_MORE_CYCLES)
        pool.start("negotiator", "schedd")
        Pool(child + "\nCOLLECTOR_SOCKET_CACHE_SIZE = 10", port=9700).start("collector")
        pool.run("condor_restart -startd")
        pool.submit("ada", 6, seconds=1)
        pool.until(lambda: not pool.run("condor_q -allusers -af ProcId"), "all jobs", 90)
        self.assertEqual(pool.log().count("Started Negotiation Cycle"), 1)

    @needs_25
    def test_new_jobs_that_a_schedd_keeps_quiet_about_are_found(self) -> None:
        pool = started()
        pool.submit("ada", 1, "requirements=false")
        pool.until(lambda: count("quick_rounds_total"), "a round")
        pool.submit("ada", 1)
        pool.until(lambda: pool.running("ada") == 1, "the second job")

    def test_no_limit_is_passed_when_the_daemon_or_the_collector_is_killed(self) -> None:
        pool = started("TAPE_LIMIT = 2\nSCHEDD_INTERVAL = 2")
        pool.run("condor_userprio -setceil ada@pool.test 3")
        pool.submit("ada", 9)
        pool.submit("bob", 9, "concurrency_limits=tape")
        for kills in (1, 2):
            pool.until(lambda: pool.log().count("Matched") >= kills, "a match")  # noqa: B023
            os.kill(pool.pid_of("updraft_negotiator"), signal.SIGKILL)
            pool.until(lambda: pool.log().count("is starting") > kills, "the restart")  # noqa: B023
        pool.until(lambda: (pool.running("ada"), pool.running("bob")) == (3, 2), "both limits")

        os.kill(pool.pid_of("condor_collector"), signal.SIGKILL)
        pool.until(lambda: len(pool.lines("condor_status -submitters -af Name")) == 2, "the new collector")
        # A job that ends makes the partitionable slot report, and the dynamic slots that hold the limits do not.
        pool.run("condor_rm 1.0")
        pool.until(lambda: pool.lines("condor_status -af Name"), "the partitionable slot")
        pool.submit("eve", 1)
        pool.until(lambda: pool.running("eve") == 1, "a match on a pool that is partly known", 90)
        time.sleep(3)
        self.assertLessEqual(pool.running("ada"), 3)
        self.assertEqual(pool.running("bob"), 2)
