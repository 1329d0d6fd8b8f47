"""Whole runs at field size, beside the last release with its default cache."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from cache.release import released_program
from cache.running import RESULTS, ROOT, Options, in_turns, reference, seconds, show
from poet_tools.run import Run

HEADINGS = [
    *("model", "cells", "release, s", "now, s", "speed-up", "release's transport, s"),
    *("transport, s", "its speed-up", "release's MB a rank", "MB a rank"),
]


def injection(cells: str) -> Path:
    folder = RESULTS / f"injection_{cells}"
    generator = ROOT / "examples" / "injection_3d" / "generate.py"
    command = [sys.executable, str(generator), "--cells", cells, "-o", str(folder)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder / "input.i"


def compared(old: Run, new: Run, phase: str) -> list[str]:
    before, after = seconds(old, phase), seconds(new, phase)
    return [f"{before:.2f}", f"{after:.2f}", f"{before / after:.1f}"]


def rows(options: Options, inputs: list[Path]) -> Iterator[list[object]]:
    ranks, given, release = options.ranks or 2, options.assignments, released_program(options)
    for file in inputs:
        name = file.parent.name
        old = reference(options, f"{name}-whole", [file], *given, ranks=ranks, program=release)
        new = in_turns(name, [file], {"": given}, options.turns or 3, ranks)[""]
        yield [
            name,
            new.report["cells"],
            *compared(old, new, "total"),
            *compared(old, new, "transport"),
            *(f"{run.report['peak_memory_mb']['max']:.0f}" for run in (old, new)),
        ]


def main(options: Options, *sizes: str) -> None:
    """The 3D example with so many cells, oblique dispersion, and the folders of --models."""
    inputs = [injection(cells) for cells in sizes or ["66000"]]
    inputs.append(ROOT / "bench" / "dispersion" / "input.i")
    inputs += [folder / "input.i" for folder in options.models]
    show(f"Whole runs, ranks: {options.ranks or 2}", HEADINGS, rows(options, inputs))
