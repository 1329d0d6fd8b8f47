"""The rounding of De Lucia et al. (2021): their Table 1, and error against speed-up."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from cache.running import (
    DOLOMITE,
    OFF,
    RESULTS,
    Options,
    cache,
    hits,
    reference,
    seconds,
    show,
    simulate,
)
from poet_tools.compare import compare

# The corner of the 2D dolomite example around its well, until the calcite there is gone
CORNER = (
    *(f"Mesh/grid/{name}=16" for name in ("nx", "ny", "xmax", "ymax")),
    "ReactiveTransport/Wells/injector/point='0.5 15.5 0'",
    "Executioner/num_steps=24",
    "ReactiveTransport/Snapshots/interval=4",
)
SETTINGS: dict[str, list[float]] = {"digits": [2, 3, 4, 5], "tolerance": [1e-1, 1e-2, 1e-3, 1e-4]}


def table(options: Options, size: str = "corner") -> None:
    """With the size "whole", on the whole example, which takes an hour or more."""
    grid = CORNER if size == "corner" else ()
    exact = reference(options, f"table-{size}-off", [DOLOMITE], OFF, *grid)

    def rows() -> Iterator[list[object]]:
        for water in range(5, 9):
            for minerals in range(4, 8):
                row: list[object] = [water, minerals]
                for logarithm in ("true", "false"):
                    settings = cache(
                        mode="digits",
                        digits=water,
                        logarithm=logarithm,
                        digit_variables="'Calcite Dolomite'",
                        variable_digits=f"'{minerals} {minerals}'",
                    )
                    run = simulate("table", [DOLOMITE], *grid, *settings)
                    found = compare(run, exact)
                    row += [f"{found.paper_error:.1e}", f"{found.error:.1e}"]
                yield row

    headings = ["digits, water", "digits, minerals", "log: Eq. 2", "error", "raw: Eq. 2", "error"]
    show(f"Table 1 of the 2021 paper, in 2D ({size})", headings, rows())


def tradeoff(_: Options, steps: str = "30") -> None:
    """Draws build/bench/tradeoff.png."""
    length = [f"Executioner/num_steps={steps}", "ReactiveTransport/Snapshots/interval=10"]
    exact = simulate("tradeoff-off", [DOLOMITE], OFF, *length)
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    rows = []
    for mode, values in SETTINGS.items():
        points = []
        for value in values:
            run = simulate("tradeoff", [DOLOMITE], *length, *cache(mode=mode, **{mode: value}))
            gain, error = seconds(exact) / seconds(run), compare(run, exact).error
            points.append((gain, error))
            axes.annotate(f"{value:g}", (gain, error), xytext=(5, -9), textcoords="offset points")
            rows.append([f"{mode} = {value:g}", f"{gain:.1f}", f"{hits(run):.1%}", f"{error:.1e}"])
        axes.loglog(*zip(*points, strict=True), "o-", label=f"mode = {mode}")
    axes.set(xlabel="speed-up against mode = off", ylabel="error")
    axes.set_title(f"dolomite_2d, first {steps} steps, two ranks")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(RESULTS / "tradeoff.png", dpi=110)
    show("Error against speed-up", ["run", "speed-up", "hits", "error"], rows)
