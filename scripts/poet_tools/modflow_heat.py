"""What a simulation's heat model (GWE) says of the rock, and of the temperatures that enter."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats
from poet_tools.modflow_grid import Grid
from poet_tools.modflow_model import Model, exchanges, load, names_of
from poet_tools.modflow_sources import Name, Rows
from poet_tools.modflow_transport import Solute

WATER_HEAT_CAPACITY = 4.18e6
"""J/(m3 K)"""


class Heat(Solute):
    """A heat model. Its temperatures are read as a transport model's concentrations are."""

    QUANTITY, ADDITIONS, MAY_BE_NEGATIVE = "temperature", ("ctp", "esl"), True

    def __init__(self, model: Model, grid: Grid) -> None:
        super().__init__(model, grid)
        storage = model.one("est")
        if storage.get("zero_order_decay_water") or storage.get("zero_order_decay_solid"):
            raise PoetError("POET has no zero-order decay of heat.")
        start = self.required("ic", "strt")
        if start.min() < -50 or start.max() > 150:
            raise PoetError("Its STRT is not in degrees Celsius.")
        self._water = (storage.get("density_water") or 1000) * (
            storage.get("heat_capacity_water") or 4184
        )
        own = self._water / model.metres**3
        self.water_heat_capacity = own if 3e6 < own < 5e6 else WATER_HEAT_CAPACITY
        """J/(m3 K). MODFLOW has no unit of energy, so that of the model follows from this."""

    def required(self, kind: str, variable: str) -> Floats:
        """An array that MODFLOW cannot do without."""
        if (values := self.array(kind, variable)) is None:
            raise PoetError(f"{kind.upper()} of the model {self.model.name} has no {variable}.")
        return values

    def solid_heat_capacity(self, water: Floats) -> Floats:
        """Gives each cell, of which this part is water, MODFLOW's heat capacity."""
        porosity = self.required("est", "porosity")
        solid = self.required("est", "density_solid") * self.required("est", "heat_capacity_solid")
        rest = (porosity - water) + (1 - porosity) * solid / self._water
        if rest.min() < -1e-9:
            raise PoetError(f"The model {self.model.name} holds less heat than the pores' water.")
        return np.asarray(self.water_heat_capacity * rest.clip(0) / (1 - water).clip(1e-12))

    def conductivity(self) -> Floats:
        """W/(m K), of the rock with its water."""
        porosity = self.required("est", "porosity")
        water, solid = (self.array("cnd", name) for name in ("ktw", "kts"))
        bulk = porosity * (0 if water is None else water)
        bulk = bulk + (1 - porosity) * (0 if solid is None else solid)
        diffusivity = bulk / self._water * self.model.metres**2 / self.model.seconds
        return np.asarray(self.water_heat_capacity * diffusivity)

    def rows(self, period: int, scale: float) -> Iterator[Rows]:
        """CTP as fixed cells, and ESL as water of 1 or -1 degrees. `scale` gives m3/s."""
        for package, cells, values in self.additions("ctp", period):
            name = Name(package.name, "temperature", "fixed")
            yield Rows(name, cells, np.ones(len(cells)), temperatures=values)
        for package, cells, values in self.additions("esl", period):
            name = Name(package.name, "heat", "loading")
            yield Rows(name, cells, scale * abs(values) / self._water, temperatures=np.sign(values))


def find_heat(flow: Model, grid: Grid, folder: Path | None, notes: list[str]) -> Heat | None:
    """The heat model of a flow model, or that of the simulation in `folder`, if it fits POET."""
    simulation: Any = flow.simulation
    pairs = exchanges(simulation)
    names = [b for kind, a, b in pairs if kind == "gwf6-gwe6" and a == flow.name.lower()]
    if names or folder is None:
        folder = flow.folder
    else:
        names = names_of(simulation := load(folder), "gwe")
    notes += [f"The heat of the model {name}: POET takes that of {names[0]}." for name in names[1:]]
    try:
        if names and flow.all("sfr", "lak", "maw", "uzf"):
            raise PoetError("Heat is not converted for streams, lakes, MAW or UZF.")
        return Heat(Model(simulation, folder, names[0]), grid) if names else None
    except PoetError as reason:
        notes.append(f"The heat of the model {names[0]}. {reason}")
        return None
