"""A model of a MODFLOW 6 simulation, read with FloPy: its packages, units and output files."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from poet_tools.errors import PoetError

_METRES = {"meters": 1.0, "feet": 0.3048, "centimeters": 0.01}
_SECONDS = {"seconds": 1.0, "minutes": 60.0, "hours": 3600.0, "days": 86400.0, "years": 31557600.0}

# doc/modflow.md says what becomes of each. Any other package is refused.
_KNOWN = {
    "gwf": "dis disv disu ic npf sto csub oc obs hfb gnc buy vsc mvr "
    "chd wel drn riv ghb rch evt api maw sfr lak uzf",
    "gwt": "dis disv disu ic adv dsp mst ssm cnc src ist fmi oc obs mvt sft lkt mwt uzt",
    "gwe": "dis disv disu ic adv cnd est ssm ctp esl fmi oc obs",
}


@dataclass(frozen=True)
class Package:
    """A line of a model's name file."""

    kind: str
    name: str
    """In lower case, as the budget has it."""
    content: Any
    """FloPy's."""
    file: str = ""

    def get(self, variable: str) -> Any:
        """An option, array or list; None if it is not given."""
        found = getattr(self.content, variable, None)
        return found.get_data() if found is not None and found.has_data() else None

    def periods(self, variable: str) -> dict[int, Any]:
        """The period blocks by their number from 0; None for an empty one."""
        found = getattr(self.content, variable, None)
        if found is None:
            return {}
        empty = {key: None for key, is_so in getattr(found, "empty_keys", {}).items() if is_so}
        given = {key: rows for key, rows in (found.get_data() or {}).items() if rows is not None}
        return dict(sorted({**given, **empty}.items()))

    def __str__(self) -> str:
        return f"{self.kind.upper()} package '{self.name}'"


def in_force(blocks: dict[int, Any], period: int) -> Any:
    """The last period block that has begun, or None."""
    begun = [key for key in blocks if key <= period]
    return blocks[max(begun)] if begun else None


def load(folder: Path) -> Any:
    """FloPy's simulation."""
    try:
        import flopy
    except ImportError as error:
        raise PoetError("This command needs FloPy: pip install flopy") from error
    if not (folder / "mfsim.nam").is_file():
        raise PoetError(f"{folder} holds no MODFLOW 6 simulation: there is no mfsim.nam.")
    try:
        return flopy.mf6.MFSimulation.load(sim_ws=folder, verbosity_level=0, verify_data=False)
    except Exception as error:  # FloPy's have no common base
        raise PoetError(f"FloPy cannot read the simulation in {folder}: {error}") from error


def names_of(simulation: Any, kind: str) -> list[str]:
    """Of the models of a kind such as `gwf`."""
    return [n for n in simulation.model_names if simulation.get_model(n).model_type[:3] == kind]


def exchanges(simulation: Any) -> list[tuple[str, str, str]]:
    """Each one's type, such as `gwf6-gwt6`, and its two models."""
    rows = simulation.name_file.exchanges.get_data()
    return [(r[0].lower(), r[2].lower(), r[3].lower()) for r in ([] if rows is None else rows)]


def _unit(given: str | None, known: dict[str, float], option: str, package: str) -> float:
    if str(given).lower() not in known:
        raise PoetError(
            f"The model's {option} is not set. Give it in {package}, as one of: {', '.join(known)}."
        )
    return known[str(given).lower()]


def _path(name: Any) -> Path:
    return Path(str(name).strip("'\"").replace("\\", "/"))


class Model:
    """A flow model or a transport model."""

    def __init__(self, simulation: Any, folder: Path, name: str) -> None:
        self.simulation, self.folder, self.name = simulation, folder, name
        self.content = simulation.get_model(name)
        kind = self.content.model_type[:3]
        for exchange, *pair in exchanges(simulation):
            if exchange == f"{kind}6-{kind}6" and name in pair:
                raise PoetError(
                    f"A {exchange.upper()} exchange joins the models {' and '.join(pair)}. POET "
                    "takes one grid: join them in one DISV or DISU model."
                )
        self.packages: list[Package] = []
        counts: Counter[str] = Counter()
        for row in self.content.name_file.packages.get_data():
            own = row[0].lower().removesuffix("6")
            counts[own] += 1
            if own not in _KNOWN[kind].split():
                raise PoetError(f"POET does not know the {own.upper()} package of model {name}.")
            # FloPy leaves out the folder of the model's name file
            parts = _path(row[1]).parts
            endings = [parts[first:] for first in range(len(parts))]
            loaded = {_path(p.filename).parts: p for p in self.content.packagelist}
            content = next((loaded[ending] for ending in endings if ending in loaded), None)
            if content is None and own != "obs":
                raise PoetError(f"FloPy cannot read {row[1]}, of the model {name}.")
            given = row[2] or f"{own}-{counts[own]}"
            self.packages.append(Package(own, str(given).lower(), content, row[1]))

    def all(self, *kinds: str) -> list[Package]:
        """Its packages of these kinds."""
        return [package for package in self.packages if package.kind in kinds]

    def one(self, *kinds: str) -> Package:
        """Its first package of these kinds, or else one in which nothing is given."""
        return next(iter(self.all(*kinds)), Package(kinds[0], "", None))

    @property
    def grid(self) -> Package:
        """The discretization."""
        return self.one("dis", "disv", "disu")

    @property
    def metres(self) -> float:
        """In the unit of length."""
        return _unit(self.grid.get("length_units"), _METRES, "LENGTH_UNITS", self.grid.kind.upper())

    @property
    def seconds(self) -> float:
        """In the unit of time."""
        return _unit(self.simulation.tdis.time_units.get_data(), _SECONDS, "TIME_UNITS", "TDIS")

    @property
    def period_ends(self) -> list[float]:
        """In the unit of time."""
        return list(np.cumsum(self.simulation.tdis.perioddata.get_data()["perlen"]).tolist())

    def file(self, name: Any) -> Path:
        """MODFLOW opens all files from the folder of mfsim.nam."""
        return self.folder / _path(name)

    def output(self, package: Package, what: str) -> Path | None:
        """The file that a package names with FILEOUT, such as its `budget`."""
        rows = package.get(f"{what}_filerecord")
        return None if rows is None else self.file(rows[0][0])
