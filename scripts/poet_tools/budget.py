"""A figure of what has entered and left a run, or one of its zones."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from poet_tools import style
from poet_tools.errors import PoetError
from poet_tools.mass import Mass
from poet_tools.run import Run

SHOWN = 1e-6
"""Of the largest term; smaller ones are left out."""


def terms(
    run: Run, amount: str, zone: str = "", by_source: bool = False
) -> dict[str, tuple[float, float]]:
    """The m3 of `water`, or the mol of an element, that came in and went out by each package.

    As in MODFLOW's budgets, what the cells have gained is an outflow, so that both sums agree.
    """
    if "budget" not in run.report:
        raise PoetError(f"A budget needs the report that {run.base} writes at its end.")
    zones = run.report.get("zone_budgets", {})
    if zone and zone not in zones:
        raise PoetError(
            f"{run.base} has no budget of a zone '{zone}', only of: {', '.join(zones) or 'none'}. "
            "Give the zone 'budget = true'."
        )
    whole = zones[zone] if zone else run.report["budget"]
    if amount not in whole["stored"]:
        raise PoetError(f"The budget has no '{amount}', only {', '.join(whole['stored'])}.")
    flows = whole["sources" if by_source else "packages"]
    found = {name: (own["in"][amount], own["out"][amount]) for name, own in flows.items()}
    gain = whole["stored"][amount] - whole["initial"][amount]
    return {**found, "(in the cells)": (max(-gain, 0), max(gain, 0))}


def budget(
    run: Run,
    amounts: Sequence[str] = (),
    *,
    zone: str = "",
    by_source: bool = False,
    mass: Mass | None = None,
) -> Figure:
    """A panel for the water, or for each of `amounts`."""
    tables = {amount: terms(run, amount, zone, by_source) for amount in amounts or ["water"]}
    for amount, table in tables.items():
        least = SHOWN * max(map(max, table.values()))
        tables[amount] = {name: pair for name, pair in table.items() if max(pair) > least}
    unit, seconds = style.time_unit(run.report["time"])
    elapsed = f"{run.report['time'] / seconds:.4g} {unit}"
    title = f"{run.name}: budget{f' of {zone}' * bool(zone)} after {elapsed}"
    figure, panels = style.panels(len(tables), title, 1.2 + 0.3 * max(map(len, tables.values())))
    for (amount, table), axes in zip(tables.items(), panels, strict=True):
        factor, units = 1.0, "m³" if amount == "water" else "mol"
        if mass and (found := mass.of(amount)):
            factor, units = found[0] / 1000, "kg" + f" as {found[1]}" * (found[1] != amount)
        inflow, outflow = factor * np.array(list(table.values())).reshape(-1, 2).T
        names = [style.plain(name) for name in table]
        axes.barh(names, inflow, label="in")
        axes.barh(names, -outflow, label="out")
        axes.axvline(0, color="black", linewidth=0.8)
        axes.invert_yaxis()
        axes.set_xlabel(style.plain(f"{amount} ({units})"))
        axes.ticklabel_format(axis="x", scilimits=(-2, 4), useMathText=True)
        axes.legend(fontsize="small")
        axes.grid(axis="x", alpha=0.3)
    return figure
