"""A MODFLOW 6 run as a series of balanced flows, in SI units."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers
from poet_tools.modflow_balance import corrections
from poet_tools.modflow_budget import Record, Step, budget_of, retimed, saved_steps
from poet_tools.modflow_grid import Grid
from poet_tools.modflow_heat import find_heat
from poet_tools.modflow_model import Model, Package, in_force, load, names_of
from poet_tools.modflow_routing import Routed, Routing, boundary_names, is_exchange, require_pure
from poet_tools.modflow_saturation import Saturation
from poet_tools.modflow_sources import Name, Rows
from poet_tools.modflow_transport import find_solutes, fixed_cells, loadings

MOST_NAMES = 50
"""A package other than WEL with more boundary names stays one source."""
ROUNDING = 1e-13
"""Of a cell's flow."""
CORRECTED = 1e-6
"""Of all flows: a smaller imbalance is not worth a change of them."""
_NO_WATERS = ("IFACE", "IFLOWFACE", "DENSITY", "ELEVATION", "VISCOSITY", "TEMPERATURE")


@dataclass
class Flows:
    """Of one step, in m3/s. Each cell's inflow less its outflow is what its water table stores."""

    step: Step
    flux: Floats
    """Through the grid's faces."""
    rows: list[Rows]
    routed: Routed
    first: Floats
    last: Floats
    """The aquifer's saturation at the step's start and end."""
    through: Floats
    """Of each cell, routing cells included."""
    imbalance: float
    """The sum over all cells, as MODFLOW has left it."""
    is_steady: bool


