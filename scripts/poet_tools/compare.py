"""How far a run is from a reference: another run, or a table of fields by step and place."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers, PathLike, read_table
from poet_tools.mesh import AXES
from poet_tools.run import Run

LEAST_SCALE = 1e-9
# The trace error counts the values above this share of a total's largest, and takes this percentile
TRACE_RANGE, TRACE_PERCENTILE = 1e-6, 95


@dataclass(frozen=True)
class WorstCell:
    """The largest difference in any one cell, over its field's scale."""

    error: float
    field: str
    step: int
    cell: int
    position: tuple[float, ...]
    value: float
    reference: float


@dataclass(frozen=True)
class Comparison:
    """A field's scale is its largest magnitude in the reference, and at least 1e-9."""

    error: float
    """The largest root mean square difference over the scale, of any field and snapshot."""
    field: str
    step: int
    worst_cell: WorstCell
    paper_error: float
    """Eq. 2 of De Lucia et al. (2021), at the snapshot where it is largest.

    It is the geometric mean over the fields, here without those that agree exactly.
    """
    by_field: dict[str, float]
    steps: list[int]
    trace_error: float
    """The largest of `trace_by_field`; 0 if no dissolved total was compared."""
    trace_field: str | None
    trace_by_field: dict[str, float]
    """For each dissolved total, the 95th percentile of |run / reference - 1|, over the cells and
    snapshots in which the reference has more than a millionth of its largest value."""

    def __str__(self) -> str:
        worst = self.worst_cell
        place = ", ".join(f"{coordinate:g}" for coordinate in worst.position)
        fields = ", ".join(f"{name} {error:.1e}" for name, error in self.by_field.items())
        return (
            f"error       {self.error:.3e}  {self.field} at step {self.step}\n"
            f"trace error {self.trace_error:.3e}  {self.trace_field or 'no dissolved total'}\n"
            f"worst cell  {worst.error:.3e}  {worst.field} at step {worst.step}, in cell "
            f"{worst.cell} at ({place}): {worst.value:.9g} against {worst.reference:.9g}\n"
            f"Eq. 2       {self.paper_error:.3e}\n"
            f"by field    {fields}; over {len(self.steps)} snapshots"
        )


@dataclass(frozen=True)
class _Frame:
    """One snapshot of the reference."""

    label: str
    step: int | None
    """The run's step that goes with it, if it has one."""
    cells: Integers
    """The run's cell for each value."""
    values: Callable[[str], Floats]


def _match_cells(centroid: Floats, points: Floats) -> Integers:
    """The cell at each point. Hosts number cells differently, and tables round coordinates."""
    size = max(float(np.abs(centroid).max()), 1e-300)
    if centroid.shape == points.shape and np.allclose(centroid, points, rtol=0, atol=1e-11 * size):
        return np.arange(len(points), dtype=np.int64)
    both = np.concatenate([centroid, points])
    lost = points[:0]
    for gap in (1e-11, 1e-8, 1e-5):
        # Along each axis, coordinates within the gap of one another share a label
        labels = np.zeros(both.shape, dtype=np.int64)
        for axis, order in enumerate(np.argsort(both, axis=0).T):
            labels[order[1:], axis] = np.cumsum(np.diff(both[order, axis]) > gap * size)
        places = np.unique(labels, axis=0, return_inverse=True)[1].ravel()
        own, wanted = places[: len(centroid)], places[len(centroid) :]
        cells = np.zeros(len(both), dtype=np.int64)
        cells[own] = np.arange(len(own))
        lost = points[np.bincount(own, minlength=len(both))[wanted] != 1]
        if len(lost) == 0:
            return cells[wanted]
    raise PoetError(f"The meshes differ: no single cell of the run lies at {lost[0].tolist()}.")


def _frames_of_run(run: Run, reference: Run) -> list[_Frame]:
    if len(run.centroid) != len(reference.centroid):
        counts = f"{len(run.centroid)} cells against {len(reference.centroid)}"
        raise PoetError(f"The meshes differ: {counts}.")
    cells = _match_cells(run.centroid, reference.centroid)

    def frame(step: int, time: float) -> _Frame:
        nearest = int(np.argmin(np.abs(np.array(run.times) - time)))
        own = run.steps[nearest] if math.isclose(run.times[nearest], time, rel_tol=1e-9) else None
        return _Frame(f"time {time:g} s", own, cells, lambda name: reference.field(name, step))

    return list(map(frame, reference.steps, reference.times))


