"""What a simulation's transport models (GWT) say of the medium, and of the water that enters."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers
from poet_tools.modflow_grid import Grid
from poet_tools.modflow_model import Model, Package, exchanges, in_force, load, names_of
from poet_tools.modflow_sources import Name, Rows

ROUTED_BY = {"sfr": "sft", "lak": "lkt", "maw": "mwt", "uzf": "uzt"}


def _numbers(values: Any, package: Package) -> Floats:
    try:
        return np.array(list(values), dtype=np.float64)
    except ValueError as error:
        raise PoetError(
            f"{package} takes a value from a time series (TS6), which POET does not read. Give "
            "its values for each period."
        ) from error


def _rows(records: Any) -> list[tuple[Any, ...]]:
    return [] if records is None else list(records.tolist())


class Solute:
    """One transport model."""

    QUANTITY, ADDITIONS, MAY_BE_NEGATIVE = "concentration", ("cnc", "src"), False

    def __init__(self, model: Model, grid: Grid) -> None:
        self.model, self._grid = model, grid
        domain = model.grid.get("idomain")
        try:
            is_same = np.array_equal(
                grid.spread(1 if domain is None else domain) > 0, grid.cell_of >= 0
            )
        except ValueError:
            is_same = False
        if not is_same:
            raise PoetError(f"The transport model {model.name} has another grid or IDOMAIN.")
        ssm = model.one("ssm")
        text = model.file(ssm.file).read_text(errors="replace") if ssm.file else ""
        if found := re.search(r"(?im)^\s*(end\S+)\s+(aux|spc6)", text):
            raise PoetError(
                f"FloPy takes the name '{found[1]}' in {ssm.file} for the end of a block, and "
                "would lose the sources. Rename that package."
            )
        self._auxiliary = {r[0].lower(): r[2].upper() for r in _rows(ssm.get("sources"))}
        self._mixed = {r[0].lower() for r in _rows(ssm.get("sources")) if r[1].upper() != "AUX"}
        self._listed: dict[str, dict[int, Any]] = {}
        self._arrays: dict[str, dict[int, Any]] = {}
        for row in _rows(ssm.get("fileinput")):
            self._read_spc(row[0].lower(), [str(word) for word in row[1:] if word])
        self._periods = {
            p.name: p.periods("stress_period_data") for p in model.all(*self.ADDITIONS)
        }
        self._settings: dict[str, dict[int, Any]] = {}

    def _read_spc(self, name: str, words: list[str]) -> None:
        from flopy import mf6

        if words[-1].upper() == "MIXED":
            self._mixed.add(name)
        file = next(word for word in words if word.upper() not in ("SPC6", "FILEIN"))
        try:
            text = self.model.file(file).read_text(errors="replace").upper()
            has_arrays = "READASARRAYS" in text
            content = (mf6.ModflowUtlspca if has_arrays else mf6.ModflowUtlspc)(
                self.model.content, filename=file, loading_package=True
            )
            content.load()
        except Exception as error:  # FloPy's have no common base
            raise PoetError(f"FloPy cannot read the SPC file {file}: {error}") from error
        package = Package("spc", file, content)
        if "TAS6" in text:
            raise PoetError(f"{package} has a time-array series (TAS6), which POET does not read.")
        if has_arrays:
            self._arrays[name] = package.periods(self.QUANTITY)
            return
        values: dict[int, float] = {}
        self._listed[name] = {}
        for period, rows in package.periods("perioddata").items():
            given = _numbers((row[2] for row in _rows(rows)), package)
            values = values | dict(zip((row[0] for row in _rows(rows)), given, strict=True))
            self._listed[name][period] = values

    def array(self, kind: str, variable: str) -> Floats | None:
        """A value for each cell, in the model's units."""
        values = self.model.one(kind).get(variable)
        return None if values is None else self._grid.active(values)

    def names(self, package: Package) -> bool:
        """Whether SSM gives a flow package its concentration."""
        return any(package.name in known for known in (self._auxiliary, self._listed, self._arrays))

    def auxiliary(self, package: Package) -> str | None:
        """The variable of a flow package that SSM names."""
        return self._auxiliary.get(package.name)

    def is_mixed(self, package: Package) -> bool:
        """Whether that also limits the concentration of its outflow."""
        return package.name in self._mixed

    def entering(self, package: Package, period: int, data: Any) -> Floats:
        """The concentration in each row of a flow package's budget."""
        if variable := self.auxiliary(package):
            if variable not in data.dtype.names:
                raise PoetError(f"SSM names {variable}, which is no AUXILIARY of {package}.")
            return np.asarray(data[variable], dtype=np.float64)
        if (array := in_force(self._arrays.get(package.name, {}), period)) is not None:
            return np.asarray(np.ravel(array)[(data["node"] - 1) % np.size(array)], np.float64)
        listed = in_force(self._listed.get(package.name, {}), period) or {}
        return np.array([listed.get(row - 1, 0) for row in data["node2"].tolist()], np.float64)

    def router(self, package: Package) -> Package | None:
        """The SFT, LKT, MWT or UZT of a flow package."""
        for own in self.model.all(ROUTED_BY.get(package.kind, "")):
            if str(own.get("flow_package_name") or own.name).lower() == package.name:
                return own
        return None

    def setting(self, package: Package, period: int, keyword: str) -> dict[int, Any]:
        """What that one's period blocks have set so far, by the number of the reach or the like."""
        own = self.router(package)
        if own is None:
            return {}
        if own.name not in self._settings:
            self._settings[own.name] = own.periods(f"{_SETTINGS[own.kind]}perioddata")
        found = {
            int(row[0]): row[2]
            for begun, rows in self._settings[own.name].items()
            for row in (_rows(rows) if begun <= period else [])
            if str(row[1]).lower() in keyword.split()
        }
        if keyword == "status":
            return {number: str(word).lower() for number, word in found.items()}
        return dict(zip(found, _numbers(found.values(), own), strict=True))

    def additions(self, kind: str, period: int) -> Iterator[tuple[Package, Integers, Floats]]:
        """The cells and the values of each CNC or SRC package."""
        for package in self.model.all(kind):
            if package.get("highest_saturated"):
                raise PoetError(f"POET does not take the option HIGHEST_SATURATED of {package}.")
            rows = in_force(self._periods[package.name], period)
            if rows is None or len(rows) == 0:
                continue
            values = _numbers(rows[rows.dtype.names[1]], package)
            if factor := package.get("auxmultname"):
                column = next(n for n in rows.dtype.names if n.lower() == factor.lower())
                values = values * _numbers(rows[column], package)
            cells = self._grid.cells_at(rows["cellid"])
            if values.min() < 0 and not self.MAY_BE_NEGATIVE:
                raise PoetError(f"{package} has a value below 0, which POET cannot take.")
            yield package, cells[cells >= 0], values[cells >= 0]


