"""Our model of a machine's GPUs, against a real startd with made-up ones."""

import json
import re

from real_pool import Pool, PoolTest

CARDS = {"aa": 8.0, "bb": 7.5, "cc": 8.0, "dd": 7.5}


class GpusTest(PoolTest):
    def test_jobs_get_the_cards_that_files_and_the_simulator_predict(self) -> None:
        pool = Pool("MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat $(LOCAL_DIR)/gpus")
        ads = "".join(f'GPU_{name}=[id="GPU-{name}"; Capability={level};]\n' for name, level in CARDS.items())
        (pool.folder / "gpus").write_text(f'DetectedGPUs="{", ".join(f"GPU-{name}" for name in CARDS)}"\n{ads}')
        pool.start()
        idle, busy, jobs = (pool.folder / name for name in ("idle.ads", "busy.ads", "jobs.ads"))
        idle.write_text(pool.run("condor_status -long").strip() + "\n\n")

        # The first job takes any card, which is one of the two good ones. So only one of the next three can start.
        pool.submit("ada", 1, "hold=true", "priority=3", "request_gpus=1")
        pool.submit("ada", 3, "hold=true", "priority=2", "request_gpus=1", "require_gpus=Capability>=8.0")
        pool.submit("ada", 1, "hold=true", "priority=1", "request_gpus=1")
        queue = re.sub(r"(?m)^JobStatus = 5$", "JobStatus = 1", pool.run("condor_q -allusers -long"))
        jobs.write_text(queue.strip() + "\n\n")
        pool.run("condor_release ada")
        self.assert_settles_at(pool, pool.claimed_cores, [1, 1, 1])
        running = pool.lines("condor_q -allusers -run -af ClusterId")

        cycle = pool.run(f"updraft negotiate --slots {pool.home}/idle.ads --jobs {pool.home}/jobs.ads --json")
        [match] = json.loads(cycle)["matches"]
        self.assertEqual([job.split(".")[0] for job in [match["job"], *match["also_starts"]]], running)

        busy.write_text(pool.run("condor_status -long").strip() + "\n\n")
        replay = pool.run(f"updraft simulate --slots {pool.home}/busy.ads --trace {pool.home}/jobs.ads --json")
        self.assertEqual(json.loads(replay)[0]["jobs_completed"], 5)
