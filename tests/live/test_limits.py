"""Ceilings and quotas on a real partitionable slot, whose leftovers the schedd claims by itself."""

from datetime import datetime

from real_pool import Pool, PoolTest


class LimitsTest(PoolTest):
    def test_a_ceiling_holds_and_can_be_raised(self) -> None:
        pool = Pool().start()
        pool.run("condor_userprio -setceil ada@pool.test 3")
        pool.submit("ada", 10)
        self.assert_settles_at(pool, lambda: pool.running("ada"), 3)
        self.assertEqual(pool.log().count("Matched"), 1)
        self.assertIn("ceiling reached", pool.run("condor_q ada -af LastRejMatchReason"))

        pool.run("condor_userprio -setceil ada@pool.test 5")
        for source in ("-negotiator", "-collector"):
            pool.until(lambda: pool.record("ada@pool.test", "Ceiling", source) == "5", source, 1)  # noqa: B023
        self.assert_settles_at(pool, lambda: pool.running("ada"), 5)
        self.assertIn("slot1_5@pool.test", pool.run("condor_userprio -getreslist ada@pool.test"))

        pool.run("condor_userprio -setceil Ada@pool.test 9")
        pool.until(lambda: "was ada@pool.test meant?" in pool.log(), "the near match")
        self.assertIn("was it meant for ada@pool.test?", pool.run("updraft userprio"))

    def test_jobs_of_mixed_sizes_stay_within_a_ceiling(self) -> None:
        pool = Pool().start()
        pool.run("condor_userprio -setceil ada@pool.test 4")
        pool.submit("ada", 2, "hold=true", "priority=3")
        pool.submit("ada", 2, "hold=true", "priority=2", "request_cpus=3")
        pool.submit("ada", 4, "hold=true", "priority=1")
        pool.run("condor_release ada")
        self.assert_settles_at(pool, pool.claimed_cores, [1, 1, 1, 1])

    def assert_matched_within_one_usual_cycle(self, pool: Pool) -> None:
        """At HTCondor's pace, the next cycle could start no sooner than 20 s after the first has ended."""
        log = pool.log().rpartition("is starting as the negotiator")[2]
        times = [datetime.strptime(line[:17], "%m/%d/%y %H:%M:%S") for line in log.splitlines() if "Matched" in line]
        self.assertLess((times[-1] - times[0]).total_seconds(), 20)

    def fills_at_once(self, settings: str, wide: str = "") -> None:
        """More jobs than a schedd of HTCondor 25 shows, a wide one behind them, and one cycle at the usual pace."""
        pool = Pool(f"NUM_CPUS = 48\n{settings}", pace="")
        pool.configure("DAEMON_LIST = MASTER COLLECTOR SCHEDD STARTD")
        pool.start("schedd", "startd")
        pool.run(f"updraft userprio --state {pool.home}/state --create -setceil phys.ada@pool.test 100")
        if "QUOTA" not in settings:
            pool.run(f"updraft userprio --state {pool.home}/state -setceil phys.ada@pool.test 23")
        pool.run(f"chown condor {pool.home} {pool.home}/state")
        pool.submit("ada", 26, "accounting_group=phys")
        pool.submit("ada", 1, "accounting_group=phys", "priority=-10", "request_cpus=16", *wide.split())
        pool.until(lambda: pool.lines("condor_status -submitters -af IdleJobs") == ["27"], "the submitter's ad")
        pool.configure(f"UPDRAFT_STATE = {pool.home}/state\nDAEMON_LIST = $(DAEMON_LIST) NEGOTIATOR")
        pool.run("condor_reconfig -master")
        pool.until(lambda: sum(pool.claimed_cores()) >= 23, "the budget to fill")
        pool.until(lambda: pool.running("ada") >= 23, "the jobs")
        self.assertEqual(pool.claimed_cores(), [1] * 23)
        self.assert_matched_within_one_usual_cycle(pool)

    def test_a_quota_fills_at_once_before_a_wide_job(self) -> None:
        self.fills_at_once("GROUP_NAMES = phys\nGROUP_QUOTA_phys = 23")

    def test_a_ceiling_fills_at_once_before_a_job_that_the_constraint_bars(self) -> None:
        self.fills_at_once("NEGOTIATOR_JOB_CONSTRAINT = Other =!= true", "MY.Other=true")

    def shares_a_machine(self, jobs_of_ada: int, ceiling: int) -> None:
        pool = Pool(pace="").start()
        pool.run(f"condor_userprio -setceil ada@pool.test {ceiling}")
        pool.run("condor_userprio -setfactor ada@pool.test 1")
        pool.run("condor_off -negotiator")
        pool.until(lambda: "is stopping" in pool.log(), "the stop")
        pool.submit("ada", jobs_of_ada)
        pool.submit("bob", 10)
        pool.until(lambda: len(pool.lines("condor_status -submitters -af Name")) == 2, "both ads")
        pool.run("condor_on -negotiator")
        pool.until(lambda: (pool.running("ada"), pool.running("bob")) == (3, 5), "a full machine")
        self.assert_matched_within_one_usual_cycle(pool)

    def test_what_a_ceiling_leaves_of_a_machine_goes_to_others_at_once(self) -> None:
        self.shares_a_machine(jobs_of_ada=10, ceiling=3)

    def test_what_a_few_jobs_leave_of_a_machine_goes_to_others_at_once(self) -> None:
        self.shares_a_machine(jobs_of_ada=3, ceiling=-1)

    def test_a_ceiling_holds_while_the_ads_lag(self) -> None:
        two_slots = "SLOT_TYPE_1 = 50%\nSLOT_TYPE_1_PARTITIONABLE = true\nNUM_SLOTS_TYPE_1 = 2\n"
        pool = Pool(two_slots + "NEGOTIATOR_INTERVAL = 0\nMAX_NEGOTIATOR_LOG = 0").start()
        pool.run("condor_userprio -setceil ada@pool.test 3")
        pool.submit("ada", 10)
        self.assert_settles_at(pool, pool.claimed_cores, [1, 1, 1])
        self.assertEqual(pool.log().count("Matched"), 1)

    def test_a_ceiling_holds_on_a_slot_that_has_more_free_than_its_ad_shows(self) -> None:
        pool = Pool("UPDATE_INTERVAL = 300").start()
        pool.run("condor_userprio -setceil ada@pool.test 2")
        pool.submit("ada", 1, "requirements=false")
        pool.submit("ada", 10, "hold=true")
        pool.submit("bob", 6)
        self.assert_settles_at(pool, pool.claimed_cores, [1] * 6)
        pool.run("condor_rm bob")
        pool.run("condor_release ada")
        self.assert_settles_at(pool, lambda: pool.running("ada"), 2)

    def test_targets_divide_a_partitionable_slot(self) -> None:
        pool = Pool("UPDRAFT_MAUI_CONFIG = maui.cfg")
        targets = "FSPOLICY DEDICATEDPS\nFSUSERWEIGHT 1\nUSERCFG[ada] FSTARGET=75\nUSERCFG[bob] FSTARGET=25\n"
        (pool.folder / "maui.cfg").write_text(targets)
        pool.configure("START = false")
        pool.start()
        for user in ("ada", "bob"):
            pool.submit(user, 10)
        pool.until(lambda: "2 submitters" in pool.log(), "both queues")
        pool.configure("START = true")
        pool.run("condor_reconfig -startd")
        self.assert_settles_at(pool, lambda: (pool.running("ada"), pool.running("bob")), (6, 2))
        self.assertRegex(pool.run("updraft userprio --shares"), r"ada +75\.0% .* 6\b")

    def test_a_quota_holds(self) -> None:
        pool = Pool("GROUP_NAMES = physics, art\nGROUP_QUOTA_physics = 3\nGROUP_QUOTA_art = 2").start()
        pool.submit("ada", 10, "accounting_group=physics")
        pool.submit("bob", 10, "accounting_group=art")
        self.assert_settles_at(pool, lambda: (pool.running("ada"), pool.running("bob")), (3, 2))
        self.assertIn("art", pool.lines("condor_status -claimed -af RemoteGroup"))
        self.assertRegex(pool.run("condor_userprio -quotas -grouprollup"), r"physics +3\.00 +3\.00")

    def test_a_consumption_policy_serves_two_users_at_once(self) -> None:
        pool = Pool("CONSUMPTION_POLICY = true").start()
        for user, ceiling in (("ada", 3), ("bob", 2)):
            pool.run(f"condor_userprio -setceil {user}@pool.test {ceiling}")
            pool.submit(user, 10)
        self.assert_settles_at(pool, lambda: (pool.running("ada"), pool.running("bob")), (3, 2))

    def test_a_concurrency_limit_holds(self) -> None:
        pool = Pool("MATLAB_LIMIT = 2").start()
        pool.submit("ada", 5, "concurrency_limits=Matlab")
        self.assert_settles_at(pool, lambda: pool.running("ada"), 2)
