"""Porosity, dispersion and zones: from the command line, else from the transport model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, read_text
from poet_tools.modflow_flow import FlowRun
from poet_tools.modflow_grid import Grid
from poet_tools.modflow_heat import Heat
from poet_tools.modflow_model import Package
from poet_tools.modflow_sources import plain

Values = float | str | Path
"""A number, or a file of one for each layer or for each cell of the grid."""

USUAL_POROSITY = 0.3
COURANT = 0.1
"""Near enough to 0 that upwind advection smears as the transport model's does at short steps."""
_DISPERSIVITIES = ("alh", "ath1", "ath2", "alv", "atv")
_PARAMETERS = ("longitudinal", "transverse", "vertical_transverse")


def read_values(given: Values, grid: Grid, option: str) -> Floats:
    """For each active cell."""
    try:
        values = np.array([float(given)])  # type: ignore[arg-type]
    except (TypeError, ValueError):
        path = Path(str(given))
        try:
            is_binary = path.suffix == ".npy"
            raw = np.load(path) if is_binary else read_text(path).replace(",", " ").split()
            values = np.ravel(np.array(raw, dtype=np.float64))
        except (OSError, ValueError, EOFError) as error:
            raise PoetError(f"{option} needs a number or a file of numbers: {error}") from error
    layers = grid.shape[0] if len(grid.shape) > 1 else 1
    if len(values) not in (1, layers, grid.size):
        raise PoetError(
            f"{given}, for {option}, has {len(values)} values. The grid has {layers} layer(s) and "
            f"{grid.size} cells."
        )
    values = grid.active(np.repeat(values, grid.size // len(values)))
    if not (np.isfinite(values) & (values >= 0)).all():
        raise PoetError(f"{given}, for {option}, has a value that is below 0 or no number.")
    return values


def is_uniform(values: Floats) -> bool:
    """Whether one number can stand for them."""
    return bool((values == values[0]).all())


def _completed(given: list[Floats | None]) -> list[Floats]:
    """All five dispersivities, or the first three if they say it all, or none."""
    if given[0] is None:
        return []
    # MODFLOW's defaults
    alh = given[0]
    ath1 = 0 * alh if given[1] is None else given[1]
    ath2 = ath1 if given[2] is None else given[2]
    alv, atv = alh if given[3] is None else given[3], ath2 if given[4] is None else given[4]
    arrays = [alh, ath1, ath2, alv, atv]
    if np.array_equal(alv, alh) and np.array_equal(atv, ath2):
        arrays = arrays[: len(_PARAMETERS)]
    return arrays


class Medium:
    """The parameters of the aquifer's zones and of [Transport], and the arrays that they name."""

    def __init__(
        self,
        run: FlowRun,
        porosity: Values | None,
        dispersivities: Sequence[Values],
        fields: Mapping[str, Values],
    ) -> None:
        self._run, grid = run, run.grid
        self.zone: dict[str, Any] = {}
        self.transport: dict[str, Any] = {"substeps": "local", "cfl": COURANT}
        self.fields = {name: read_values(given, grid, "--field") for name, given in fields.items()}
        self.remarks: list[str] = []
        solute = run.solutes[0] if run.solutes else None
        theirs = f"the transport model {solute.model.name}" if solute else ""

        self.stagnant: dict[str, dict[str, Any]] = {}
        """The blocks of [Stagnant]."""
        self.mobile: Floats = np.ones(len(grid.nodes))
        """The part of each cell that is no immobile domain."""
        for package in solute.model.all("ist") if solute else []:
            self._add_immobile(package)

        of_model = self._array("mst", "porosity") if porosity is None else None
        if of_model is not None:
            self.porosity = of_model * self.mobile
            self.remarks.append(f"The porosity is that of {theirs}.")
        elif porosity is None and run.heat:
            self.porosity = run.heat.required("est", "porosity")
            self.remarks.append(f"The porosity is that of the heat model {run.heat.model.name}.")
        else:
            given = USUAL_POROSITY if porosity is None else porosity
            self.porosity = read_values(given, grid, "--porosity")
            if porosity is None:
                self.remarks.append(f"The porosity is {given}; --porosity gives another.")
        if not ((self.porosity > 0) & (self.porosity <= 1)).all():
            raise PoetError("The porosity must be above 0 and at most 1 in every active cell.")
        self.fields["porosity"] = self.porosity
        uniform = is_uniform(self.porosity)
        self.zone |= (
            {"porosity": float(self.porosity[0])} if uniform else {"porosity_field": "porosity"}
        )

        if len(dispersivities) > len(_DISPERSIVITIES):
            raise PoetError("--dispersivity takes at most ALH, ATH1, ATH2, ALV and ATV.")
        lengths = [read_values(given, grid, "--dispersivity") for given in dispersivities]
        if not lengths and solute and solute.model.all("dsp"):
            found = [self._array("dsp", name) for name in _DISPERSIVITIES]
            self._set_dispersivities([None if a is None else a * grid.metres for a in found])
            self.remarks.append(f"The dispersivities are those of {theirs}.")
        else:
            self._set_dispersivities([*lengths, *[None] * (len(_DISPERSIVITIES) - len(lengths))])
        self.heat: dict[str, Any] = {}
        """The block [Heat]."""
        if run.heat:
            self._add_heat(run.heat)
        if run.carried:
            self._set_schemes()
        if not grid.has_places:
            self.transport["cross_dispersion"] = False
            run.notes.append("The DISU grid has no VERTICES, so its cells are drawn as squares.")

    def _add_immobile(self, package: Package) -> None:
        run, name = self._run, plain(package.name).replace("-", "_")
        share, porosity, rate = (
            run.grid.active(package.get(array)) for array in ("volfrac", "porosity", "zetaim")
        )
        self.mobile = self.mobile - share
        self.fields |= {
            f"{name}_porosity": share * porosity,
            f"{name}_rate": rate / run.model.seconds,
        }
        self.stagnant[name] = {
            "porosity_field": f"{name}_porosity",
            "exchange_rate_field": f"{name}_rate",
            "solution": 1,
        }

    def _add_heat(self, heat: Heat) -> None:
        water = self.porosity + sum(self.fields[f"{name}_porosity"] for name in self.stagnant)
        self.heat = {"model": "transport", "water_heat_capacity": heat.water_heat_capacity}
        for name, values in (
            ("solid_heat_capacity", heat.solid_heat_capacity(water)),
            ("thermal_conductivity", heat.conductivity()),
        ):
            self.heat[name] = float(values[0])
            if not is_uniform(values):
                self.zone[f"{name}_field"], self.fields[name] = name, values
        self.zone["temperature_field"] = "start_temperature"
        self.fields["start_temperature"] = heat.required("ic", "strt")

        found = [heat.array("cnd", name) for name in _DISPERSIVITIES]
        arrays = _completed([None if a is None else a * self._run.grid.metres for a in found])
        if len(arrays) <= len(_PARAMETERS) and all(map(is_uniform, arrays)):
            self.heat["thermal_dispersivities"] = [float(a[0]) for a in arrays] or [0, 0, 0]
        else:
            names = [f"thermal_{name}" for name in _DISPERSIVITIES[: len(arrays)]]
            self.zone["thermal_dispersivity_fields"] = names
            self.fields |= dict(zip(names, arrays, strict=True))

    def _array(self, kind: str, name: str) -> Floats | None:
        """The first transport model's."""
        found = [solute.array(kind, name) for solute in self._run.solutes]
        if not all(np.array_equal(found[0], other) for other in found[1:]):  # type: ignore[arg-type]
            self._run.notes.append(
                f"The transport models differ in {name.upper()}. All solutes take that of "
                f"{self._run.solutes[0].model.name}."
            )
        return found[0] if found else None

    def _set_dispersivities(self, given: list[Floats | None]) -> None:
        if not (arrays := _completed(given)):
            return
        if len(arrays) == len(_PARAMETERS) and all(map(is_uniform, arrays)):
            for name, values in zip(_PARAMETERS, arrays, strict=True):
                self.transport[f"{name}_dispersivity"] = float(values[0])
        else:
            self.zone["dispersivity_fields"] = _DISPERSIVITIES[: len(arrays)]
            self.fields |= dict(zip(_DISPERSIVITIES, arrays, strict=False))

    def _set_schemes(self) -> None:
        run = self._run
        model = run.carried[0].model
        if (diffusion := self._array("dsp", "diffc")) is not None:
            diffusion = diffusion * run.model.metres**2 / run.model.seconds
            if is_uniform(diffusion):
                self.transport["diffusion"] = float(diffusion[0])
            else:
                self.zone["diffusion_field"], self.fields["diffusion"] = "diffusion", diffusion
        if model.one("dsp", "cnd").get("xt3d_off"):
            self.transport["cross_dispersion"] = False
        scheme = str(model.one("adv").get("scheme") or "upstream").lower()
        if scheme != "upstream":
            self.transport["scheme"] = "tvd"
        if not model.all("adv"):
            run.notes.append("The transport model has no ADV. In POET solutes move with the water.")
