"""Pictures over time: breakthrough curves, and what the run cost."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from poet_tools import style
from poet_tools.errors import PoetError
from poet_tools.files import Floats
from poet_tools.mass import Mass
from poet_tools.measured import read_measured
from poet_tools.run import Field, Run
from poet_tools.site import start_of

PHASES = ("flow", "transport", "chemistry", "cache", "wait", "output")

_TOTALS = ("stored_", "entered_", "budget_", "drained_", "cache_", "phreeqc_", "mass_balance")


def observations(run: Run) -> list[str]:
    """The CSV columns that are not the run's own totals."""
    return [name for name in run.series if name != "time" and not name.startswith(_TOTALS)]


def _units_of(run: Run, column: str, mass: Mass | None) -> tuple[float, str]:
    """The factor on a column, and what its axis says; those that agree in it share a panel."""
    names = [name for name in run.fields if column == name or column.endswith("_" + name)]
    if column.startswith(_TOTALS):
        return 1, style.plain(column)
    if names:
        field = run.fields[max(names, key=len)]
    elif valence := re.search(r"(?<=_)[A-Z][a-z]*\([-+]?\d+\)$", column):
        field = Field(valence[0], "mol/kgw", "other", "")
    else:
        return 1, style.plain(column)
    factor, units = mass.concentration(field.name, field.units) if mass else (1, field.units)
    if field.kind in ("dissolved", "solid"):
        return factor, style.plain(f"{field.kind} ({units})")
    return factor, style.label(dataclasses.replace(field, units=units))


def _grouped(
    labels: dict[str, str], curves: dict[str, Floats], span: float
) -> list[tuple[str, list[str]]]:
    """Each panel's axis label and curves. Peaks more than `span` apart do not share one."""
    peaks = {name: float(np.nan_to_num(np.abs(y)).max(initial=0)) for name, y in curves.items()}
    groups: list[tuple[str, list[str]]] = []
    for name in curves:
        units, peak = labels[name], peaks[name]
        for label, group in groups:
            low, high = sorted((peak, max(peaks[other] for other in group)))
            if label == units and (low == 0 or high <= span * low):
                group.append(name)
                break
        else:
            groups.append((units, [name]))
    return groups


def breakthrough(
    run: Run,
    names: Sequence[str] = (),
    *,
    point: Sequence[float] = (),
    log: bool = False,
    mass: Mass | None = None,
    start: str | None = None,
    measured: Path | None = None,
) -> Figure:
    """Columns of the CSV file, by default the observations; or fields at `point`, by snapshot.

    `start` is the date of time 0. `measured` has a column for some curves, in the figure's units.
    """
    curves: dict[str, Floats] = {}
    if point:
        cell = run.mesh.nearest(list(point))
        times = np.array(run.times)
        for name in names or run.main_fields or run.fields:
            curves[name] = np.array([run.field(name, step)[cell] for step in run.steps])
        place = ", ".join(f"{value:g}" for value in run.centroid[cell, run.mesh.axes])
        title = f"{run.name}: the cell at ({place}) m"
    else:
        for name in names or observations(run):
            if name not in run.series:
                known = ", ".join(run.series) or "none"
                raise PoetError(f"{run.base}.csv has no column '{name}'. Its columns: {known}.")
            curves[name] = run.series[name]
        if not curves:
            raise PoetError(
                f"{run.base} has no observations. Give a point, or run with "
                "[ReactiveTransport/Observations] and Outputs/csv = true."
            )
        times = run.series["time"]
        title = f"{run.name}: breakthrough"

    labels = {}
    for name in curves:
        factor, labels[name] = _units_of(run, name, mass)
        curves[name] = factor * curves[name]
    first = start_of(run, start)
    points = read_measured(measured, curves, first) if measured else {}
    groups = _grouped(labels, curves, np.inf if log else 100)
    unit, seconds = style.time_unit(times.max(initial=0))

    def along(elapsed: Floats) -> Any:
        if first:
            return np.datetime64(first) + (1000 * elapsed).astype("timedelta64[ms]")
        return elapsed / seconds

    figure, panels = style.panels(len(groups), title)
    for (units, group), axes in zip(groups, panels, strict=True):
        lines = [
            axes.plot(along(times), curves[name], marker="." if point else "")[0] for name in group
        ]
        legend = dict(zip(map(style.plain, group), lines, strict=True))
        for name, line in zip(group, lines, strict=True):
            if name in points:
                look: dict[str, Any] = {"color": line.get_color(), "markerfacecolor": "white"}
                (legend[style.plain(f"{name}, measured")],) = axes.plot(
                    along(points[name][0]), points[name][1], "o", **look
                )
        axes.legend(legend.values(), legend, fontsize="small")
        axes.set(xlabel="" if first else f"time ({unit})", ylabel=units)
        if first:
            short = ConciseDateFormatter(axes.xaxis.get_major_locator())  # type: ignore[no-untyped-call]
            axes.xaxis.set_major_formatter(short)
        axes.grid(alpha=0.3)
        if log and units != "pH":
            axes.set_yscale("log")
        style.tidy_ticks(axes, axes.get_yscale() == "log")
    return figure


def _shares(axes: Axes, run: Run) -> None:
    series = run.series
    unit, seconds = style.time_unit(series["time"][-1])
    times = series["time"][1:] / seconds
    lookups = np.diff(series["cache_lookups"])
    if lookups.any():
        hits = 100 * np.diff(series["cache_hits"]) / np.maximum(lookups, 1)
        axes.plot(times, hits, label="hits, of lookups")
    solved = 100 * np.diff(series["phreeqc_solves"]) / len(run.centroid)
    axes.plot(times, solved, color="C1", label="PHREEQC solves, of cells")
    axes.set(title="Each step", xlabel=f"time ({unit})", ylabel="share (%)")
    axes.set_ylim(-2, max(100, solved.max()) + 2)
    axes.legend(fontsize="small")
    axes.grid(alpha=0.3)


def _phases(axes: Axes, run: Run) -> None:
    report = run.report
    mean, least, most = (
        np.array([report[key][phase] for phase in PHASES])
        for key in ("seconds", "seconds_min", "seconds_max")
    )
    total = report["seconds"]["total"]
    spread = np.maximum([mean - least, most - mean], 0)
    axes.barh(PHASES, mean, xerr=spread, capsize=3)
    axes.barh(["set-up, host"], [max(total - mean.sum(), 0)], color="0.6")
    axes.invert_yaxis()
    axes.set_xlim(left=0)
    axes.set(
        title=f"Time by phase, {total:.3g} s in all",
        xlabel=f"mean and range over {report['ranks']} rank(s) (s)",
    )


def has_performance(run: Run) -> bool:
    """Whether performance() has anything to show."""
    return bool(run.report) or _has_counts(run)


def _has_counts(run: Run) -> bool:
    needed = ("time", "cache_lookups", "cache_hits", "phreeqc_solves")
    return all(len(run.series.get(name, ())) > 1 for name in needed)


def performance(run: Run) -> Figure:
    """The hit rate by step, from the CSV file, and the time by phase, from the report."""
    if not has_performance(run):
        raise PoetError(f"{run.base} has neither a report nor a CSV file with steps yet.")
    parts = [_shares] * _has_counts(run) + [_phases] * bool(run.report)
    figure, panels = style.panels(len(parts), f"{run.name}: cost")
    for part, axes in zip(parts, panels, strict=True):
        part(axes, run)
    return figure