class FlowRun:
    """A groundwater-flow model that has been run. Its files are open as long as `files` is."""

    def __init__(
        self,
        folder: Path,
        name: str,
        transport: Path | bool,
        auxiliary: Sequence[str],
        files: ExitStack,
    ) -> None:
        simulation = load(folder)
        names = names_of(simulation, "gwf")
        if not names:
            raise PoetError(
                f"The simulation in {folder} has no flow model. Give the folder of the flow's "
                "simulation, and that of the transport with --transport."
            )
        if (name.lower() not in names) if name else len(names) != 1:
            raise PoetError(f"Choose a flow model with --model. There are: {', '.join(names)}.")
        self.model = model = Model(simulation, folder, name.lower() or names[0])
        self.notes: list[str] = []
        self._scale = model.metres**3 / model.seconds
        self._budget = budget_of(model, model.one("oc"), "The model saves no budget.", files)
        self.steps = saved_steps(model, self._budget)
        self.grid = Grid(model)
        apart = transport if isinstance(transport, Path) else None
        self.solutes = find_solutes(model, self.grid, apart) if transport else []
        self.heat = find_heat(model, self.grid, apart, self.notes) if transport else None
        self.carried = [*self.solutes, *filter(None, [self.heat])]
        """The transport models and the heat model."""
        if apart and self.carried:
            self.steps = retimed(self.steps, model, self.carried[0].model)
        self._saturation = Saturation(model, self.grid, files)
        self.routing = Routing(model, self.grid, self.solutes, self._budget, files)
        self.notes += [
            f"What evaporation in {package} does to its water before that reaches the aquifer. "
            "That needs BUDGET FILEOUT in its options."
            for package in model.all("uzf")
            if (package.get("unsat_etwc") or package.get("unsat_etae"))
            and not model.output(package, "budget")
        ]
        self._packages = {package.name: package for package in model.packages}
        self._labels = {name: _labels_of(package) for name, package in self._packages.items()}
        self._auxiliary = [word.upper() for word in auxiliary]
        self.auxiliaries: dict[str, list[str]] = {}
        """The variables that tell each package's waters apart, where no transport model does."""
        known = {word for package in model.packages for word in _auxiliaries_of(package)}
        if unknown := set(self._auxiliary) - known:
            raise PoetError(f"No package has an AUXILIARY variable {', '.join(sorted(unknown))}.")

    def flows(self) -> Iterator[Flows]:
        """Of the steps that have a length."""
        grid, saturation = self.grid, self._saturation.first
        for step in self.steps:
            records = self._budget.records(step.key)
            terms = {r.text: np.ravel(r.data) for r in records if not r.data.dtype.names}
            if "FLOW-JA-FACE" not in terms:
                raise self._unsaved()
            released = {
                text: self._scale * terms[text][grid.nodes]
                for text in terms
                if text != "FLOW-JA-FACE"
            }
            stored = -released.get("STO-SY", np.zeros(len(grid.nodes)))
            held = [grid.cell_of[r.data["node"] - 1] for r in records if r.text == "CHD"]
            before, saturation = (
                saturation,
                self._saturation.at_end(
                    step, records, saturation, stored, np.concatenate([np.empty(0, int), *held])
                ),
            )
            if step.end > step.start:
                # Where the specific yield stores nothing, the table is in its new place at once
                first = np.where(stored != 0, before, saturation)
                swept = grid.volume * (saturation - first) / (step.end - step.start)
                kept = np.clip(stored, np.minimum(swept, 0), np.maximum(swept, 0))
                if "STO-SY" in released:
                    released["STO-SY"] = kept - stored
                flux = -self._scale * terms["FLOW-JA-FACE"][grid.rows]
                routed = self.routing.flows(step, records)
                rows = [*self._boundaries(step, records), *routed.rows, *self._storage(released)]
                flows = Flows(step, flux, rows, routed, first, saturation, kept, 0, True)
                self._balance(flows, kept, -self._scale * terms["FLOW-JA-FACE"][grid.diagonal])
                if step.skips and not flows.is_steady:
                    self.notes.append(
                        "Steps that were not saved take the next saved one's flow. SAVE BUDGET ALL "
                        "in OC gives each its own."
                    )
                rows += fixed_cells(self.solutes, step.period)
                rows += loadings(self.solutes, step.period, self._scale)
                rows += self.heat.rows(step.period, self._scale) if self.heat else []
                yield flows

    def _silent(self) -> list[str]:
        """The packages that save no flows."""
        if self.model.content.name_file.save_flows.get_data():
            return []
        silent = [p for p in self.model.packages if hasattr(p.content, "save_flows")]
        return [f"{p.kind.upper()} ({p.name})" for p in silent if not p.get("save_flows")]

    def _unsaved(self) -> PoetError:
        return PoetError(
            f"{self._budget.path} lacks the flows of {', '.join(self._silent()) or 'NPF'}. Put "
            "SAVE_FLOWS among the options of the model's name file, and run mf6 again."
        )

    def _storage(self, released: dict[str, Floats]) -> Iterator[Rows]:
        for text, rate in released.items():
            package = "storage" if text.startswith("STO") else self.model.one("csub").name
            if rate.any():
                yield Rows(Name(package, type="storage"), np.flatnonzero(rate), rate[rate != 0])

    def _balance(self, flows: Flows, kept: Floats, reported: Floats) -> None:
        """The flows take up what the solver has left over. The rest is the cells' own water."""
        stored = np.append(kept, flows.routed.stored)
        net, through = -stored, np.abs(stored)

        def add(cells: Integers, rate: Floats) -> None:
            net[:] += np.bincount(cells, rate, len(net))
            through[:] += np.bincount(cells, np.abs(rate), len(net))

        first, second = self.grid.faces.T
        for giver, taker, rate in [(first, second, flows.flux), *flows.routed.links]:
            add(giver, -rate)
            add(taker, rate)
        for rows in flows.rows:
            if rows.name.type != "fixed":
                add(rows.cells, rows.rate)
        unexplained = np.abs(np.abs(net[: len(kept)]) - np.abs(reported))
        if self._silent() and unexplained.sum() > 1e-6 * through.sum():
            raise self._unsaved()
        flows.through, flows.imbalance = through / 2, float(np.abs(net).sum())
        if np.abs(net[: len(kept)]).sum() > CORRECTED * through.sum():
            kinds = {package.name for package in self.model.all("chd", "ghb", "riv", "drn")}
            free = [
                rows
                for rows in flows.rows
                if rows.name.package in kinds and rows.name.type != "fixed"
            ]
            cells = np.concatenate([np.empty(0, np.int64), *(rows.cells for rows in free)])
            rate = np.concatenate([np.empty(0), *(rows.rate for rows in free)])
            flux, rate = corrections(self.grid.faces, flows.flux, cells, rate, net[: len(kept)])
            flows.flux += flux
            add(first, -flux)
            add(second, flux)
            add(cells, rate)
            for rows in free:
                rows.rate[:] += rate[: len(rows.rate)]
                rate = rate[len(rows.rate) :]
        cells = np.flatnonzero(np.abs(net) > ROUNDING * through)
        if len(cells):
            flows.rows.append(Rows(Name("imbalance", type="storage"), cells, -net[cells]))
        flows.is_steady = not stored.any() and all(
            rows.name.type != "storage" or rows.name.package == "imbalance" for rows in flows.rows
        )

    def _package_of(self, record: Record) -> Package:
        # Without a name of its own, a package of arrays may be RCHA-1 where the list is RCH-1
        for name in (record.package, record.package.replace("a-", "-")):
            if name in self._packages:
                return self._packages[name]
        raise PoetError(
            f"{self._budget.path} has flows of '{record.package}', which is no package of the "
            "model. Run mf6 again."
        )

    def _boundaries(self, step: Step, records: list[Record]) -> Iterator[Rows]:
        for record in records:
            text, data = record.text, record.data
            if not data.dtype.names or text.startswith("DATA-") or text.endswith("TO-MVR"):
                continue
            data = data[data["q"] != 0]
            cells, rate = self.grid.cell_of[data["node"] - 1], self._scale * data["q"]
            if text.startswith("CSUB"):
                yield Rows(Name(self.model.one("csub").name, type="storage"), cells, rate)
                continue
            package = self._package_of(record)
            if package.name in self.routing.routers and is_exchange(package, record):
                continue
            part = {"UZF-GWD": "seepage", "UZF-GWET": "evaporation"}.get(text, "")
            evaporates = package.kind == "evt" or text == "UZF-GWET"
            is_numbered, waters = self._waters(package, step, data)
            name = Name(package.name, part, "evaporation" if evaporates else "water", is_numbered)
            labels = in_force(self._labels[package.name], step.key[0] - 1)
            temperatures = self.heat.entering(package, step.period, data) if self.heat else None
            named = Rows(name, cells, rate, waters, temperatures)
            if self.heat and self.heat.is_mixed(package) and (rate < 0).any():
                self.notes.append(f"AUXMIXED for heat: {package} takes its cells' temperature.")
            for rows in named.by_labels(None if labels is None else labels[data["node2"] - 1]):
                yield from self._without_solutes(package, rows)

    def _without_solutes(self, package: Package, rows: Rows) -> Iterator[Rows]:
        """Parts the outflow that a transport model makes pure from the rest."""
        mixed = [solute.is_mixed(package) for solute in self.solutes]
        leaving = rows.rate < 0
        if leaving.any() and rows.name.type == "evaporation" and not all(mixed):
            self.notes.append(
                f"The transport model lets the evapotranspiration of {package} take solutes along, "
                "for SSM has no AUXMIXED for it. In POET they stay behind."
            )
        if leaving.any() and any(mixed):
            require_pure(rows, f"AUXMIXED or MIXED in SSM for {package}")
            if rows.name.type == "water":
                part = "_".join(filter(None, [rows.name.part, "evaporation"]))
                yield rows.where(leaving, part=part, type="evaporation")
                rows = rows.where(~leaving)
        yield rows

    def _waters(self, package: Package, step: Step, data: Any) -> tuple[bool, Floats | None]:
        """Whether they are numbers of solutions, and each row's."""
        if "SOLUTION" in data.dtype.names and not any(s.is_mixed(package) for s in self.solutes):
            numbers = data["SOLUTION"][data["q"] > 0]
            if ((numbers < 0) | (numbers != np.round(numbers))).any():
                raise PoetError(f"The auxiliary SOLUTION of {package} must hold whole numbers.")
            return True, np.array(data["SOLUTION"][:, None])
        if self.solutes and not self._auxiliary:
            columns = [solute.entering(package, step.period, data) for solute in self.solutes]
        else:
            own = [word for word in _auxiliaries_of(package) if word in data.dtype.names]
            own = [word for word in own if not self.heat or word != self.heat.auxiliary(package)]
            chosen = [word for word in own if word in self._auxiliary or not self._auxiliary]
            self.auxiliaries[package.name] = chosen
            columns = [data[word] for word in chosen]
        return False, np.column_stack(columns) if columns else None


def _auxiliaries_of(package: Package) -> list[str]:
    """Those that may tell of the water."""
    rows = package.get("auxiliary")
    others = {str(package.get(option)).upper() for option in ("auxmultname", "auxdepthname")}
    words = [] if rows is None else [str(word).upper() for word in rows.tolist()[0][1:]]
    return [word for word in words if word not in others and word not in _NO_WATERS]


def _labels_of(package: Package) -> dict[int, Any]:
    """The boundary names of each period's rows, if they tell any apart."""
    if not package.get("boundnames"):
        return {}
    blocks = package.periods("stress_period_data")
    if package.kind in ("maw", "sfr", "lak", "uzf"):
        blocks = {0: package.get("packagedata")}
    labels = {period: boundary_names(package, rows) for period, rows in blocks.items()}
    count = len({name for names in labels.values() if names is not None for name in names})
    return labels if count > 1 and (count <= MOST_NAMES or package.kind in ("wel", "maw")) else {}
