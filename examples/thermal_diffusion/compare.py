"""Draw the last profiles beside PHREEQC's own and the closed form: python3 compare.py [BASE]"""

import math
import sys
from pathlib import Path

import numpy as np

from poet_tools.run import Run
from poet_tools.style import panels, save
from poet_tools.verification import judge, last_profiles, worst_point

HERE = Path(__file__).parent
CELLS = 100
START = f"COPY solution 2 0\nEND\nCOPY cell 1 2-{CELLS}\nEND\n"
TRANSPORT = f"""
TRANSPORT
  -cells {CELLS}; -lengths {10 / CELLS}; -shifts 1; -time_step 1e10; -flow_direction diffusion_only
  -boundary_conditions constant closed; -diffusion_coefficient 0.3e-9; -thermal_diffusion 3
END
"""


def main(base: Path) -> int:
    """Returns the exit status."""
    run = Run(base)
    x = run.centroid[:, 0]
    chemistry = (HERE / "chemistry.pqi").read_text() + START
    own = last_profiles(chemistry, TRANSPORT, range(1, CELLS + 1), "Cl Na")
    figure, (axes,) = panels(1, "Example 12: POET (lines) and PHREEQC (dots)")
    features = []
    for name, theirs, scale, style in (
        ("temperature", "temp(C)", 1, "-"),
        ("Na", "Na", 1e3, "--"),
        ("Cl", "Cl", 1e3, "-"),
    ):
        values, reference = scale * run.field(name), scale * own[theirs]
        (line,) = axes.plot(x, values, style, label=name)
        axes.plot(x[::3], reference[::3], ".", color=line.get_color())
        features.append(worst_point(f"{name}, PHREEQC", values, reference, 0.02))
    exact = np.array([24 * math.erfc(place / math.sqrt(4 * 0.1e-9 * 1e10)) for place in x])
    features.append(worst_point("temperature, erfc", run.field("temperature"), exact, 0.01))
    axes.set(xlabel="x (m)", ylabel="\N{DEGREE SIGN}C, or mmol/kgw")
    axes.legend()
    print(save(figure, f"{base}_comparison.png"))
    return judge(features)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else HERE / "input_out"))
