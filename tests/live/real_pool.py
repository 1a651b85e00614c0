"""A pool of HTCondor's own daemons with Updraft as its negotiator, on loopback in private namespaces."""

import contextlib
import http.client
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

SERIES = os.environ.get("REFPOOL_SERIES", "25")
ROOT = Path(os.environ.get("REFPOOL_ROOT", {"23": "/opt/refpool", "25": "/opt/refpool25"}[SERIES]))
UPDRAFT = Path(os.environ.get("UPDRAFT", "build/updraft")).resolve()
USERS = {"condor": 7000, "ada": 7001, "bob": 7002, "eve": 7003}

# What comes after the package's own configuration, which sets the security.
CONFIG = """
LOCAL_CONFIG_DIR =
LOCAL_DIR = {home}
LOG = $(LOCAL_DIR)/log
LOCK = $(LOCAL_DIR)/lock
RUN = $(LOCK)
SPOOL = $(LOCAL_DIR)/spool
EXECUTE = $(LOCAL_DIR)/execute
SEC_PASSWORD_DIRECTORY = $(LOCAL_DIR)/passwords.d
SEC_TOKEN_SYSTEM_DIRECTORY = $(LOCAL_DIR)/tokens.d
ENABLE_KERNEL_TUNING = false
CONDOR_HOST = 127.0.0.1
COLLECTOR_PORT = {port}
NETWORK_INTERFACE = 127.0.0.1
NETWORK_HOSTNAME = {name}
ENABLE_IPV6 = false
UID_DOMAIN = pool.test
TRUST_DOMAIN = pool.test
FILESYSTEM_DOMAIN = pool.test
DAEMON_LIST = MASTER COLLECTOR SCHEDD STARTD NEGOTIATOR
NEGOTIATOR = /tmp/updraft/updraft_negotiator
NUM_CPUS = 8
MEMORY = 8192
RUNBENCHMARKS = false
BASE_CGROUP =
MOUNT_UNDER_SCRATCH =
CONDOR_FSYNC = false
MASTER_BACKOFF_CONSTANT = 1
MASTER_BACKOFF_CEILING = 2
UPDATE_INTERVAL = 2
SCHEDD_INTERVAL = 2
SCHEDD_MIN_INTERVAL = 1
"""
QUICK_PACE = "NEGOTIATOR_INTERVAL = 1\nNEGOTIATOR_MIN_INTERVAL = 0\nNEGOTIATOR_CYCLE_DELAY = 0\n"

T = TypeVar("T")

needs_25 = unittest.skipIf(SERIES == "23", "HTCondor 23 does not have this")


