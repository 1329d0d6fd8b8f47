"""Draw the last profiles beside those of PHREEQC's -multi_d: python3 compare.py [BASE]"""

import sys
from pathlib import Path

from poet_tools.run import Run
from poet_tools.style import panels, save
from poet_tools.verification import judge, last_profiles, worst_point

HERE = Path(__file__).parent
CELLS = 100
START = f"COPY solution 2 {CELLS // 2 + 1}-{CELLS}\nEND\nCOPY solution 1 2-{CELLS // 2}\nEND\n"
# With its usual number of mixings PHREEQC oscillates here, so it takes twice as many
TRANSPORT = f"""
TRANSPORT
  -cells {CELLS}; -lengths {0.02 / CELLS}; -shifts 1; -time_step 7200 2
  -flow_direction diffusion_only; -boundary_conditions closed closed; -multi_d true 1e-9 0.3 0 1
END
"""


def main(base: Path) -> int:
    """Returns the exit status."""
    run = Run(base)
    x = 1e3 * run.centroid[:, 0]
    chemistry = (HERE / "chemistry.pqi").read_text() + START
    own = last_profiles(chemistry, TRANSPORT, range(1, CELLS + 1), "Na Cl N")
    curves = {name: (run.field(name), own[name]) for name in ("Na", "Cl", "N")}
    curves["H+ activity"] = 10 ** -run.field("pH"), 10 ** -own["pH"]
    figure, (axes,) = panels(1, "After two hours: POET (lines) and PHREEQC (dots)")
    features = []
    for name, (values, reference) in curves.items():
        (line,) = axes.plot(x, 1e3 * values, label=name)
        axes.plot(x[::3], 1e3 * reference[::3], ".", color=line.get_color())
        features.append(worst_point(name, 1e3 * values, 1e3 * reference, 0.02))
    axes.set(xlabel="x (mm)", ylabel="mmol/kgw")
    axes.legend()
    print(save(figure, f"{base}_comparison.png"))
    return judge(features)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else HERE / "input_out"))
