"""Streams, lakes, multi-aquifer wells and unsaturated zones as cells, and the movers between."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers
from poet_tools.modflow_budget import BudgetFile, Record, Step, budget_of
from poet_tools.modflow_grid import Grid
from poet_tools.modflow_model import Model, Package
from poet_tools.modflow_sources import Name, Rows
from poet_tools.modflow_transport import Solute

LEAST_VOLUME = 1e-3
"""m3, of a cell of which MODFLOW tells none."""

_COUNTS = {"sfr": "nreaches", "lak": "nlakes", "maw": "nmawwells", "uzf": "nuzfcells"}
# A term of a package's own budget: its source's part, and the keywords of its concentration
_OUTSIDE = {
    "EXT-INFLOW": ("", "inflow ext-inflow"),
    "RATE": ("", "rate"),
    "INFILTRATION": ("", "infiltration"),
    "RAINFALL": ("rainfall", "rainfall"),
    "RUNOFF": ("runoff", "runoff"),
    "WITHDRAWAL": ("withdrawal", ""),
    "EVAPORATION": ("evaporation", "evaporation"),
    "UZET": ("evaporation", "uzet"),
    "REJ-INF": ("rejected", ""),
}


@dataclass
class Routed:
    """One step's flows of the routing cells, in m3/s."""

    volume: Floats
    """m3 in each at the step's end."""
    stored: Floats
    links: list[tuple[Integers, Integers, Floats]] = field(default_factory=list)
    """From, to, and a rate above 0."""
    rows: list[Rows] = field(default_factory=list)

    def link(self, giver: Integers, taker: Integers, rate: Floats) -> None:
        """Of rates of either sign."""
        for a, b, q in ((giver, taker, rate), (taker, giver, -rate)):
            kept = (q > 0) & (a != b)
            self.links.append((a[kept], b[kept], q[kept]))


@dataclass(frozen=True)
class Router:
    """A package whose reaches, lakes or the like are cells."""

    package: Package
    first: int
    """Its first cell. They follow the aquifer's."""
    count: int
    budget: BudgetFile | None
    has_surface: bool
    """As many cells follow for the land surface, where UZF rejects water."""

    @property
    def cells(self) -> int:
        """How many it has."""
        return self.count * (1 + self.has_surface)

    def inlet(self, numbers: Integers) -> Integers:
        """The cells that take water from outside, from MODFLOW's numbers."""
        return self.first + self.count * self.has_surface + numbers - 1


def is_exchange(package: Package, record: Record) -> bool:
    """Whether a record of the model's budget is what a package's own cells give to the aquifer."""
    return record.text == ("UZF-GWRCH" if package.kind == "uzf" else package.kind.upper())


def boundary_names(package: Package, rows: Any) -> NDArray[np.str_] | None:
    """Of each row of a list, if it has any."""
    if rows is None or not package.get("boundnames") or "boundname" not in rows.dtype.names:
        return None
    return np.array([name.lower() if isinstance(name, str) else "" for name in rows["boundname"]])


