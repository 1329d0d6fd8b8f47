"""Which members of an ensemble take entries from which run's table, and which use no table.

All of it follows from the input and the set of rows, never from their order or from what has run.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import h5py
import numpy as np

from poet_tools.errors import PoetError
from poet_tools.parameters import Values, number_in
from poet_tools.run_store import TABLE, RunStore
from poet_tools.simulator import BASE

NEAR = 0.025
"""Members whose values all differ by less, in part, may be meant for a derivative. PEST++'s usual
central difference spans 0.02."""

_NO_STEP = {"Executioner/num_steps": "0"}
_MOST_TRIES = 4


@dataclass(frozen=True)
class Chemistry:
    """As poet-opt describes it in a cache file."""

    definitions: str
    zones: tuple[str, ...]
    has_entries: bool
    """Whether answers are corrected to first order. Otherwise they are smooth as they are."""

    def zones_like(self, other: "Chemistry") -> set[str]:
        """Those that can share entries."""
        same = self.definitions == other.definitions
        return set(self.zones) & set(other.zones) if same else set()


@dataclass(frozen=True)
class Plan:
    """For one member."""

    smooth: bool = False
    reference: Values | None = None
    """The run whose table it starts from."""


def _chemistry(store: RunStore, values: Values, *, anew: bool = False) -> Chemistry | None:
    """From a run of no step. None if the input's mode keeps no table."""
    folder = (store.run if anew else store.get)({**values, **_NO_STEP}, save=True)
    if anew:  # a new file may have taken the place of another, as a database of one's own does
        store.context += json.loads((folder / f"{BASE}_report.json").read_bytes())["inputs"]
    if not (folder / TABLE).is_file():
        return None
    with h5py.File(folder / TABLE, "r", locking=False) as file:
        text = {name: file.attrs[name].decode() for name in ("fingerprint", "columns", "zones")}
        zones = tuple(line.split()[0] for line in text["zones"].splitlines())
        return Chemistry(text["fingerprint"] + text["columns"], zones, "entry_kind" in file.attrs)


def _ordered(texts: Iterable[str]) -> list[str]:
    return sorted(set(texts), key=lambda text: (number_in(text) or 0, text))


def near_another(members: Sequence[Values]) -> list[bool]:
    """For each of these distinct members, whether another differs by less than NEAR."""
    alike: dict[tuple[object, ...], dict[int, list[float]]] = {}
    for place, values in enumerate(members):
        words = [(name, word) for name in sorted(values) for word in values[name].split()]
        numbers = [number_in(word) for _, word in words]
        kind = tuple(w if n is None else w[0] for w, n in zip(words, numbers, strict=True))
        alike.setdefault(kind, {})[place] = [n for n in numbers if n is not None]
    near = [False] * len(members)
    for group in alike.values():
        table = np.array(list(group.values()))
        sizes = np.abs(table)
        # Beside a zero there is no scale but the column's other values
        of_zero = np.array([c.max() if len(set(c)) > 2 else 1.0 for c in sizes.T])
        for place, row in zip(group, table, strict=True):
            scale = np.where((table == 0) | (row == 0), of_zero, np.maximum(sizes, np.abs(row)))
            near[place] = (np.abs(table - row) <= NEAR * scale).all(axis=1).sum() > 1
    return near


def _base(store: RunStore, columns: dict[str, list[str]]) -> tuple[Values, Chemistry | None]:
    """The input as it is written; or with the table's medians, if it cannot do without values."""
    constant = {name: column[0] for name, column in columns.items() if len(column) == 1}
    try:
        return constant, _chemistry(store, constant, anew=True)
    except PoetError:
        medians = {name: column[len(column) // 2] for name, column in columns.items()}
        return medians, _chemistry(store, medians, anew=True)


def _spared_zones(store: RunStore, base: Values, own: Chemistry, tries: list[Values]) -> set[str]:
    """Those whose chemistry a column leaves as it is, judged by two values that can be run."""
    found: list[set[str]] = []
    for tried in tries:
        try:
            other = _chemistry(store, {**base, **tried})
        except PoetError:
            continue
        found.append(own.zones_like(other) if other else set())
        if len(found) == 2 or found[0] != set(own.zones):
            break
    return set.intersection(*found) if found else set()


def plan(
    store: RunStore, members: Sequence[Values], share: str, tell: Callable[[str], None]
) -> list[Plan]:
    """For each of these distinct members. `share` is `distant`, `all` or `none`.

    This is only about speed and smoothness: poet-opt itself passes over entries of another
    chemistry, whatever file it is given.
    """
    columns = {name: _ordered(values[name] for values in members) for name in sorted(members[0])}
    try:
        base, chemistry = _base(store, columns)
    except PoetError:
        tell("The input does not start with the table's medians, so the members use no table.")
        return [Plan(smooth=True)] * len(members)
    if chemistry is None:
        return [Plan()] * len(members)
    smooth = [share == "none"] * len(members)
    if share == "distant" and chemistry.has_entries:
        smooth = near_another(members)
        if any(smooth):
            tell(
                f"{sum(smooth)} members are within {100 * NEAR:g} % of another. They use no table, "
                "so that their differences are smooth (see --share)."
            )
    if smooth.count(False) < 2:
        return [Plan(one and chemistry.has_entries) for one in smooth]

    spared = {}
    for name, column in columns.items():
        ends = [column[(i + 1) // 2 * (-1) ** i] for i in range(min(len(column), _MOST_TRIES))]
        if len(column) > 1:
            spared[name] = _spared_zones(store, base, chemistry, [{name: end} for end in ends])
    chemical = [name for name, zones in spared.items() if zones != set(chemistry.zones)]
    common = base if set(chemistry.zones).intersection(*spared.values()) else None
    groups = [tuple((name, values[name]) for name in chemical) for values in members]
    sizes = Counter(group for group, one in zip(groups, smooth, strict=True) if not one)
    return [
        Plan(one, None if one else {**base, **dict(group)} if sizes[group] > 1 else common)
        for group, one in zip(groups, smooth, strict=True)
    ]
