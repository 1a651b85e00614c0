"""Several negotiators, collectors and schedds, and the knobs that pace them."""

import os
import re
import signal
import socket
import time

from real_pool import Pool, PoolTest

STATIC_SLOTS = "SLOT_TYPE_1 = cpus=1\nSLOT_TYPE_1_PARTITIONABLE = false\nNUM_SLOTS_TYPE_1 = 8\n"


class LargePoolsTest(PoolTest):
    def test_a_second_negotiator_has_its_own_slots_and_state(self) -> None:
        second = """
            NEGOTIATOR_SLOT_CONSTRAINT = SlotID <= 2
            WEST = $(NEGOTIATOR)
            WEST_ARGS = -f -local-name WEST
            WEST.NEGOTIATOR_SLOT_CONSTRAINT = SlotID > 2
            DAEMON_LIST = $(DAEMON_LIST) WEST
            DC_DAEMON_LIST = +WEST"""
        pool = Pool(STATIC_SLOTS + second).start()
        pool.until(lambda: len(pool.lines("condor_status -negotiator -af Name")) == 2, "both negotiators")
        pool.run("condor_userprio -name WEST@pool.test -setceil ada@pool.test 3")
        pool.submit("ada", 10)
        self.assert_settles_at(pool, lambda: (len(pool.claimed_cores("SlotID <= 2")), pool.running("ada")), (2, 5))
        self.assertEqual(pool.log("WestLog").count("Matched"), 3)
        self.assertIn("ceiling", pool.run("updraft userprio --local-name WEST --history"))
        self.assertNotIn("ceiling", pool.run("updraft userprio --history"))

    def test_a_second_collector_takes_over(self) -> None:
        spare = Pool("DAEMON_LIST = MASTER COLLECTOR", port=9700).start("collector")
        pool = Pool("COLLECTOR_HOST = 127.0.0.1:9618, 127.0.0.1:9700\nNEGOTIATOR.QUERY_TIMEOUT = 2").start()
        pool.until(lambda: spare.lines("condor_status -negotiator -af Name"), "our ad at both")
        os.kill(pool.pid_of("condor_collector"), signal.SIGSTOP)
        pool.until(lambda: "slots from 127.0.0.1:9700" in pool.log(), "the failover")
        os.kill(pool.pid_of("condor_collector"), signal.SIGCONT)
        pool.submit("ada", 2)
        pool.until(lambda: pool.running("ada") == 2, "the jobs")

    def test_a_schedd_flocks_here_and_costs_only_itself_if_it_hangs(self) -> None:
        pool = Pool(STATIC_SLOTS + "NEGOTIATOR_MAX_TIME_PER_SCHEDD = 1").start()
        flocks = "DAEMON_LIST = MASTER COLLECTOR SCHEDD NEGOTIATOR\nFLOCK_TO = 127.0.0.1:9618"
        away = Pool(flocks, name="away.test", port=9700).start("negotiator", "schedd")
        away.submit("bob", 2)
        away.submit("bob", 1, "requirements=false")
        pool.until(lambda: away.running("bob") == 2, "the jobs that flock")

        os.kill(away.pid_of("condor_schedd"), signal.SIGSTOP)
        pool.until(lambda: re.search("the schedd away.test .* took too long", pool.log()), "the time limit")
        pool.submit("ada", 3)
        pool.until(lambda: pool.running("ada") == 3, "the jobs of the other schedd")

    def test_hundreds_of_schedds_that_hang_hold_up_no_cycle(self) -> None:
        pool = Pool("NEGOTIATOR_TIMEOUT = 600\nNEGOTIATOR_DEBUG = D_SUB_SECOND").start()
        with socket.create_server(("127.0.0.1", 0), backlog=1000) as deaf:
            ad = 'MyType = "Submitter"\nName = "u{0}@pool.test"\nScheddName = "s{0}"\nIdleJobs = 1\n'
            ad += 'MyAddress = "<127.0.0.1:{1}?sock=s{0}>"\nScheddIpAddr = "<127.0.0.1:{1}?sock=s{0}>"\n'
            (pool.folder / "ads").write_text("\n".join(ad.format(n, deaf.getsockname()[1]) for n in range(450)))
            pool.run(f"condor_advertise -multiple UPDATE_SUBMITTOR_AD {pool.home}/ads")
            pool.until(lambda: pool.log().count("The cycle goes on without it") == 450, "the cycle that leaves them")
            pool.submit("ada", 3)
            self.assert_settles_at(pool, lambda: pool.running("ada"), 3)
            self.assertEqual(pool.log().count("The cycle goes on without it"), 450)

    def test_slots_that_ask_for_what_is_not_supported_are_named(self) -> None:
        pool = Pool("DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR").start("negotiator")
        ad = 'MyType = "Machine"\nName = "slot1@a"\nMyAddress = "<127.0.0.1:1>"\nState = "Claimed"\n'
        (pool.folder / "ad").write_text(ad + 'PartitionableSlot = true\nRemoteScheddName = "s"\nGhostMultiplier = 2\n')
        pool.run(f"condor_advertise UPDATE_STARTD_AD {pool.home}/ad")
        for warning in ("that a schedd has claimed whole", "some slots have GhostMultiplier"):
            pool.until(lambda: warning in pool.log(), warning)  # noqa: B023
        self.assertGreater(int(pool.run("condor_status -negotiator -af MonitorSelfResidentSetSize")), 1000)

    def test_the_pace_follows_the_knobs(self) -> None:
        pool = Pool("NEGOTIATOR_INTERVAL = 1000").start()
        pool.submit("ada", 1)
        pool.until(lambda: pool.running("ada") == 1, "the cycle that the schedd asks for")

        for reconfigure, delay in (("condor_reconfig -negotiator", 3), ("condor_reconfig", 0)):
            pool.configure(f"NEGOTIATOR_INTERVAL = 1\nNEGOTIATOR_CYCLE_DELAY = {delay}")
            pool.run(reconfigure)
            pool.wait_for_cycles(1)
            start = time.monotonic()
            pool.wait_for_cycles(2)
            self.assertGreater(time.monotonic() - start, 2 * delay - 1)
        self.assertEqual(pool.log().count("Reading the configuration again"), 2)

        pool.configure("NEGOTIATOR.PRIORITY_HALFLIFE = soon")
        pool.run("condor_reconfig -negotiator")
        pool.until(lambda: "The configuration stays as it was" in pool.log(), "the refusal")
        pool.wait_for_cycles(1)
        pool.run("condor_off -fast -negotiator")
        pool.until(lambda: re.search(r"The NEGOTIATOR .* exited with status 0", pool.log("MasterLog")), "the end")

    def test_the_master_restarts_a_negotiator_that_hangs(self) -> None:
        pool = Pool("DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR\nNEGOTIATOR_NOT_RESPONDING_TIMEOUT = 10")
        pool.start("negotiator").wait_for_cycles(1)
        os.kill(pool.pid_of("updraft_negotiator"), signal.SIGSTOP)
        pool.until(lambda: pool.log().count("is starting") == 2, "the restart", 150)
        self.assertIn("appears hung", pool.log("MasterLog"))

    def test_a_start_that_fails_under_the_master_says_why_in_the_log(self) -> None:
        pool = Pool("DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR\nNEGOTIATOR_ARGS = -f -nonsense")
        pool.run("condor_master")
        pool.until(lambda: "-nonsense" in pool.log(), "the cause")
        pool.configure("NEGOTIATOR_ARGS = -f -r 5 -pidfile $(LOG)/pid")
        pool.run("condor_reconfig -master")
        pool.until(lambda: pool.log("pid"), "a start")
        self.assertEqual(int(pool.log("pid")), pool.pid_of("negotiator"))
        self.assertIn("the option -r has no effect", pool.log())
