"""What came with HTCondor 24 and 25."""

from real_pool import Pool, PoolTest, needs_25


@needs_25
class Condor25Test(PoolTest):
    def test_leases_are_set_cancelled_and_run_out(self) -> None:
        pool = Pool().start("negotiator")
        for verb, attribute, before in (
            ("ceiling", "Ceiling", -1),
            ("floor", "Floor", 0),
            ("factor", "PriorityFactor", 1000),
        ):
            pool.run(f"condor_userprio -set{verb} ada@pool.test 3 -duration 1000")
            self.assertEqual(float(pool.record("ada@pool.test", attribute)), 3)
            self.assertIn("has a lease", pool.attempt(f"condor_userprio -set{verb} ada@pool.test 4 -duration 9")[1])
            self.assertNotEqual(pool.attempt(f"condor_userprio -cancel{verb}lease ada@pool.test", "eve")[0], 0)
            pool.run(f"condor_userprio -cancel{verb}lease ada@pool.test")
            self.assertEqual(float(pool.record("ada@pool.test", attribute)), before)
            self.assertIn("has no lease", pool.attempt(f"condor_userprio -cancel{verb}lease ada@pool.test")[1])

        pool.run("condor_userprio -setceil ada@pool.test 5")
        pool.run("condor_userprio -setceil ada@pool.test 1 -duration 2")
        pool.until(lambda: "ceiling, as its lease ends: 1 -> 5" in pool.log(), "the lease's end")
        pool.until(lambda: pool.record("ada@pool.test", "Ceiling", "-collector") == "5", "the collector's copy")

    def test_the_stock_negotiator_ends_a_lease_that_we_export(self) -> None:
        pool = Pool("NEGOTIATOR = /usr/sbin/condor_negotiator")
        userprio = f"updraft userprio --state {pool.home}/state"
        pool.run(f"{userprio} --create -setceil ada@pool.test 5")
        pool.run(f"{userprio} -setceil ada@pool.test 1 -duration 1000")
        pool.run(f"{userprio} --export {pool.home}/spool/Accountantnew.log")
        pool.run(f"chown condor {pool.home}/spool/Accountantnew.log")
        pool.start("negotiator")
        self.assertEqual(pool.record("ada@pool.test", "Ceiling"), "1")
        pool.run("condor_userprio -cancelceilinglease ada@pool.test")
        self.assertEqual(pool.record("ada@pool.test", "Ceiling"), "5")

    def test_reading_needs_no_credential(self) -> None:
        pool = Pool().start()
        self.assertEqual(pool.run("updraft config SECURITY_MODEL").strip(), "24.0")
        pool.run("updraft userprio --create -setceil ada@pool.test 3")
        for wish in ("OPTIONAL", "PREFERRED"):
            no_token = {"SEC_CLIENT_AUTHENTICATION": wish, "SEC_CLIENT_AUTHENTICATION_METHODS": "IDTOKENS"}
            listing = pool.run("condor_userprio -negotiator -allusers", "eve", **no_token)
            self.assertIn("ada@pool.test", listing)
            self.assertIn("1 of total weight 8", pool.run("updraft negotiate --pool 127.0.0.1", "eve", **no_token))
        pool.attempt("condor_userprio -setceil ada@pool.test 9", "eve", **no_token)
        self.assertEqual(pool.record("ada@pool.test", "Ceiling"), "3")

    def test_a_forced_weight_counts(self) -> None:
        pool = Pool("FORCE_NEGOTIATOR_SLOT_WEIGHT = true\nNEGOTIATOR.SLOT_WEIGHT = 3 * Cpus").start()
        pool.run("condor_userprio -setceil ada@pool.test 7")
        pool.submit("ada", 5)
        self.assert_settles_at(pool, lambda: pool.running("ada"), 2)
