"""The daemon when its GPU fails. The kernels run on the PTX interpreter."""

import shutil
import unittest

from real_pool import UPDRAFT, Pool, PoolTest

PROGRAM = UPDRAFT.parent / "tests/updraft_ptx"
CALLS_BEFORE_THE_FAULT = 120  # The start and a cycle with jobs take fewer.


@unittest.skipUnless(PROGRAM.exists(), "this build has no nvcc, so there is no PTX to interpret")
class DeviceFaultTest(PoolTest):
    def pool_with_a_doomed_device(self, backend: str) -> Pool:
        pool = Pool()
        shutil.copy(PROGRAM, pool.folder / "updraft_negotiator")
        pool.configure(f"NEGOTIATOR = {pool.home}/updraft_negotiator\nNEGOTIATOR_ARGS = --backend {backend}")
        pool.configure(f'NEGOTIATOR_ENVIRONMENT = "UPDRAFT_GPU_CROSSOVER=0 UPDRAFT_FAULT_AT={CALLS_BEFORE_THE_FAULT}"')
        pool.start()
        pool.submit("bob", 1, "requirements=false")  # So that every cycle has work for the kernels.
        return pool

    def test_auto_goes_on_with_the_cpu(self) -> None:
        pool = self.pool_with_a_doomed_device("auto")
        pool.until(lambda: "going on with the CPU" in pool.log(), "the fault")
        self.assertIn("on cuda", pool.log())
        pool.submit("ada", 2)
        pool.until(lambda: pool.running("ada") == 2, "the jobs")
        self.assertEqual(pool.log().count("is starting as the negotiator"), 1)

    def test_cuda_exits_with_1_and_is_started_again(self) -> None:
        pool = self.pool_with_a_doomed_device("cuda")
        pool.until(lambda: pool.log().count("is starting as the negotiator") > 1, "the restart")
        self.assertRegex(pool.log("MasterLog"), r"NEGOTIATOR \(pid \d+\) exited with status 1\b")
        self.assertIn("CUDA: ", pool.log())
