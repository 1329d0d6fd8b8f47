"""A PHREEQC file in which the solutes of the transport models sorb and decay as they do there."""

import math
import string
from collections.abc import Iterator
from typing import Any

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats
from poet_tools.modflow_flow import FlowRun
from poet_tools.modflow_medium import Medium, is_uniform
from poet_tools.modflow_sources import Source, Water
from poet_tools.modflow_transport import Solute

HIGHEST = 1e-4
"""mol/L: below this, sites of a constant of 1 sorb linearly."""
_REACTIONS = ("sorption", "first_order_decay", "zero_order_decay")


def _of_immobile(solute: Solute) -> list[str]:
    """What the immobile domains have beside their water."""
    return [
        f"{option.upper()} in IST"
        for package in solute.model.all("ist")
        for option in (*_REACTIONS, "cim")
        if np.any(package.get(option))
    ]


def left_out(solute: Solute) -> Iterator[str]:
    """What of a transport model is left to the user's chemistry."""
    model = solute.model
    given = [option.upper() for option in _REACTIONS if model.one("mst").get(option)]
    given += ["STRT"] * bool(np.any(model.one("ic").get("strt"))) + _of_immobile(solute)
    if given:
        yield (
            f"{', '.join(given)} of the transport model {model.name}. Give that in the PHREEQC "
            "file and in [Zones], or convert with --solutes."
        )


def _one(solute: Solute, variable: str, default: float = 0) -> float:
    values = solute.array("mst", variable)
    if values is not None and not is_uniform(values):
        raise PoetError(f"--solutes needs one {variable.upper()} in MST for all cells.")
    return default if values is None else float(values[0])


