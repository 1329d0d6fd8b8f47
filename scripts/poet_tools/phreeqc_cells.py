"""Which of PHREEQC's numbered solutions and reactants are alike, found without running PHREEQC."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from poet_tools.phreeqc_file import (
    KEYWORDS,
    REACTANTS,
    STEPPERS,
    Block,
    listed_numbers,
    number_range,
)

_KINDS = REACTANTS + STEPPERS
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_STANDARD = {"temperature": 25.0, "pressure": 1.0}
_SPELLINGS = {"temperature": r"-t(?:e\w*)?|temp(?:erature)?", "pressure": r"-pr\w*|press(?:ure)?"}


@dataclass(frozen=True, eq=False)
class Origin:
    """One definition. Numbers with the same origin hold the same thing."""

    block: Block
    moved: bool = False
    """It stems from a column's run, so it cannot be had without that run."""
    conditions: Mapping[str, float] = field(default_factory=_STANDARD.copy)
    """Of a solution, or what REACTION_TEMPERATURE or REACTION_PRESSURE sets in a column."""


def _conditions(lines: Iterable[str], before: Mapping[str, float]) -> dict[str, float]:
    """What the options of a solution change."""
    found = dict(before)
    for line in lines:
        for kind, spellings in _SPELLINGS.items():
            if match := re.match(rf"(?i)\s*(?:{spellings})\s+({_NUMBER})", line):
                found[kind] = float(match[1])
    return found


def _steps(block: Block) -> list[float]:
    """The temperatures or pressures that a block lists, before any `in 5 steps`."""
    text = re.split(r"(?i)\sin\s", " ".join(line.text for line in block.body))[0]
    return [float(number) for number in re.findall(_NUMBER, text)]


def is_late(block: Block) -> bool:
    """Whether PHREEQC carries the block out after the column of the same simulation."""
    return block.keyword in ("copy", "delete", "run_cells") or block.keyword.endswith("_mix")


def _numbers(words: Iterable[str]) -> list[int]:
    return [number for word in words for number in listed_numbers(word)]


def _kinds(word: str) -> Sequence[str]:
    word = word.lower().lstrip("-")
    if word in ("cell", "cells", "all"):
        return _KINDS
    if word in KEYWORDS:
        return [KEYWORDS[word]]
    return [kind for kind in _KINDS if kind.startswith(word)][:1]


