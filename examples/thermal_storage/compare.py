"""Draw the store after its third summer, and judge its balances: python3 compare.py [BASE]"""

import sys
from pathlib import Path

from poet_tools.run import Run
from poet_tools.style import panels, save
from poet_tools.verification import Feature, judge

HERE = Path(__file__).parent
SUMMER, YEAR = 180, 365.25 * 86400  # a step, and seconds


def main(base: Path) -> int:
    """Returns the exit status."""
    run = Run(base)
    x, y = run.centroid[:, 0], run.centroid[:, 1]
    figure, (warmth, calcite, wells) = panels(3, "Seasonal storage, after the third summer", 2.6)
    gained = 1e3 * (run.field("Calcite", SUMMER) - run.field("Calcite", 0))
    for axes, values, title, style in (
        (warmth, run.field("temperature", SUMMER), "temperature (C)", {"cmap": "inferno"}),
        (calcite, gained, "calcite gained (mmol/L)", {"cmap": "RdBu", "vmin": -3, "vmax": 3}),
    ):
        shape = len(set(y.round(6))), -1
        grids = (array.reshape(shape) for array in (x, y, values))
        figure.colorbar(axes.pcolormesh(*grids, **style))
        axes.set(title=title, xlabel="x (m)", ylabel="y (m)", aspect="equal")
    series = run.series
    for well in ("warm", "cold"):
        wells.plot(series["time"] / YEAR, series[f"{well}_temperature"], label=f"{well} well")
    wells.set(xlabel="years", ylabel="temperature (C)")
    wells.set_ylim(0, 80)
    wells.legend(ncols=2)
    print(save(figure, f"{base}_comparison.png"))

    entered = run.report["entered"]
    moved = entered["warm"]["Ca"], -entered["cold"]["Ca"]
    return judge(
        [
            Feature("Ca into the warm well, and out of the cold", *moved, 1e-9),
            Feature("1 + error of the energy balance", 1 + run.report["energy_balance"], 1, 1e-10),
        ]
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else HERE / "input_out"))
