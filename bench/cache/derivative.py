"""The derivative of the results in a rate constant, by finite differences."""

import re
from pathlib import Path

import numpy as np

from cache.models import Model, model_in
from cache.running import ROOT, Options, cache, show, simulate
from poet_tools.files import Floats
from poet_tools.phreeqc_file import Block

STEPS = (1e-2, 1e-4, 1e-6)  # relative to the constant
CENTRAL_STEP = 1e-2
TIGHTENING = 1e-5  # on the reference's kinetic -tol
LEAST_SENSITIVITY = 1e-3  # a field counts if its relative change is this share of the constant's


def nudged(model: Model, step: float) -> Model:
    """With the first number of each `-parms` times 1 + step."""

    def rewrite(block: Block) -> str:
        pattern = r"(?im)^(\s*-?par\w*\s+)(\S+)"
        return re.sub(pattern, lambda m: f"{m[1]}{float(m[2]) * (1 + step)!r}", str(block))

    copy = model.with_kinetics(f"nudged{step:g}", rewrite)
    if not copy:
        raise SystemExit(f"{model.name} has no KINETICS, so there is no rate constant to change.")
    return copy


def main(options: Options, folder: str = str(ROOT / "bench" / "derivative")) -> None:
    model = model_in(Path(folder))

    def fields(model: Model, mode: str, step: float) -> dict[str, Floats]:
        given = [*options.assignments, *cache(mode=mode)]
        run = simulate("derivative", nudged(model, step).inputs, *given, ranks=1)
        return {name: run.field(name, run.steps[-1]) for name in run.main_fields}

    tight = model.tightened(TIGHTENING) or model
    above, below = fields(tight, "off", CENTRAL_STEP), fields(tight, "off", -CENTRAL_STEP)
    slopes = {name: (above[name] - below[name]) / (2 * CENTRAL_STEP) for name in above}
    sizes = {name: float(np.linalg.norm(slope)) for name, slope in slopes.items()}
    counted = [n for n in slopes if sizes[n] > LEAST_SENSITIVITY * np.linalg.norm(above[n])]
    if not counted:
        raise SystemExit(f"No field of {model.name} depends on the first of its -parms.")

    def row(mode: str) -> list[str]:
        start, cells = fields(model, mode, 0), [mode]
        for step in STEPS:
            moved = fields(model, mode, step)
            error = max(
                float(np.linalg.norm((moved[n] - start[n]) / step - slopes[n])) / sizes[n]
                for n in counted
            )
            cells.append(f"{error:.1e}")
        return cells

    show(
        f"Relative error of a forward difference; the worst of {', '.join(counted)} at the end",
        ["mode", *(f"step of {step:g}" for step in STEPS)],
        map(row, ("equations", "tolerance", "off")),
    )