class Cells:
    """Follows a file's simulations, in PHREEQC's order of work."""

    def __init__(self) -> None:
        self.origins: dict[tuple[str, int], Origin] = {}

    def of(self, number: int) -> dict[str, Origin]:
        """All that bears a number."""
        return {k: self.origins[k, number] for k in _KINDS if (k, number) in self.origins}

    def _set(self, kind: str, numbers: Iterable[int], origin: Origin) -> None:
        self.origins.update({(kind, number): origin for number in numbers})

    def _moved(self, sources: Iterable[tuple[str, int]]) -> bool:
        return any(self.origins[key].moved for key in sources if key in self.origins)

    def _mixed(self, kind: str, block: Block) -> bool:
        return self._moved((kind, n) for line in block.body for n in _numbers(line.words[:1]))

    def _mixture(self, block: Block) -> dict[str, float]:
        """The conditions of the solutions that a block mixes, by their fractions."""
        parts = [
            (self.origins["solution", int(match[1])].conditions, max(float(match[2]), 0))
            for line in block.body
            if (match := re.match(rf"\s*(\d+)\s+({_NUMBER})", line.text))
            and ("solution", int(match[1])) in self.origins
        ]
        if (total := sum(part for _, part in parts)) == 0:
            return _STANDARD
        return {kind: sum(c[kind] * part for c, part in parts) / total for kind in _STANDARD}

    def _defined(self, kind: str, block: Block, before: Origin | None) -> Origin:
        moved = before.moved if before else kind == "mix" and self._mixed("solution", block)
        conditions = before.conditions if before else _STANDARD
        if kind == "solution":
            conditions = _conditions((line.text for line in block.body), conditions)
        elif kind.startswith("reaction_") and (steps := _steps(block)):
            conditions = {**conditions, kind.removeprefix("reaction_"): steps[0]}
        return Origin(block, moved, conditions)

    def _batch(self, used: Mapping[str, Origin]) -> dict[str, float]:
        """The conditions at the end of a batch reaction."""
        found = dict(used["solution"].conditions if "solution" in used else _STANDARD)
        if "mix" in used:
            found = self._mixture(used["mix"].block)
        for kind in _STANDARD:
            if "reaction_" + kind in used and (steps := _steps(used["reaction_" + kind].block)):
                found = {**found, kind: steps[-1]}
        return found

    def define(self, blocks: Sequence[Block]) -> None:
        """The definitions and the batch reaction of one simulation."""
        used: dict[str, int | None] = {}
        for block in blocks:
            kind = block.keyword.removesuffix("_raw").removesuffix("_modify")
            if block.keyword.endswith("_modify"):
                for n in block.numbers:
                    self._set(kind, [n], self._defined(kind, block, self.origins.get((kind, n))))
            elif kind in _KINDS:
                self._set(kind, block.numbers, self._defined(kind, block, None))
                used.setdefault(kind, block.numbers[0])
            elif kind == "solution_spread":
                self._spread(block)
            elif kind == "use" and block.head.words[1:]:
                for named in _kinds(block.head.words[1]):
                    used[named] = next(iter(_numbers(block.head.words[2:3] or ["1"])), None)

        sources = [(kind, number) for kind, number in used.items() if number is not None]
        moved = self._moved(sources)
        conditions = self._batch({k[0]: self.origins[k] for k in sources if k in self.origins})
        # A batch reaction advances its KINETICS in place
        if (kinetics := used.get("kinetics")) is not None and (
            used.get("solution") is not None or used.get("mix") is not None
        ):
            self._set("kinetics", [kinetics], Origin(blocks[0], moved))
        for block in blocks:
            if block.keyword == "save" and block.head.words[1:]:
                for kind in _kinds(block.head.words[1]):
                    numbers = _numbers(block.head.words[2:3] or ["1"])
                    self._set(kind, numbers, Origin(block, moved, conditions))

    def _spread(self, block: Block) -> None:
        headings: list[str] = []
        common = _STANDARD
        for line in block.body:
            cells = [cell.strip().lower() for cell in line.text.split("\t")]
            if "number" in cells:
                headings = cells
            elif not headings or line.text.strip().startswith("-"):
                common = _conditions([line.text], common)
            else:
                row = dict(zip(headings, cells, strict=False))
                conditions = _conditions(map(" ".join, row.items()), common)
                numbers = _numbers([row.get("number", "")])
                self._set("solution", numbers, Origin(block, False, conditions))

    def react(self, block: Block, number: int, kinds: Iterable[str]) -> None:
        """A solution reacts with what bears its number, and these kinds of result are kept."""
        held = self.of(number)
        conditions = dict(held["solution"].conditions if "solution" in held else _STANDARD)
        for kind in _STANDARD:
            if "reaction_" + kind in held:
                conditions[kind] = held["reaction_" + kind].conditions[kind]
        moved = any(origin.moved for origin in held.values())
        for kind in kinds:
            self._set(kind, [number], Origin(block, moved, conditions))

    def run_column(self, block: Block, numbers: Iterable[int]) -> None:
        """After ADVECTION or TRANSPORT, no two cells are known to be alike."""
        for number in numbers:
            for kind in self.of(number).keys() & REACTANTS:
                self._set(kind, [number], Origin(block, moved=True))

    def finish(self, blocks: Sequence[Block]) -> None:
        """The late blocks of one simulation."""
        for block in blocks:
            if block.keyword == "run_cells":
                self._run_cells(block)
        for block in blocks:
            if block.keyword.endswith("_mix"):
                kind = block.keyword.removesuffix("_mix")
                origin = Origin(block, self._mixed(kind, block), self._mixture(block))
                self._set(kind, block.numbers, origin)
        for block in blocks:
            if block.keyword == "copy" and block.head.words[3:]:
                _, name, source, targets = block.head.words[:4]
                for key in [(kind, n) for kind in _kinds(name) for n in _numbers([source])]:
                    if key in self.origins:
                        self._set(key[0], _numbers([targets]), self.origins[key])
        for block in blocks:
            if block.keyword == "delete":
                self._delete(block)

    def _run_cells(self, block: Block) -> None:
        listing = True
        for line in block.body:
            if line.words and not number_range(line.words[0]):
                listing = line.words[0].lower().lstrip("-").startswith("c")
            for number in _numbers(line.words if listing else []):
                self.react(block, number, {"solution", *self.of(number)} & set(REACTANTS))

    def _delete(self, block: Block) -> None:
        kinds: Sequence[str] = ()
        for line in block.body:
            if not line.words:
                continue
            if not number_range(line.words[0]):
                kinds = _kinds(line.words[0])
            numbers = set(_numbers(line.words))
            self.origins = {
                (kind, number): origin
                for (kind, number), origin in self.origins.items()
                if kind not in kinds or (numbers and number not in numbers)
            }
