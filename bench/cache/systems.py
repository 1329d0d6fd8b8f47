"""Coverage, errors and gain on many models. A figure that breaks a promise is marked MISSED."""

import copy
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from cache.models import Model, models
from cache.release import released_program
from cache.running import (
    OFF,
    Options,
    RunFailed,
    cache,
    hits,
    imbalance,
    in_chemistry,
    in_turns,
    reference,
    share,
    show,
    simulate,
)
from poet_tools.compare import Comparison, compare
from poet_tools.run import Run

DEFAULT_TOLERANCE = 1e-3
TIGHTENINGS = (1e-3, 1e-6)  # factors on the kinetic -tol, tried in turn
LAST_STEP_ONLY = "ReactiveTransport/Snapshots/interval=0"
ROUNDING = 1e-9  # an error or a mass balance below this is not judged
LEAST_GAIN, LEAST_MEDIAN_GAIN = 0.95, 25
HEADINGS = [
    *("model", "cache", "zones covered", "hits", "to PHREEQC", "seconds, mode = off", "seconds"),
    *("gain", "gain on the release", "error", "with only the last step written", "trace error"),
    *("estimate over error", "mass balance", "factor on -tol"),
]


def marked(text: str, missed: bool) -> str:
    return text + " MISSED" * missed


@dataclass(frozen=True)
class Setting:
    mode: str
    tolerance: float = DEFAULT_TOLERANCE

    def __str__(self) -> str:
        return f"{self.tolerance:.0e}" if self.mode == "tolerance" else self.mode

    @property
    def assignments(self) -> list[str]:
        return (
            cache(tolerance=self.tolerance) if self.mode == "tolerance" else cache(mode=self.mode)
        )


DEFAULT = Setting("tolerance")


@dataclass(frozen=True)
class Accuracy:
    """Of a run, and of the same with only its last step written."""

    tolerance: float
    run: Run
    found: Comparison
    last_only: Comparison | None

    def cells(self) -> list[str]:
        found, last, limit = self.found, self.last_only, self.tolerance
        ratio, estimate = "", self.run.report["estimated_error"]
        if estimate is not None and found.error > ROUNDING:
            ratio = marked(f"{estimate / found.error:.2f}", estimate < found.error / 3)
        trace = f"{found.trace_error:.1e} ({found.trace_field})"
        return [
            marked(f"{found.error:.1e} ({found.field})", found.error > limit),
            marked(f"{last.error:.1e}", last.error > limit) if last else "",
            marked(trace, found.trace_error > 10 * limit),
            ratio,
            marked(f"{imbalance(self.run):.0e}", imbalance(self.run) > ROUNDING),
        ]

    @property
    def missed(self) -> bool:
        return any("MISSED" in cell for cell in self.cells())


