"""Fit a log K and a dispersivity to measured.csv, and draw the fit: python3 calibrate.py

The "measurements" have three digits of a run with PHREEQC in every cell and the values in KNOWN.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from poet_tools import run_member
from poet_tools.files import Floats
from poet_tools.style import panels, save

HERE = Path(__file__).parent
START = {"log_k": 0.7, "dispersivity": 0.02}
KNOWN = {"log_k": 0.95, "dispersivity": 0.008}
DAY = 86400

days, measured = np.loadtxt(HERE / "measured.csv", delimiter=",", skiprows=1, unpack=True)


def outflow(values: dict[str, float], at: Floats) -> Floats:
    """Strontium in µmol/L, on these days."""
    return 1e6 * run_member(HERE / "input.i", values, times=at * DAY)["outlet_Sr"]


def values_of(x: Floats) -> dict[str, float]:
    """The fit varies the dispersivity's logarithm, which keeps it positive and near 1 in size."""
    return {"log_k": x[0], "dispersivity": 10 ** x[1]}


def main() -> int:
    """Returns the exit status."""
    first = [START["log_k"], np.log10(START["dispersivity"])]
    fit = least_squares(lambda x: outflow(values_of(x), days) - measured, first)
    found = values_of(fit.x)

    figure, (axes,) = panels(1, "Strontium in the outflow")
    hours = np.linspace(0, 8, 193)
    for name, values, line in (("first guess", START, "--"), ("fit", found, "-")):
        label = f"{name}: log K {values['log_k']:.3f}, {1e3 * values['dispersivity']:.2f} mm"
        axes.plot(hours, outflow(values, hours), line, label=label)
    axes.plot(days, measured, "ko", markersize=4, label="measured")
    axes.set(xlabel="time (d)", ylabel="Sr (µmol/L)", ylim=(None, 1.45 * measured.max()))
    axes.legend()
    print(save(figure, HERE / "input_out_fit.png"))

    errors = {name: found[name] / KNOWN[name] - 1 for name in KNOWN}
    for name, error in errors.items():
        print(f"{name} = {found[name]:.6g}, {error:+.3%} from {KNOWN[name]}")
    return int(max(map(abs, errors.values())) > 0.01)


if __name__ == "__main__":
    sys.exit(main())
