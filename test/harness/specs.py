"""The `tests` files of MOOSE's TestHarness."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness.hit import Block, read_hit


@dataclass
class Spec:
    """One test. It also has the parameters of the blocks around it."""

    folder: Path
    name: str
    parameters: dict[str, str] = field(default_factory=dict)

    def text(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, default)

    def words(self, name: str) -> list[str]:
        return self.text(name).split()

    def flag(self, name: str, default: bool = False) -> bool:
        return self.text(name, str(default)).lower() in ("true", "on", "yes", "1")


def _specs(folder: Path, block: Block, names: list[str], outer: dict[str, str]) -> Iterator[Spec]:
    parameters = outer | {name: text for name, text in block.items() if isinstance(text, str)}
    if "type" in block:
        yield Spec(folder, "/".join(names[1:]), parameters)
    for name, inner in block.items():
        if isinstance(inner, dict):
            yield from _specs(folder, inner, [*names, name], parameters)


def read_specs(file: Path) -> dict[str, Spec]:
    """The tests by name. One in a group is called `group/name`."""
    return {spec.name: spec for spec in _specs(file.parent, read_hit(file), [], {})}