class Bench:
    """One model, with the runs that it is compared with."""

    def __init__(self, options: Options, model: Model) -> None:
        self.options, self.model, self.ranks = options, model, options.ranks or 1
        self.given = options.assignments
        name = f"{model.name}-off"
        self.off = reference(options, name, model.inputs, OFF, *self.given, ranks=self.ranks)
        self._tightened: dict[float, Bench | None] = {}

    @cached_property
    def release(self) -> Run | None:
        """With its default cache; None if it fails."""
        name, inputs, ranks = f"{self.model.name}-release", self.model.inputs, self.ranks
        program = released_program(self.options)
        try:
            return reference(self.options, name, inputs, *self.given, ranks=ranks, program=program)
        except RunFailed:
            return None

    def tightened(self, factor: float) -> "Bench | None":
        """None if there is no kinetics, or PHREEQC cannot meet that `-tol`."""
        if factor not in self._tightened:
            model = self.model.tightened(factor)
            try:
                self._tightened[factor] = Bench(self.options, model) if model else None
            except RunFailed:
                self._tightened[factor] = None
        return self._tightened[factor]

    def run(self, setting: Setting, turns: int = 1) -> Run:
        name, contender = f"{self.model.name}-{setting}", [*self.given, *setting.assignments]
        return in_turns(name, self.model.inputs, {"": contender}, turns, self.ranks)[""]

    def accuracy(self, setting: Setting, run: Run) -> Accuracy:
        if self.options.quick:
            return Accuracy(setting.tolerance, run, compare(run, self.off), None)
        given = [*self.given, *setting.assignments, LAST_STEP_ONLY]
        last = simulate(f"{self.model.name}-last", self.model.inputs, *given, ranks=self.ranks)
        # The fields' scales must come from the snapshots that are written
        ends = copy.copy(self.off)
        ends.steps, ends.times = last.steps, [self.off.time(step) for step in last.steps]
        return Accuracy(setting.tolerance, run, compare(run, self.off), compare(last, ends))

    def accuracy_cells(self, setting: Setting, run: Run) -> list[str]:
        """Where a promise is missed, tightens `-tol` for as long as that changes the reference."""
        result, used, note = self.accuracy(setting, run), self, ""
        for factor in () if self.options.quick else TIGHTENINGS:
            better = self.tightened(factor) if result.missed else None
            if not better or not _differ(used.off, better.off, result.found):
                break
            result, used, note = (
                better.accuracy(setting, better.run(setting)),
                better,
                f"{factor:g}",
            )
        return [*result.cells(), note]

    def row(self, setting: Setting, gains: list[float]) -> list[str]:
        """Times are those with the model's own `-tol`, since a tighter one slows PHREEQC."""
        options = self.options
        run = self.run(
            setting, options.turns or (3 if setting == DEFAULT and not options.quick else 1)
        )
        time, on_release = in_chemistry(run), ""
        gains.append(in_chemistry(self.off) / time)
        if setting == DEFAULT and (options.release or not options.quick):
            gain = self.release and in_chemistry(self.release) / time
            on_release = marked(f"{gain:.1f}", gain < 1) if gain else "it fails"
        return [
            coverage(run),
            f"{hits(run):.1%}",
            f"{share(run, run.report['phreeqc_solves']):.2%}",
            f"{in_chemistry(self.off):.2f}",
            f"{time:.3f}",
            marked(f"{gains[-1]:.1f}", gains[-1] < LEAST_GAIN),
            on_release,
            *self.accuracy_cells(setting, run),
        ]


def _differ(loose: Run, tight: Run, found: Comparison) -> bool:
    """Whether the reference's own error is a tenth or more of what was found against it."""
    moved = compare(loose, tight)
    return moved.error > found.error / 10 or moved.trace_error > found.trace_error / 10


def coverage(run: Run) -> str:
    """Which zones were solved from the equations, and why the others were not."""
    zones = run.report.get("equations", {})
    reasons = [f"{name}: {zone['reason']}" for name, zone in zones.items() if not zone["used"]]
    return "; ".join(reasons) or ("all" if zones else "none")


def rows(options: Options, chosen: list[Model]) -> Iterator[list[str]]:
    settings = [Setting("tolerance", t) for t in options.tolerances if "tolerance" in options.modes]
    settings += [Setting("equations")] * ("equations" in options.modes)
    gains: dict[Setting, list[float]] = {setting: [] for setting in settings}
    for model in chosen:
        try:
            bench = Bench(options, model)
        except RunFailed as failure:
            yield [model.name, "off", f"MISSED: {failure}"]
            continue
        for setting in settings:
            try:
                yield [model.name, str(setting), *bench.row(setting, gains[setting])]
            except RunFailed as failure:
                yield [model.name, str(setting), f"MISSED: {failure}"]
    for setting in (setting for setting in settings if gains[setting]):
        median = statistics.median(gains[setting])
        missed = setting == DEFAULT and median < LEAST_MEDIAN_GAIN
        label = f"median of {len(gains[setting])}"
        yield [label, str(setting), *[""] * 5, marked(f"{median:.1f}", missed)]


def main(options: Options, *names: str) -> None:
    """Every model, or those named."""
    title = f"Time in chemistry and errors against mode = off, ranks: {options.ranks or 1}"
    show(title, HEADINGS, rows(options, models(options.models, names)))