def _frames_of_table(run: Run, table: dict[str, Floats]) -> list[_Frame]:
    axes = [axis for axis, name in enumerate(AXES) if name in table]
    points = np.stack([table[AXES[axis]] for axis in axes], axis=1)
    cells = _match_cells(run.centroid[:, axes], points)

    def frame(step: int) -> _Frame:
        rows = table["step"] == step
        own = step if step in run.steps else None
        return _Frame(f"step {step}", own, cells[rows], lambda name: table[name][rows])

    return [frame(int(step)) for step in np.unique(table["step"])]


def _read_reference(run: Run, reference: Run | PathLike) -> tuple[list[_Frame], list[str]]:
    """Its snapshots and its fields."""
    if not isinstance(reference, Run):
        path = Path(reference)
        if path.suffix.lower() == ".csv" and not path.with_suffix(".xmf").is_file():
            table = read_table(path)
            if "step" not in table or "x" not in table or len(table["step"]) == 0:
                raise PoetError(f"{path} needs rows under the columns step, x, (y, z,) and fields.")
            fields = [name for name in table if name not in ("step", *AXES)]
            return _frames_of_table(run, table), fields
        reference = Run(path)
    return _frames_of_run(run, reference), reference.main_fields


def compare(
    run: Run | PathLike,
    reference: Run | PathLike,
    *,
    fields: Sequence[str] = (),
    common: bool = False,
) -> Comparison:
    """Compare a run with another, or with a CSV file of `step,x,y[,z]` and fields.

    Cells are matched by centroid, and two runs' snapshots by time. `fields` are by default the
    table's columns, or the reference run's dissolved totals, solids and pH. The run must have each
    snapshot of the reference, unless `common` is set. A NaN counts as an infinite error.
    """
    run = run if isinstance(run, Run) else Run(run)
    frames, known = _read_reference(run, reference)
    names = list(fields or known)
    missing = [frame.label for frame in frames if frame.step is None]
    if missing and (not common or len(missing) == len(frames)):
        raise PoetError(f"{run.base} has no snapshot at the reference's {missing[0]}.")
    if not names:
        raise PoetError("The reference has no dissolved total, solid or pH; name the fields.")
    try:
        peaks = {
            name: max(0.0, *(float(np.abs(frame.values(name)).max()) for frame in frames))
            for name in names
        }
    except KeyError as error:
        raise PoetError(f"The reference has no column {error}.") from error

    errors: dict[tuple[str, int], float] = {}
    cells: list[WorstCell] = []
    ratios: dict[str, list[Floats]] = {
        name: [] for name in names if run.describe(name).kind == "dissolved"
    }
    paired = [(frame.step, frame) for frame in frames if frame.step is not None]
    for step, frame in paired:
        for name in names:
            values, wanted = run.field(name, step)[frame.cells], frame.values(name)
            with np.errstate(invalid="ignore", over="ignore"):
                off = np.abs(values - wanted) / max(LEAST_SCALE, peaks[name])
                off[np.isnan(off)] = np.inf
                errors[name, step] = float(np.sqrt(np.mean(off**2)))
                if name in ratios:
                    counted = np.abs(wanted) > TRACE_RANGE * peaks[name]
                    ratios[name].append(np.abs(values[counted] / wanted[counted] - 1))
            at = int(off.argmax())
            cell = int(frame.cells[at])
            place = tuple(run.centroid[cell].tolist())
            pair = float(values[at]), float(wanted[at])
            cells.append(WorstCell(float(off[at]), name, step, cell, place, *pair))

    steps = [step for step, _ in paired]
    (field, step), largest = max(errors.items(), key=lambda item: item[1])
    traces = {name: _percentile(np.concatenate(parts)) for name, parts in ratios.items()}
    return Comparison(
        error=largest,
        field=field,
        step=step,
        worst_cell=max(cells, key=lambda cell: cell.error),
        paper_error=max(_geometric_mean([errors[name, s] for name in names]) for s in steps),
        by_field={name: max(errors[name, s] for s in steps) for name in names},
        steps=steps,
        trace_error=max(traces.values(), default=0.0),
        trace_field=max(traces, key=traces.__getitem__, default=None),
        trace_by_field=traces,
    )


def _percentile(ratios: Floats) -> float:
    if not np.isfinite(ratios).all():
        return math.inf
    return float(np.percentile(ratios, TRACE_PERCENTILE)) if len(ratios) else 0.0


def _geometric_mean(errors: list[float]) -> float:
    logarithms = [math.log(error) for error in errors if error > 0]
    return math.exp(sum(logarithms) / len(logarithms)) if logarithms else 0.0
