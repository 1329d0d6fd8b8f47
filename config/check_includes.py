"""Checks that each folder of src/ and include/ includes only what doc/architecture.md allows."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

BASE = ("model/", "parallel/", "storage/")
HOST = (*BASE, "simulation/", "state/", "output/OutputOptions.h", "reactor/phreeqc/InputValues.h")

# How the names of the headers begin that a folder may include beside its own
ALLOWED: dict[str, tuple[str, ...]] = {
    "state": (),
    "model": ("reactor/ReactorSettings.h",),
    "parallel": ("model/",),
    "storage": ("model/Error.h", "parallel/Collective.h", "parallel/Reduce.h", "parallel/Shares.h"),
    "reactor": (*BASE, "state/ChangeLog.h"),
    "library": ("model/", "parallel/", "reactor/"),
    "flow": ("model/", "parallel/"),
    "transport": ("model/", "parallel/", "flow/", "state/ChangeLog.h"),
    "site": (*BASE, "flow/", "state/"),
    "process": (*BASE, "state/", "flow/", "transport/", "site/", "reactor/"),
    "output": (*BASE, "state/"),
    "simulation": (*BASE, "state/", "process/", "output/", "reactor/Reactor.h"),
    "moose": (*HOST, "reactor/Reactor.h"),
    "standalone": (*HOST, "reactor/phreeqc/Chemistry.h"),
}
# What a folder must not include even through other headers
FORBIDDEN: dict[str, tuple[str, ...]] = {
    "state": ("mpi.h",),
    "reactor": ("model/Grid.h", "model/Settings.h", "petsc"),
    "library": ("model/Grid.h", "model/Settings.h", "petsc", "hdf5.h"),
    "output": ("petsc",),
}


def includes(file: Path) -> list[str]:
    """The names in its #include lines."""
    return re.findall(r'^\s*#\s*include\s*["<](.+)[">]', file.read_text(), re.MULTILINE)


def reached(file: Path, root: Path) -> set[str]:
    """The names that it includes, directly or through headers of ours."""
    found: set[str] = set()
    pending = includes(file)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            if (root / "include" / name).is_file():
                pending += includes(root / "include" / name)
    return found


def violations(root: Path) -> Iterator[str]:
    """A line for each include that breaks the rules."""
    for file in sorted([*root.glob("src/**/*.[Ch]"), *root.glob("include/**/*.h")]):
        path = file.relative_to(root)
        folder = path.parts[1]
        if folder not in ALLOWED:
            yield f"{path}: {Path(__file__).name} has no rule for the folder {folder}"
            continue
        for name in includes(file):
            is_ours = name.startswith("..") or (root / "include" / name).is_file()
            if is_ours and not name.startswith((f"{folder}/", *ALLOWED[folder])):
                yield f"{path}: {folder} may not include {name}"
        for name in sorted(reached(file, root)):
            if name.startswith(FORBIDDEN.get(folder, ())):
                yield f"{path}: {folder} may not depend on {name}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT)) or None)