_SETTINGS = {"sft": "reach", "lkt": "lake", "mwt": "mwt", "uzt": "uzt"}


def find_solutes(flow: Model, grid: Grid, folder: Path | None) -> list[Solute]:
    """The transport models of a flow model, or all of the simulation in `folder`."""
    if folder is None:
        pairs = exchanges(flow.simulation)
        names = [b for kind, a, b in pairs if kind == "gwf6-gwt6" and a == flow.name.lower()]
        return [Solute(Model(flow.simulation, flow.folder, name), grid) for name in names]
    simulation = load(folder)
    if not (names := names_of(simulation, "gwt")) and not names_of(simulation, "gwe"):
        raise PoetError(f"The simulation in {folder} has no transport model (GWT or GWE).")
    return [Solute(Model(simulation, folder, name), grid) for name in names]


def fixed_cells(solutes: list[Solute], period: int) -> Iterator[Rows]:
    """Of CNC. POET holds the whole water, so all models must hold the same cells."""
    if not solutes:
        return
    waters: list[dict[int, float]] = [
        {
            cell: value
            for _, cells, values in solute.additions("cnc", period)
            for cell, value in zip(cells.tolist(), values.tolist(), strict=True)
        }
        for solute in solutes
    ]
    if any(water.keys() != waters[0].keys() for water in waters):
        raise PoetError(
            f"In period {period + 1} the CNC packages of the transport models hold different "
            "cells. POET holds all solutes of a cell, or none."
        )
    for package, cells, _ in solutes[0].additions("cnc", period):
        values = np.array([[water[cell] for water in waters] for cell in cells.tolist()])
        yield Rows(Name(package.name, type="fixed"), cells, np.ones(len(cells)), values)


def loadings(solutes: list[Solute], period: int, scale: float) -> Iterator[Rows]:
    """Of SRC, as a flow of water that holds one unit of one solute. `scale` gives m3/s."""
    for place, solute in enumerate(solutes):
        for package, cells, values in solute.additions("src", period):
            name = Name(package.name, solute.model.name * (len(solutes) > 1), "loading")
            water = np.eye(len(solutes))[place]
            yield Rows(name, cells, scale * values, np.tile(water, (len(cells), 1)))