class Solutes:
    """Each transport model is an element: Tracer, Tracerb, Tracerc..."""

    def __init__(self, run: FlowRun, medium: Medium, sources: list[Source]) -> None:
        if not run.solutes:
            raise PoetError("--solutes needs a transport model (GWT); see --transport.")
        if numbered := [source.name.package for source in sources if source.name.is_numbered]:
            raise PoetError(f"--solutes cannot keep the auxiliary SOLUTION of '{numbered[0]}'.")
        self._run, self._medium = run, medium
        letters = ["", *string.ascii_lowercase[1:]]
        self.elements = ["Tracer" + letters[place] for place in range(len(run.solutes))]
        starts = np.column_stack([solute.array("ic", "strt") for solute in run.solutes])  # type: ignore[misc]
        waters = [s.water for s in sources if s.water and s.name.type != "loading"]
        if min(starts.min(), np.min(waters, initial=0)) < 0:
            raise PoetError("--solutes cannot take a concentration below 0.")
        peaks = np.vstack([starts, *waters]).max(axis=0)
        self.scales = [
            HIGHEST / 10 ** math.ceil(math.log10(p)) if p > 0 else HIGHEST / 1e3 for p in peaks
        ]
        """The mol/L of each element that stand for one unit of its model's concentration."""
        self._numbers: dict[Water, int] = {(0.0,) * len(peaks): 1}
        self._blocks: dict[str, list[str]] = {}
        self.zone: dict[str, Any] = {"solution": 1}
        """The parameters of the aquifer's zones."""
        for place, solute in enumerate(run.solutes):
            self._add(
                "SOLUTION_MASTER_SPECIES", f"{self.elements[place]} {self.elements[place]} 0 1 1"
            )
            self._add(
                "SOLUTION_SPECIES", f"{self.elements[place]} = {self.elements[place]}; log_k 0"
            )
            # The cells' first reaction gives the sites their share
            starts[:, place] += self._sorb(solute, place, starts[:, place]) / medium.porosity
            self._decay(solute, place)
        kinds, back = np.unique(starts, axis=0, return_inverse=True)
        numbers = np.array([self.number(tuple(water)) for water in kinds.tolist()])
        if len(numbers) == 1:
            self.zone["solution"] = int(numbers[0])
        else:
            self.zone["solution_field"] = "solution"
            medium.fields["solution"] = numbers[back.ravel()].astype(float)

    def _add(self, keyword: str, *lines: str) -> None:
        self._blocks.setdefault(keyword, []).extend(lines)

    def _sorb(self, solute: Solute, place: int, start: Floats) -> Floats:
        """Returns what a volume of rock holds at the start."""
        isotherm = str(solute.model.one("mst").get("sorption") or "").lower()
        beyond = _of_immobile(solute) + ["FREUNDLICH"] * (isotherm == "freundlich")
        beyond += ["ZERO_ORDER_DECAY"] * bool(solute.model.one("mst").get("zero_order_decay"))
        if beyond:
            raise PoetError(
                f"--solutes cannot repeat {beyond[0]} of the model {solute.model.name}."
            )
        if not isotherm:
            return 0 * start
        element, scale = self.elements[place], self.scales[place]
        site = element.replace("Tracer", "Site")
        density, second = (
            solute.array("mst", n)
            for n in ("bulk_density", "sp2" if isotherm == "langmuir" else "distcoef")
        )
        if density is None or second is None:
            raise PoetError(f"MST of the model {solute.model.name} lacks an array of its SORPTION.")
        density = density * self._medium.mobile
        constant, sites, held = 1.0, density * second, density * second * start
        if isotherm == "langmuir":
            affinity = _one(solute, "distcoef")
            constant, sites = affinity / scale, sites * scale
            held = held * affinity / (1 + affinity * start)
        self._add("SURFACE_MASTER_SPECIES", f"{site} {site}")
        sorbed = f"{site} + {element} = {site}{element}; log_k {math.log10(max(constant, 1e-30))!r}"
        self._add("SURFACE_SPECIES", f"{site} = {site}; log_k 0", sorbed)
        self._add("SURFACE 1", f"{site} 1 1 1", "-no_edl")
        self._medium.fields[site.lower()] = np.maximum(sites, 1e-20)
        self.zone |= {"surface": 1, "amounts": "per_litre_of_rock"}
        self.zone.setdefault("reactants", []).append(site)
        self.zone.setdefault("amount_fields", []).append(site.lower())
        return held

    def _decay(self, solute: Solute, place: int) -> None:
        storage = solute.model.one("mst")
        if not storage.get("first_order_decay"):
            return
        element, seconds = self.elements[place], self._run.model.seconds
        rate = f'{_one(solute, "decay") / seconds!r} * TOT("{element}")'
        if storage.get("sorption"):
            species = element.replace("Tracer", "Site") + element
            rate += f' + {_one(solute, "decay_sorbed") / seconds!r} * MOL("{species}")'
        name = element.replace("Tracer", "Decayed")
        self._add("RATES", name, "-start", f'10 SAVE -({rate}) * TOT("water") * TIME', "-end")
        self._add("KINETICS 1", name, f"-formula {element} 1; -m 0; -tol 1e-12")
        self.zone["kinetics"] = 1

    def number(self, water: Water | None) -> int:
        """Of the SOLUTION of these concentrations."""
        return 1 if water is None else self._numbers.setdefault(water, len(self._numbers) + 1)

    def first_water(self, name: str) -> Water:
        """Of the routing cells of a flow package."""
        package = self._run.routing.routers[name].package
        routers = [solute.router(package) for solute in self._run.solutes]
        starts = [
            np.array(r.get("packagedata")["strt"], float) if r else np.zeros(1) for r in routers
        ]
        if not all(map(is_uniform, starts)):
            self._run.notes.append(f"All cells of {package} start with the mean of their STRT.")
        return tuple(float(values.mean()) for values in starts)

    def remarks(self) -> list[str]:
        """How to read the results."""
        return [
            f"A concentration of 1 in the transport model {solute.model.name} is {scale:g} mol/L "
            f"of {element}."
            for solute, element, scale in zip(
                self._run.solutes, self.elements, self.scales, strict=True
            )
        ]

    def text(self) -> str:
        """The PHREEQC file, with every solution that has been given a number."""
        lines = [f"# {remark}" for remark in self.remarks()]
        lines.append("# At 4 degrees Celsius a kilogram of water is a litre.")
        for keyword, rows in sorted(self._blocks.items(), key=lambda block: block[0][-1] == "1"):
            lines += [keyword, *(f"  {row}" for row in rows)]
            lines += ["END"] * (keyword[-1] == "1")
        for water, number in self._numbers.items():
            parts = zip(self.elements, water, self.scales, strict=True)
            totals = "".join(
                f"; {name} {value * scale:.12g}" for name, value, scale in parts if value
            )
            lines += [f"SOLUTION {number}; temp 4; units mol/kgw{totals}"]
        return "\n".join([*lines, "END\n"])
