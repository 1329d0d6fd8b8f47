"""Draw the last profiles beside PHREEQC's own: python3 compare.py [BASE]"""

import sys
from pathlib import Path

from poet_tools.run import Run
from poet_tools.style import panels, save
from poet_tools.verification import judge, last_profiles, worst_point

HERE = Path(__file__).parent
CELLS = 240
TRANSPORT = f"""
TRANSPORT
  -cells {CELLS}; -lengths {2 / CELLS}; -time_step {72000 / CELLS}; -shifts {CELLS // 4}
  -dispersivities 0.015; -diffusion_coefficient 0; -stagnant 1 6.8e-6 0.3 0.1
  -punch_frequency {CELLS // 4}; -punch_cells 1-{2 * CELLS + 1}
END
COPY solution 9999 0
END
TRANSPORT; -shifts {CELLS // 2}
END
"""
START = f"""
COPY solution 2 0; COPY solution 1 9999
END
COPY cell 1 2-{2 * CELLS + 1}
END
"""


def main(base: Path) -> int:
    """Returns the exit status."""
    run = Run(base)
    x = run.centroid[:, 0]
    chemistry = (HERE / "chemistry.pqi").read_text() + START
    own = last_profiles(chemistry, TRANSPORT, range(1, 2 * CELLS + 2), "Cl Na")
    figure, axes = panels(2, "Example 13: POET (lines), PHREEQC (dots), spheres.i (dashes)")
    features = []
    for plot, name in zip(axes, ("Cl", "Na"), strict=True):
        for label, prefix, first in (("mobile", "", 0), ("stagnant", "aggregates_", CELLS + 1)):
            values, reference = 1e3 * run.field(prefix + name), 1e3 * own[name][first:][:CELLS]
            (line,) = plot.plot(x, values, label=label)
            plot.plot(x[::6], reference[::6], ".", color=line.get_color())
            features.append(worst_point(f"{label} {name}", values, reference, 0.02))
        if (HERE / "spheres_out.xmf").exists():
            plot.plot(x, 1e3 * Run(HERE / "spheres_out").field(name), "C0--", linewidth=0.8)
        plot.set(xlabel="x (m)", ylabel=f"{name} (mmol/kgw)")
        plot.legend()
    print(save(figure, f"{base}_comparison.png"))
    return judge(features)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else HERE / "input_out"))
