"""The models of a benchmark, each copied to a scratch folder."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cache.running import PROGRAM, RESULTS, ROOT
from harness import app
from harness.hit import read_hit
from poet_tools.phreeqc_file import Block, read_simulations

SYSTEMS = ROOT / "bench" / "systems"
DEFAULT_TOL = 1e-8  # mol; PHREEQC's, for each kinetic reactant
# PHREEQC also takes an option without its dash, if it is spelled in full
KINETICS_OPTIONS = """tol m m0 parms formula steps step_divide parameters runge-kutta runge_kutta rk
    bad_step_max cvode cvode_steps cvode_order time_steps""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Model:
    name: str
    inputs: list[Path]

    def settings(self, *assignments: str) -> dict[str, Any]:
        """The blocks of the input as poet-opt reads it, merged and expanded."""
        arguments = ["-i", *map(str, self.inputs), *assignments, "--check-input", "--show-input"]
        shown = app.execute(app.command(*arguments, program=PROGRAM))
        end = shown.stdout.rfind("\n[]\n")
        if shown.returncode != 0:
            raise SystemExit(app.transcript(shown))
        file = RESULTS / f"{self.name}-shown.i"
        file.write_text(shown.stdout[:end] + "\n[]\n")
        return read_hit(file)

    def tightened(self, factor: float) -> "Model | None":
        """A copy with each kinetic `-tol` times the factor; None if there is no kinetics."""
        return self.with_kinetics(f"tol{factor:g}", lambda block: _tighten(block, factor))

    def with_kinetics(self, label: str, rewrite: Callable[[Block], str]) -> "Model | None":
        """A copy with a new text for each KINETICS block; None if there is none."""
        folder = self.inputs[-1].parent
        name = self.settings()["ReactiveTransport"]["Chemistry"]["input"]
        simulations = read_simulations(folder / name)
        if not any(block.keyword == "kinetics" for blocks in simulations for block in blocks):
            return None
        copy = _copied(f"{self.name}-{label}", self.inputs, list(folder.iterdir()))
        text = "".join(
            "".join(rewrite(b) if b.keyword == "kinetics" else str(b) for b in blocks) + "END\n"
            for blocks in simulations
        )
        (copy.inputs[-1].parent / name).write_text(text, encoding="utf-8")
        return copy


def _tighten(block: Block, factor: float) -> str:
    def lines() -> Iterator[str]:
        yield block.head.text
        for line in (line for line in block.body if line.words):
            first = line.words[0].lower()
            if first in ("-t", "-to", "-tol", "tol"):
                yield f"  -tol {float(line.words[1]) * factor:g}"
                continue
            yield line.text
            if re.match("[a-z]", first) and first not in KINETICS_OPTIONS:
                yield f"  -tol {DEFAULT_TOL * factor:g}"

    return "".join(f"{line}\n" for line in lines())


def _copied(name: str, inputs: Sequence[Path], files: Sequence[Path]) -> Model:
    folder = RESULTS / "models" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for file in files:
        if file.is_dir():
            shutil.copytree(file, folder / file.name)
        else:
            shutil.copyfile(file, folder / file.name)
    return Model(name, [folder / path.name for path in inputs])


def model_in(folder: Path) -> Model:
    """A folder that holds `input.i` and all that it names."""
    if not (folder / "input.i").is_file():
        raise SystemExit(f"{folder} holds no input.i.")
    return _copied(folder.resolve().name, [folder / "input.i"], list(folder.iterdir()))


def system(name: str) -> Model:
    """One of bench/systems."""
    inputs = [SYSTEMS / "aquifer.i", SYSTEMS / f"{name}.i"]
    return _copied(name, inputs, [*inputs, SYSTEMS / f"{name}.pqi"])


def models(paths: Sequence[Path], chosen: Sequence[str]) -> list[Model]:
    """Those of bench/systems and of the folders among the paths; only the chosen, if any are."""
    systems = sorted(path.stem for path in SYSTEMS.glob("*.pqi"))
    folders = {path.resolve().name: path for path in paths if not path.is_file()}
    known = list(dict.fromkeys([*systems, *folders]))
    for name in chosen:
        if name not in known:
            raise SystemExit(f"There is no model '{name}'. There are: {' '.join(known)}")
    return [model_in(folders[n]) if n in folders else system(n) for n in chosen or known]
