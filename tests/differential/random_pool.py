"""Seeded random pools that mix the features of a cycle, and leave HTCondor no ties to break.

They keep clear of what docs/differences.md lists. Ceilings come with slots of weight 1, an expression that reads usage
without cached match lists, and concurrency limits without preemption of one's own jobs. The schedd has no earlier job
to hand a match to, depth first meets no consumption policy, and nothing reads the group of a slot's holder.
"""

import random
from dataclasses import dataclass
from pathlib import Path

Ad = dict[str, object]

SITES = ["north", "south", "west"]
USERS = ["ada", "bo", "cy", "dee", "eli", "fay", "gus", "hal"]
LIMITS = ["lic", "db.main", "lic:2", "db.main, LIC", "db.spare:0.5"]


def quoted(text: str) -> str:
    return f'"{text}"'


@dataclass
class Submitter:
    owner: str
    group: str

    @property
    def account(self) -> str:
        return f"{self.group}.{self.owner}" if self.group else self.owner


class RandomPool:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.knobs: Ad = {"UID_DOMAIN": "example.org", "PRIORITY_HALFLIFE": "1e15"}
        self.slots: list[Ad] = []
        self.jobs: list[Ad] = []
        self.records: list[Ad] = []
        self.kinds = self.dice.choice(
            [["single"], ["single"], ["single", "wide"], ["single", "wide", "whole"], ["carved"], ["single", "carved"]]
        )
        self.uses_limits = self.chance(0.3)
        groups = self.add_groups() if self.chance(0.65) else []
        owners = self.dice.sample(USERS, self.dice.randint(2, len(USERS)))
        self.submitters = [Submitter(owner, self.dice.choice([*groups, *groups, ""])) for owner in owners]
        self.add_preemption()
        self.add_ranks()
        self.add_switches()
        self.add_records()
        self.add_slots()
        for submitter in self.submitters:
            most = 1 if "NEGOTIATOR_DEPTH_FIRST" in self.knobs else 4
            for _ in range(self.dice.randint(1 if submitter is self.submitters[0] else 0, most)):
                self.add_cluster(submitter)

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def maybe(self, probability: float, knob: str, *values: object) -> None:
        if self.chance(probability):
            self.knobs[knob] = self.dice.choice(values)

    def add_groups(self) -> list[str]:
        groups = self.dice.sample(["Astro", "bio", "chem", "geo"], self.dice.randint(1, 4))
        for _ in range(self.dice.randint(0, 5)):
            groups.append(f"{self.dice.choice(groups)}.g{len(groups)}")
        self.knobs["GROUP_NAMES"] = ", ".join(groups)
        static_share = self.dice.choice([0, 0.5, 1])
        for group in groups:
            if self.chance(static_share):
                self.knobs[f"GROUP_QUOTA_{group}"] = self.dice.randint(0, 40)
            else:
                self.knobs[f"GROUP_QUOTA_DYNAMIC_{group}"] = self.dice.randint(1, 70) / 100
            self.maybe(0.3, f"GROUP_ACCEPT_SURPLUS_{group}", "true", "false")
            self.maybe(0.08, f"GROUP_AUTOREGROUP_{group}", "true", "false")
        self.maybe(0.45, "GROUP_ACCEPT_SURPLUS", "true")
        self.maybe(0.15, "GROUP_AUTOREGROUP", "true")
        self.maybe(0.25, "GROUP_SORT_EXPR", "-GroupQuota", "GroupResourcesAllocated - GroupResourcesInUse")
        self.maybe(0.2, "NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", "false")
        self.maybe(0.15, "NEGOTIATOR_STRICT_ENFORCE_QUOTA", "false")
        self.maybe(0.15, "GROUP_QUOTA_ROUND_ROBIN_RATE", 1, 3, 10)
        self.maybe(0.15, "GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", 1, 2, 6)
        return groups

    def add_preemption(self) -> None:
        self.maybe(0.25, "NEGOTIATOR_CONSIDER_PREEMPTION", "false")
        self.maybe(0.1, "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "true")
        self.maybe(0.2, "PREEMPTION_RANK", "-TotalJobRunTime")
        by_priority = "RemoteUserPrio > TARGET.SubmitterUserPrio * 1.2"
        self.maybe(0.45, "PREEMPTION_REQUIREMENTS", "true", by_priority, f"{by_priority} && TotalJobRunTime > 1500")
        if self.chance(0.12):
            self.knobs["NEGOTIATOR_MATCHLIST_CACHING"] = "false"
            self.maybe(
                0.7,
                "PREEMPTION_REQUIREMENTS",
                "RemoteUserResourcesInUse > SubmitterUserResourcesInUse + 1",
                "SubmitterGroupResourcesInUse < SubmitterGroupQuota && RemoteUserResourcesInUse > 2",
            )

    def add_ranks(self) -> None:
        self.knobs["NEGOTIATOR_POST_JOB_RANK"] = self.dice.choice(["KFlops", "-KFlops"])
        self.maybe(0.4, "NEGOTIATOR_PRE_JOB_RANK", "0", "Cpus", 'Site == "north"', "RemoteOwner =?= undefined")
        if self.chance(0.15):
            self.knobs["NEGOTIATOR_CLASSAD_USER_MAP_NAMES"] = "homes"
            self.knobs["CLASSAD_USER_MAPDATA_homes"] = "* /^[a-d]/ south"
            self.knobs["NEGOTIATOR_PRE_JOB_RANK"] = 'userMap("homes", TARGET.Owner, undefined, "west") == Site'

    def add_switches(self) -> None:
        self.maybe(0.12, "NEGOTIATOR_SLOT_CONSTRAINT", 'Site != "west"')
        self.maybe(0.1, "NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", 'Site != "south"')
        self.maybe(0.12, "NEGOTIATOR_JOB_CONSTRAINT", 'Owner != "dee"', "JobPrio >= 0")
        self.maybe(0.12, "NEGOTIATOR_SUBMITTER_CONSTRAINT", '!regexp("bo@|cy@", Name)', "IdleJobs != 3")
        self.maybe(0.15, "USE_GLOBAL_JOB_PRIOS", "true")
        self.maybe(0 if "carved" in self.kinds else 0.2, "NEGOTIATOR_DEPTH_FIRST", "true")
        self.maybe(0.06, "NEGOTIATOR_IGNORE_USER_PRIORITIES", "true")
        self.maybe(0.08, "NEGOTIATOR_USE_WEIGHTED_DEMAND", "false")
        self.maybe(0.08, "NEGOTIATOR_USE_SLOT_WEIGHTS", "false")
        if self.uses_limits:
            self.knobs["LIC_LIMIT"] = self.dice.randint(0, 15)
            self.knobs["CONCURRENCY_LIMIT_DEFAULT_db"] = self.dice.randint(1, 12)

    def add_records(self) -> None:
        eighths = self.dice.sample(range(5, 160), len(self.submitters))
        newcomers = self.dice.randint(0, 1)
        for submitter, eighth in list(zip(self.submitters, eighths, strict=True))[newcomers:]:
            record: Ad = {"Name": quoted(f"{submitter.account}@example.org"), "Priority": eighth * 125.0}
            record["PriorityFactor"] = 1000.0
            if self.kinds == ["single"] and self.chance(0.3):
                record["Ceiling"] = self.dice.randint(1, 20)
            if self.chance(0.12):
                record["Floor"] = self.dice.randint(1, 12)
            self.records.append(record)

    def add_slots(self) -> None:
        claimed_share = self.dice.choice([0, 0.3, 0.7])
        rank = self.dice.choice(["0.0", "0.0", f"TARGET.Owner == {quoted(self.submitters[0].owner)}"])
        count = self.dice.randint(4, 20 if self.kinds == ["carved"] else 80)
        for number, speed in enumerate(self.dice.sample(range(1000, 90000), count)):
            kind = self.dice.choice(self.kinds)
            cores = {"single": 1, "wide": self.dice.choice([2, 4])}.get(kind, self.dice.choice([4, 8, 12]))
            slot: Ad = {
                "MyType": '"Machine"',
                "Name": quoted(f"slot1@node{number:03}.example.org"),
                "Machine": quoted(f"node{number:03}.example.org"),
                "SlotID": 1,
                "Cpus": cores,
                "Memory": cores * self.dice.choice([2048, 4096]),
                "Disk": 50000000,
                "KFlops": speed,
                "Site": quoted(self.dice.choice(SITES)),
                "State": '"Unclaimed"',
                "Activity": '"Idle"',
                "SlotWeight": "Cpus",
                "Requirements": self.dice.choice(["true"] * 5 + ['TARGET.Owner != "ada"', "TARGET.RequestCpus == 1"]),
                "Rank": rank if self.chance(0.5) else "0.0",
                "CurrentRank": 0.0,
            }
            if kind in ("whole", "carved"):
                self.partition(slot, with_policy=kind == "carved")
            elif self.chance(claimed_share):
                self.claim(slot)
            self.slots.append(slot)

    @staticmethod
    def partition(slot: Ad, with_policy: bool) -> None:
        slot |= {"PartitionableSlot": "true", "SlotType": '"Partitionable"', "MachineResources": '"Cpus Memory Disk"'}
        if with_policy:
            slot["ConsumptionCpus"] = "quantize(TARGET.RequestCpus, {1})"
            slot["ConsumptionMemory"] = "quantize(TARGET.RequestMemory, {512})"
            slot["ConsumptionDisk"] = "quantize(TARGET.RequestDisk, {1024})"

    def claim(self, slot: Ad) -> None:
        holder = self.dice.choice(self.submitters)
        user = quoted(f"{holder.owner}@example.org")
        slot |= {"State": '"Claimed"', "Activity": '"Busy"', "RemoteUser": user, "RemoteOwner": user}
        slot["TotalJobRunTime"] = 60 * len(self.slots)
        slot["RetirementTimeRemaining"] = self.dice.choice([0, 0, 0, 600])
        if self.uses_limits and holder is self.submitters[0]:
            slot["Rank"] = "0.0"
        if holder.group:
            slot["AccountingGroup"] = quoted(f"{holder.account}@example.org")
        if self.uses_limits and self.chance(0.2):
            slot["ConcurrencyLimits"] = quoted(self.dice.choice(LIMITS).lower())
            slot["Requirements"] = "TARGET.ProcId == 0"  # The schedd refuses such a slot for a request's later jobs.
        self.jobs.append(self.job_of(holder) | {"JobStatus": 2, "RequestCpus": slot["Cpus"]})

    def job_of(self, submitter: Submitter) -> Ad:
        job: Ad = {
            "MyType": '"Job"',
            "ClusterId": len(self.jobs) + 1,
            "ProcId": 0,
            "Owner": quoted(submitter.owner),
            "User": quoted(f"{submitter.owner}@example.org"),
            "JobStatus": 1,
            "JobUniverse": 5,
            "JobPrio": self.dice.choice([0, 0, 5, -3]),
            "QDate": 1790000000 + len(self.jobs),
            "RequestCpus": 1 if self.kinds == ["single"] else self.dice.choice([1, 1, 2, 4]),
            "RequestMemory": self.dice.choice([512, 1000, 2048, 3000]),
            "RequestDisk": 100000,
            "Rank": self.dice.choice(["0.0", "0.0", "TARGET.Memory", 'TARGET.Site == "south"']),
            "Requirements": "TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory",
        }
        if submitter.group:
            job["AccountingGroup"] = quoted(submitter.account)
        return job

    def add_cluster(self, submitter: Submitter) -> None:
        job = self.job_of(submitter)
        if self.chance(0.3):
            job["Requirements"] = f"{job['Requirements']} && TARGET.Site == {quoted(self.dice.choice(SITES))}"
        if self.uses_limits and self.chance(0.4):
            job["ConcurrencyLimits"] = quoted(self.dice.choice(LIMITS))
        self.jobs += [job | {"ProcId": proc} for proc in range(self.dice.choice([1, 3, 8, 20, 40]))]

    def write(self, folder: Path) -> None:
        def lines(ad: Ad) -> str:
            return "".join(f"{name} = {value}\n" for name, value in ad.items())

        folder.mkdir(parents=True, exist_ok=True)
        (folder / "negotiator.conf").write_text(lines(self.knobs))
        for name, ads in ("slots", self.slots), ("jobs", self.jobs), ("userprio", self.records):
            (folder / f"{name}.ads").write_text("\n".join(map(lines, ads)))
