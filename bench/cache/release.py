"""The last release, which the benchmarks measure against."""

import os
import subprocess
from pathlib import Path

from cache.running import RESULTS, ROOT, Options

COMMIT = "c75eb7c"


def released_program(options: Options) -> Path:
    """That of --release, or else one built from the repository's history."""
    if options.release:
        return options.release.resolve()
    folder = RESULTS / f"release-{COMMIT}"
    if not (folder / "poet-opt").is_file():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, stdout=subprocess.PIPE)
        if archive.returncode != 0:
            raise SystemExit(f"Commit {COMMIT} is not in this checkout. Give --release PROGRAM.")
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        build = ["make", "-s", f"-j{os.cpu_count()}", "poet-opt", "MOOSE_DIR="]
        subprocess.run(build, cwd=folder, check=True)
    return folder / "poet-opt"
