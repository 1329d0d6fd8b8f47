"""Installs poet-opt, moves the installation, and runs it with a database that only it has."""

import re
import sys
import tempfile
from pathlib import Path

from harness import app

with tempfile.TemporaryDirectory() as scratch:
    prefix, moved = Path(scratch, "first place"), Path(scratch, "second place")
    made = app.execute(["make", "-o", "poet-opt", "install", f"PREFIX={prefix}"], app.ROOT)
    assert made.returncode == 0, app.transcript(made)
    prefix.rename(moved)
    databases = moved / "share/poet/databases"
    (databases / "phreeqc.dat").rename(databases / "moved.dat")

    example = moved / "share/poet/examples/dolomite_2d/input.i"
    arguments = ["-i", example, "ReactiveTransport/Chemistry/database=moved.dat", "--check-input"]
    checked = app.execute(app.command(*arguments, program=moved / "bin/poet-opt"), "/")
    assert "Syntax OK" in checked.stdout, app.transcript(checked)

    def output(*command):
        result = app.execute(["env", "-u", "PYTHONPATH", *map(str, command)], "/")
        assert result.returncode == 0, app.transcript(result)
        return result.stdout

    share = moved / "share/poet"
    version = output(moved / "bin/poet-opt", "--version").split()[1]
    assert output(moved / "bin/poet-tools", "--version").split()[1] == version
    assert (share / "scripts/poet.sbatch").is_file()

    # Its users may not be able to write to an installation
    before = sorted(share.glob("scripts/*"))
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
    ]
    output(*pip, "--target", Path(scratch, "packages"), share / "scripts")
    assert Path(scratch, f"packages/poet_tools-{version}.dist-info").is_dir()
    assert sorted(share.glob("scripts/*")) == before

    links = [
        page.parent / target
        for page in share.rglob("*.md")
        for target in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text())
    ]
    assert share / "dht_lib/README.md" in links
    dead = [link for link in links if not link.exists()]
    assert not dead, dead
