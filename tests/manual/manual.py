#!/usr/bin/env python3
"""Runs the commands that the manual and --help show: manual.py [PLACE [FOLDER]].

An indented block is a script. `<!-- test: PLACE -->` above it says where it can run. Without one it runs beside the
example pool. tests/live takes the place "live", and a Debian runs in the FOLDER that holds one.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLACES = {"", "ci", "kit", "live", "debian 11", "debian 12"}
AS_ROOT = 'sudo() { "$@"; }\n'
FILES_OF_HELP = """
sed '/^$/q' slots.ads > slot.ad
sed '/^$/q' jobs.ads > job.ad
echo '1 0 -1 60 4 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1' > jobs.swf
cp pool.conf now.conf
cp pool.conf new.conf
"""


def blocks_of(page: Path, place: str) -> list[str]:
    text = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    found = re.findall(r"(?m)(?:^<!-- test: (.*) -->\n)?^\n((?:^    .*\n)+)", text)
    assert {marked for marked, _ in found} <= PLACES, f"{page} names a place that no test knows"
    return [re.sub(r"(?m)^    ", "", block) for marked, block in found if marked == place]


def blocks(place: str) -> list[str]:
    pages = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
    found = [block for page in pages for block in blocks_of(page, place)]
    assert found, f"the manual has no commands for the place '{place}'"
    return found


def output_shown_for(block: str) -> str:
    """What stands in a fence right under a command."""
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    found = re.search(re.escape(block) + r"\n```text\n(.*?)```", manual, re.DOTALL)
    return found[1] if found else ""


def help_examples(updraft: Path) -> list[str]:
    """Of every command but `serve`, whose example names a pool."""

    def help_of(*command: str) -> str:
        return subprocess.check_output([updraft, *command, "--help"], text=True)

    commands = re.findall(r"(?m)^  (\w+) ", help_of().split("Subcommands:")[1])
    examples = {command: help_of(command).split("Example:\n")[1].strip() for command in commands}
    del examples["serve"]
    return list(examples.values())


def run_beside_example(place: str) -> None:
    build = Path(os.environ.get("UPDRAFT", ROOT / "build/updraft")).resolve().parent
    environment = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}", "CONDOR_CONFIG": "ONLY_ENV", "SCALE": "0.02"}
    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(ROOT / "examples/pool", Path(temporary, "pool"))
        for name, target in (("build", build), ("examples", ROOT / "examples"), ("scripts", ROOT / "scripts")):
            (folder / name).symlink_to(target)
        Path(temporary, "shared").symlink_to(ROOT.parent / "shared")
        for block in blocks(place):
            output = subprocess.check_output(["bash", "-exc", block], cwd=folder, env=environment, text=True)
            assert output_shown_for(block) in output, f"{block} prints:\n{output}"
        if not place:
            script = "\n".join([FILES_OF_HELP, *help_examples(build / "updraft")])
            subprocess.check_output(["bash", "-exc", script], cwd=folder, env=environment)


def check_that_ci_runs_its_own() -> None:
    called = (ROOT / ".ci/run").read_text() + (ROOT / "scripts/test-packages").read_text()
    for command in "".join(blocks("ci")).splitlines():
        assert re.search(rf"(?m)^{command.split()[0]}\b", called), f"nothing runs {command}"


def check_links() -> None:
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page} links to {path}"
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings], anchor


def main(place: str = "", folder: str = "") -> None:
    if folder:
        for block in blocks(place):
            subprocess.run(["chroot", folder, "env", "-C", "/tmp", "bash", "-exc", AS_ROOT + block], check=True)
        return
    run_beside_example(place)
    check_that_ci_runs_its_own()
    check_links()


if __name__ == "__main__":
    main(*sys.argv[1:])