class Routing:
    """All routing cells of a model."""

    def __init__(
        self, model: Model, grid: Grid, solutes: list[Solute], budget: BudgetFile, files: ExitStack
    ) -> None:
        self._grid, self._solutes = grid, solutes
        self._scale = model.metres**3 / model.seconds
        self.routers: dict[str, Router] = {}
        self.cells = 0
        movers = model.one("mvr")
        why = "Only the mover's own budget tells where it takes the water."
        self._movers = budget_of(model, movers, why, files) if movers.name else None
        for package in model.all(*_COUNTS):
            moves = bool(movers.name and package.get("mover"))
            has_budget = model.output(package, "budget") is not None
            if not moves and not any(solute.router(package) for solute in solutes):
                is_source = any(solute.names(package) for solute in solutes)
                if is_source or not (has_budget or _needs_cells(package, budget)):
                    continue
            own = None
            if has_budget or moves or package.kind != "maw":
                why = f"Water passes through {package}, and only its own budget tells how."
                own = budget_of(model, package, why, files)
            first, count = len(grid.nodes) + self.cells, int(package.get(_COUNTS[package.kind]))
            router = Router(package, first, count, own, moves and package.kind == "uzf")
            self.routers[package.name] = router
            self.cells += router.cells

    def flows(self, step: Step, records: list[Record]) -> Routed:
        """`records` are the model's."""
        routed = Routed(np.full(self.cells, LEAST_VOLUME), np.zeros(self.cells))
        own = {}
        for name, router in self.routers.items():
            if router.budget:
                own[name] = router.budget.records(step.key)
                self._add_own(routed, router, step, own[name])
            else:
                self._add_wells(routed, router, step, records)
            routed.rows += self._held(router, step)
        for record in self._movers.records(step.key) if self._movers else []:
            if len(record.data):
                self._add_movers(routed, record, records, own.get(record.giver, []))
        return routed

    def _outside(
        self, router: Router, step: Step, text: str, numbers: Integers, rate: Floats
    ) -> Iterator[Rows]:
        part, keyword = _OUTSIDE.get(text, ("", ""))
        package = router.package
        settings = [solute.setting(package, step.period, keyword) for solute in self._solutes]
        waters = np.array([[s.get(n - 1, 0.0) for s in settings] for n in numbers.tolist()])
        name = Name(package.name, part, "evaporation" if part == "evaporation" else "water")
        cells = router.first + numbers - 1 if text == "UZET" else router.inlet(numbers)
        rows = Rows(name, cells, rate, waters if settings and len(numbers) else None)
        if part == "evaporation":
            require_pure(rows, f"the {keyword.upper()} of the transport through {package}")
        labels = (
            boundary_names(package, package.get("packagedata")) if package.kind == "maw" else None
        )
        if labels is not None and len(set(labels)) > 1:
            yield from rows.by_labels(labels[numbers - 1])
        elif rate.any() or not part:
            yield rows

    def _add_own(self, routed: Routed, router: Router, step: Step, records: list[Record]) -> None:
        soaking = np.zeros(router.count)
        for record in records:
            text, data = record.text, record.data
            numbers, rate = data["node"].astype(np.int64), self._scale * data["q"]
            cells = router.first + numbers - 1
            if text == "FLOW-JA-FACE":
                routed.link(router.first + data["node2"] - 1, cells, np.maximum(rate, 0))
            elif text == "GWF":
                aquifer = self._grid.cell_of[data["node2"] - 1]
                routed.link(aquifer[rate != 0], cells[rate != 0], rate[rate != 0])
            elif text == "STORAGE":
                places = cells - len(self._grid.nodes)
                routed.volume[places] = data["VOLUME"] * self._grid.metres**3
                routed.stored[places] = -rate
            elif text != "AUXILIARY":
                if text != "UZET":
                    np.add.at(soaking, numbers - 1, rate)
                if not text.endswith("-MVR") and (text != "REJ-INF" or router.has_surface):
                    if text == "INFILTRATION" and not router.has_surface:
                        rate = (
                            rate
                            + self._scale * _sum_of(records, "REJ-INF", router.count)[numbers - 1]
                        )
                    routed.rows += self._outside(router, step, text, numbers, rate)
        if router.has_surface:
            numbers = np.arange(1, router.count + 1)
            routed.link(router.inlet(numbers), router.first + numbers - 1, soaking)

    def _add_wells(self, routed: Routed, router: Router, step: Step, records: list[Record]) -> None:
        """Without MAW's budget: what a well gives the aquifer on balance comes from its pump."""
        pumped = np.zeros(router.count)
        for record in records:
            if record.package == router.package.name and is_exchange(router.package, record):
                data = record.data[record.data["q"] != 0]
                wells, rate = data["node2"].astype(np.int64) - 1, self._scale * data["q"]
                routed.link(router.first + wells, self._grid.cell_of[data["node"] - 1], rate)
                np.add.at(pumped, wells, rate)
        routed.rows += self._outside(router, step, "RATE", np.arange(1, router.count + 1), pumped)

    def _held(self, router: Router, step: Step) -> Iterator[Rows]:
        """Those of STATUS CONSTANT."""
        package = router.package
        states = [solute.setting(package, step.period, "status") for solute in self._solutes]
        held = sorted({n for state in states for n, word in state.items() if word == "constant"})
        if held:
            given = [s.setting(package, step.period, "concentration") for s in self._solutes]
            waters = np.array([[values.get(n, 0.0) for values in given] for n in held])
            name = Name(package.name, "constant", "fixed")
            yield Rows(name, router.first + np.array(held), np.ones(len(held)), waters)

    def _add_movers(
        self, routed: Routed, record: Record, of_model: list[Record], of_giver: list[Record]
    ) -> None:
        data = record.data[record.data["q"] != 0]
        numbers, rate = data["node"].astype(np.int64), self._scale * np.abs(data["q"])
        takers = self.routers[record.package].inlet(data["node2"].astype(np.int64))
        router = self.routers.get(record.giver)
        if router and router.package.kind != "uzf":
            routed.link(router.first + numbers - 1, takers, rate)
            return
        # Wells, drains and the like take it from the aquifer, and so does the seepage of UZF
        size = int(numbers.max(initial=0))
        cells, seeping = np.zeros(size + 1, dtype=np.int64), np.zeros(size + 1)
        for other in of_model:
            if other.package == record.giver and other.text.endswith("TO-MVR"):
                rows = other.data[other.data["node2"] <= size]
                cells[rows["node2"]] = self._grid.cell_of[rows["node"] - 1]
                seeping[rows["node2"]] = -rows["q"]
        share = np.ones(len(rate))
        if router:
            rejected = -_sum_of(of_giver, "REJ-INF-TO-MVR", router.count)[numbers - 1]
            share = seeping[numbers] / np.maximum(seeping[numbers] + rejected, 1e-300)
            routed.link(router.inlet(numbers), takers, rate * (1 - share))
        routed.link(cells[numbers], takers, rate * share)


def require_pure(rows: Rows, cause: str) -> None:
    """Refuses an outflow whose concentration MODFLOW limits to a value above 0."""
    if rows.waters is not None and rows.waters[rows.rate < 0].any():
        raise PoetError(
            f"Water leaves with at most a given concentration, by {cause}. POET lets it leave "
            "either pure or with all solutes: make that concentration 0."
        )


def _sum_of(records: list[Record], text: str, count: int) -> Floats:
    total = np.zeros(count)
    for record in records:
        if record.text == text:
            np.add.at(total, record.data["node"] - 1, record.data["q"])
    return total


def _needs_cells(package: Package, budget: BudgetFile) -> bool:
    """A package that only gives the aquifer water, or only takes it, can be a plain source."""
    if package.kind in ("maw", "uzf"):
        return package.kind == "maw"
    signs: set[float] = set()
    for key in budget.places:
        for record in budget.records(key):
            if record.package == package.name and is_exchange(package, record):
                signs.update(np.sign(record.data["q"]).tolist())
    return {-1, 1} <= signs
