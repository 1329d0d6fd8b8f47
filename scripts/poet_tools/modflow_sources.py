"""Sorts what enters and leaves the cells into POET's sources: one for each name and water."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from poet_tools.files import Floats, Integers

MOST_WATERS = 12
"""More waters under one name become mixtures of the weakest and the strongest."""

Water = tuple[float, ...]


@dataclass(frozen=True)
class Name:
    """What the rows of one source have in common, but for their water."""

    package: str
    part: str = ""
    """Such as a boundary's name, or `rainfall`."""
    type: str = "water"
    """As in [Sources]."""
    is_numbered: bool = False
    """Its water is the number of a SOLUTION, not concentrations."""


@dataclass(frozen=True)
class Rows:
    """In one step."""

    name: Name
    cells: Integers
    rate: Floats
    """m3/s, into the cell."""
    waters: Floats | None = None
    """A row of concentrations for each cell."""
    temperatures: Floats | None = None

    @property
    def contents(self) -> Floats | None:
        """What tells the rows' sources apart: their concentrations, and last their temperature."""
        given = [part for part in (self.waters, self.temperatures) if part is not None]
        return np.column_stack(given) if given else None

    def where(self, chosen: NDArray[np.bool_], **changes: str) -> "Rows":
        """Some of them, perhaps under another `part` or `type`."""
        waters = None if self.waters is None else self.waters[chosen]
        name = replace(self.name, **changes)  # type: ignore[arg-type]
        temperatures = None if self.temperatures is None else self.temperatures[chosen]
        return Rows(name, self.cells[chosen], self.rate[chosen], waters, temperatures)

    def by_labels(self, labels: NDArray[np.str_] | None) -> Iterator["Rows"]:
        """Parted by their boundary names."""
        if labels is None:
            yield self
            return
        for label in np.unique(labels).tolist():
            yield self.where(labels == label, part="_".join(filter(None, [label, self.name.part])))


@dataclass(frozen=True)
class Source:
    """A block of [Sources]."""

    title: str
    name: Name
    water: Water | None
    """None if nothing enters, or if MODFLOW does not say what."""
    enters: bool
    temperature: float | None = None


@dataclass
class _Seen:
    enters: bool = False
    waters: set[Water] = field(default_factory=set)
    """All of them; or, once they are too many, their least and greatest values."""
    is_mixed: bool = False
    has_temperature: bool = False


def _ends(seen: _Seen) -> list[Water]:
    """The waters of a name's sources, the strongest first."""
    if not seen.is_mixed:
        return sorted(seen.waters, reverse=True)
    low, high = np.array(sorted(seen.waters))
    spans = np.diag(high - low)[high > low]
    return [tuple(row.tolist()) for row in (*(low + len(spans) * spans), low)]


class Sources:
    """Sees all rows of a run, and then shares them out."""

    def __init__(self) -> None:
        self._seen: dict[Name, _Seen] = {}
        self.all: list[Source] = []
        self._of_name: dict[Name, list[Source]] = {}

    def see(self, rows: Rows) -> None:
        """Notes their name and their waters."""
        seen = self._seen.setdefault(rows.name, _Seen())
        entering = rows.rate > 0
        seen.enters |= bool(entering.any())
        if (contents := rows.contents) is None or not entering.any():
            return
        seen.has_temperature = rows.temperatures is not None
        waters = np.unique(np.vstack([contents[entering], *seen.waters]), axis=0)
        seen.is_mixed |= len(waters) > MOST_WATERS and not rows.name.is_numbered
        if seen.is_mixed:
            waters = np.array([waters.min(axis=0), waters.max(axis=0)])
        seen.waters = set(map(tuple, waters.tolist()))

    def close(self) -> None:
        """Gives the sources their titles. The strongest water keeps the plain one."""
        taken = {"other", "water_table"}
        for rank in range(max((len(_ends(seen)) for seen in self._seen.values()), default=0) + 1):
            for name, seen in self._seen.items():
                waters: list[Water | None] = [*_ends(seen)] or [None]
                if rank >= len(waters):
                    continue
                stem = plain("_".join(filter(None, [name.package, name.part])))
                title, number = stem + f"_{rank + 1}" * (rank > 0), rank + 1
                while title in taken:
                    number += 1
                    title = f"{stem}_{number}"
                taken.add(title)
                source = Source(title, name, water := waters[rank], seen.enters)
                if water and seen.has_temperature:
                    source = replace(source, water=water[:-1] or None, temperature=water[-1])
                self._of_name.setdefault(name, []).append(source)
        self.all = [source for sources in self._of_name.values() for source in sources]

    def title(self, name: Name) -> str:
        """Of the source that takes a name's outflow."""
        return self._of_name[name][0].title

    def share(self, rows: Rows) -> Iterator[tuple[str, Integers, Floats]]:
        """Each source's title, cells and rates."""
        sources, entering = self._of_name[rows.name], rows.rate > 0
        shares = np.zeros((len(sources), len(rows.rate)))
        shares[0] = 1
        if (contents := rows.contents) is not None and len(sources) > 1:
            ends, waters = np.array(_ends(self._seen[rows.name])), contents[entering]
            if self._seen[rows.name].is_mixed:
                spans = ends[:-1] - ends[-1]
                parts = spans @ (waters - ends[-1]).T / (spans**2).sum(axis=1)[:, None]
                shares[:, entering] = [*parts, np.maximum(1 - parts.sum(axis=0), 0)]
            else:
                shares[:, entering] = (ends[:, None] == waters).all(axis=2)
        for source, rate in zip(sources, shares * rows.rate, strict=True):
            if rate.any():
                yield source.title, rows.cells[rate != 0], rate[rate != 0]


def plain(name: str) -> str:
    """As the name of a block or an array."""
    return re.sub(r"[^a-z0-9_-]+", "_", name.lower())
