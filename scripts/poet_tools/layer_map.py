"""A map of one layer of a MODFLOW grid, in map coordinates, with the wells."""

import datetime
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from poet_tools import style
from poet_tools.errors import PoetError
from poet_tools.fields import DECADES
from poet_tools.files import Floats
from poet_tools.mass import Mass
from poet_tools.run import Run
from poet_tools.site import Site, start_of

MOST_NAMED_WELLS = 20
_LENGTHS = {1.0: "m", 0.3048: "ft", 0.01: "cm"}


def _scale(values: Floats, log: bool) -> Normalize:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    if log and high > 0:
        return LogNorm(min(max(low, high / 10**DECADES), high / 10), high, clip=True)
    if high - low <= 1e-9 * abs(high):
        low, high = low - 0.05 * abs(low), high + (0.05 * abs(high) or 1)
    return Normalize(low, high)


def _wells(axes: Axes, site: Site) -> None:
    for name, *place in site.wells:
        x, y = site.on_map(np.array(place))
        axes.plot(x, y, "o", markerfacecolor="white", markeredgecolor="black")
        if len(site.wells) <= MOST_NAMED_WELLS:
            outline = [withStroke(linewidth=2, foreground="white")]
            axes.annotate(
                style.plain(name), (x, y), (5, 5), textcoords="offset points", path_effects=outline
            )


def layer_map(
    run: Run,
    names: Sequence[str] = (),
    *,
    layer: int = 1,
    step: int | None = None,
    mass: Mass | None = None,
    start: str | None = None,
    log: bool = False,
) -> Figure:
    """A panel for each field, by default at the last step. Dry cells are grey."""
    site, step = Site(run), run.steps[-1] if step is None else step
    cells = np.flatnonzero(site.layer == layer)
    if len(cells) == 0:
        known = ", ".join(map(str, np.unique(site.layer)))
        raise PoetError(f"{run.base} has no active cell in layer {layer}, only in {known}.")
    corners = (row[row >= 0] for row in run.mesh.corners[cells])
    polygons = [site.on_map(run.mesh.vertices[own[: len(own) // 2], :2]) for own in corners]
    width, height = np.ptp(np.vstack(polygons), axis=0)

    unit, seconds = style.time_unit(run.times[-1])
    when = f"{run.time(step) / seconds:.5g} {unit}"
    if first := start_of(run, start):
        when = f"{first + datetime.timedelta(seconds=run.time(step)):%Y-%m-%d}"
    fields = [run.describe(name) for name in names or run.main_fields or run.fields]
    tall = float(np.clip(3.2 * height / width + 0.7, 1.9, 4.6))
    figure, panels = style.panels(len(fields), f"{run.name}: layer {layer}, {when}", tall)
    for field, axes in zip(fields, panels, strict=True):
        factor, units = mass.concentration(field.name, field.units) if mass else (1, field.units)
        values = np.where(site.is_dry(step), np.nan, factor * run.field(field.name, step))[cells]
        scale = _scale(values, log and field.kind != "pH")
        drawn = PolyCollection(
            polygons,
            array=np.maximum(values, scale.vmin or 0),
            norm=scale,
            linewidths=0,
            antialiased=False,
            rasterized=True,
        )
        drawn.set_cmap(drawn.get_cmap().with_extremes(bad="0.85"))
        axes.add_collection(drawn)
        _wells(axes, site)
        length = _LENGTHS[site.metres]
        axes.set(aspect="equal", xlabel=f"easting ({length})", ylabel=f"northing ({length})")
        axes.margins(0.02)
        axes.ticklabel_format(useOffset=False, style="plain")
        axes.locator_params(nbins=4)
        label = style.plain(field.name + f" ({units})" * (units not in ("", "1", "-")))
        style.tidy_ticks(
            figure.colorbar(drawn, ax=axes, label=label).ax, isinstance(scale, LogNorm)
        )
    return figure