def enter_namespaces() -> None:
    """Runs this program again as process 1 of its own network, mounts and processes, so that its end is theirs."""
    if os.getpid() != 1:
        os.execvp("unshare", ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for kind, folder in (("proc", "proc"), ("tmpfs", "tmp"), ("tmpfs", "home")):
        subprocess.run(["mount", "-t", kind, kind, ROOT / folder], check=True)
    subprocess.run(["mount", "--rbind", "/dev", ROOT / "dev"], check=True)
    add_users()
    add_program()


def add_users() -> None:
    entries = {
        "passwd": [f"{name}:x:{number}:{number}::/home/{name}:/bin/sh" for name, number in USERS.items()],
        "group": [f"{name}:x:{number}:" for name, number in USERS.items()],
    }
    for file, lines in entries.items():
        others = [line for line in (ROOT / "etc" / file).read_text().splitlines() if line.split(":")[0] not in USERS]
        (ROOT / "tmp" / file).write_text("\n".join([*others, *lines, ""]))
        subprocess.run(["mount", "--bind", ROOT / "tmp" / file, ROOT / "etc" / file], check=True)
    for name, number in USERS.items():
        (ROOT / "home" / name).mkdir()
        os.chown(ROOT / "home" / name, number, number)


def add_program() -> None:
    """With those of its libraries that HTCondor's folder lacks."""
    folder = ROOT / "tmp/updraft"
    folder.mkdir()
    shutil.copy(UPDRAFT, folder / "updraft")
    (folder / "updraft_negotiator").symlink_to("updraft")
    for library in re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", UPDRAFT], text=True)):
        if not (ROOT / library.lstrip("/")).exists():
            shutil.copy(library, folder)


def packaged_config() -> str:
    files = [ROOT / "etc/condor/condor_config", *sorted((ROOT / "etc/condor/config.d").iterdir())]
    return "".join(f"include : /{file.relative_to(ROOT)}\n" for file in files)


def processes() -> dict[int, str]:
    """Those of our namespace that are alive, each with its command."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            found[int(entry.name)] = (entry / "cmdline").read_text().replace("\0", " ").strip()
        except OSError:
            continue
    return {pid: command for pid, command in found.items() if command and pid != 1}


class Pool:
    def __init__(self, settings: str = "", name: str = "pool.test", port: int = 9618, pace: str = QUICK_PACE):
        self.folder = Path(tempfile.mkdtemp(dir=ROOT / "tmp"))
        self.folder.chmod(0o755)
        self.home = f"/tmp/{self.folder.name}"  # As the daemons see it.
        for part in ("log", "spool", "execute", "lock"):
            (self.folder / part).mkdir()
            os.chown(self.folder / part, USERS["condor"], USERS["condor"])
        for part in ("passwords.d", "tokens.d"):
            (self.folder / part).mkdir(mode=0o700)
        own = CONFIG.format(home=self.home, name=name, port=port)
        (self.folder / "config").write_text(packaged_config() + own + pace + settings + "\n")

    def configure(self, settings: str) -> None:
        with (self.folder / "config").open("a") as config:
            config.write(settings + "\n")

    def spawn(self, command: str, user: str = "root", **knobs: str) -> "subprocess.Popen[str]":
        number = USERS.get(user, 0)
        environment = {
            "CONDOR_CONFIG": f"{self.home}/config",
            "PATH": "/usr/sbin:/usr/bin:/tmp/updraft",
            "LD_LIBRARY_PATH": "/tmp/updraft",
            "HOME": f"/home/{user}",
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
            **{f"_CONDOR_{name}": value for name, value in knobs.items()},
        }
        chroot = ["chroot", f"--userspec={number}:{number}", str(ROOT), "env", "-C", "/tmp"]
        return subprocess.Popen(
            [*chroot, *shlex.split(command)], env=environment, text=True, stdout=-1, stderr=subprocess.STDOUT
        )

    def attempt(self, command: str, user: str = "root", **knobs: str) -> tuple[int, str]:
        process = self.spawn(command, user, **knobs)
        output = process.communicate(timeout=120)[0]
        return process.returncode, output

    def run(self, command: str, user: str = "root", **knobs: str) -> str:
        status, output = self.attempt(command, user, **knobs)
        assert status == 0, f"{command}: {output}"
        return output

    def lines(self, command: str) -> list[str]:
        """Empty while the daemon that is asked is down."""
        status, output = self.attempt(command)
        return output.splitlines() if status == 0 else []

    def until(self, condition: Callable[[], T], what: str, seconds: float = 60) -> T:
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}\n{self.log()[-3000:]}"
            time.sleep(0.2)
        return result

    def start(self, *kinds: str) -> "Pool":
        self.run("condor_master")
        for kind in kinds or ("negotiator", "schedd", "startd"):
            # In HTCondor 25, -startd asks for an ad that the first update may lack.
            query = "condor_status -af Name" + ("" if kind == "startd" else f" -{kind}")
            self.until(lambda: self.lines(query), f"the {kind}'s ad")  # noqa: B023
        return self

    def log(self, name: str = "NegotiatorLog") -> str:
        path = self.folder / "log" / name
        return path.read_text() if path.exists() else ""

    def wait_for_cycles(self, count: int) -> None:
        wanted = self.log().count("Finished Negotiation Cycle") + count
        self.until(lambda: self.log().count("Finished Negotiation Cycle") >= wanted, "cycles")

    def pid_of(self, program: str) -> int:
        """Of the oldest process of that name that reads this pool's configuration."""
        return min(
            pid
            for pid, command in processes().items()
            if command.split()[0].endswith(program) and self.home in Path(f"/proc/{pid}/environ").read_text()
        )

    def submit(self, user: str, count: int, *settings: str, seconds: int = 1000) -> None:
        job = ["executable=/bin/sleep", f"arguments={seconds}", "request_memory=64", "request_disk=1024"]
        job.append("should_transfer_files=NO")
        self.run(f"condor_submit -terse {shlex.join([*job, *settings])} -queue {count}", user)

    def claimed_cores(self, constraint: str = "true") -> list[int]:
        return sorted(map(int, self.lines(f"condor_status -claimed -constraint {shlex.quote(constraint)} -af Cpus")))

    def running(self, user: str) -> int:
        return len(self.lines(f"condor_q {user} -constraint JobStatus==2 -af ProcId"))

    def record(self, name: str, attribute: str, source: str = "-negotiator") -> str:
        """As `condor_userprio` has it from the negotiator, or with `-collector` from there."""
        for line in self.lines(f"condor_userprio {source} -allusers -af Name {attribute}"):
            if line.split()[0] == name:
                return line.split()[1]
        return ""

    @staticmethod
    def metrics(port: int) -> str:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/metrics")
            return connection.getresponse().read().decode()


class PoolTest(unittest.TestCase):
    def tearDown(self) -> None:
        while left := processes():  # All were started by this test, in namespaces of its own.
            for pid in left:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.05)
        for user in USERS:
            shutil.rmtree(ROOT / "home" / user / ".condor", ignore_errors=True)

    def assert_settles_at(self, pool: Pool, measure: Callable[[], T], wanted: T) -> None:
        pool.until(lambda: measure() == wanted, f"{wanted}, from {measure()}")
        pool.wait_for_cycles(4)
        self.assertEqual(measure(), wanted)
