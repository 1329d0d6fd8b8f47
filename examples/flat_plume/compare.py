"""Draw the plume's cross-section beside the closed form: python3 compare.py [BASE]"""

import math
import sys
from pathlib import Path

import numpy as np

from poet_tools.files import Floats
from poet_tools.run import Run
from poet_tools.style import panels, save
from poet_tools.verification import judge, worst_point

HERE = Path(__file__).parent
WINDOW, DISTANCE = 3.0, 40.0  # m


def spread(places: Floats, dispersivity: float) -> Floats:
    """The steady profile across the flow, where nothing disperses along it."""
    width = math.sqrt(4 * dispersivity * DISTANCE)
    sums = [math.erf((WINDOW + p) / width) + math.erf((WINDOW - p) / width) for p in places]
    return np.array([value / 2 for value in sums])


def main(base: Path) -> int:
    """Returns the exit status."""
    run = Run(base)
    # Each step moves the water by one cell, so it has then dispersed as far as the cell's far side
    section = np.isclose(run.centroid[:, 0], DISTANCE - 1)
    y, z = run.centroid[section, 1], run.centroid[section, 2]
    tracer, exact = 1e3 * run.field("Br")[section], spread(y, 0.5) * spread(z, 0.05)

    figure, (axes,) = panels(1, "Br (mmol/kgw) at 40 m: POET (colours), closed form (lines)", 1.9)
    levels = np.linspace(0, 0.35, 8)
    figure.colorbar(axes.tricontourf(y, z, tracer, levels, cmap="Blues"))
    axes.tricontour(y, z, exact, levels[1:], colors="k", linewidths=0.8)
    axes.set(xlabel="y (m)", ylabel="z (m)", aspect="equal")
    print(save(figure, f"{base}_comparison.png"))
    return judge([worst_point("Br at 40 m", tracer, exact, 0.02)])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else HERE / "input_out"))
