"""Runs each spec of test/tests/**/tests as a unittest, in a scratch copy under build/test-runs.

Specs that `prereq` links form a chain. A chain that simulates runs on 1, 2 and 3 ranks, as far as
min_parallel and max_parallel allow. Any other runs once, on a number that its name picks.
"""

import functools
import shutil
import zlib
from pathlib import Path

from harness import app
from harness.named import NamedTest
from harness.specs import Spec, read_specs
from harness.testers import perform

TESTS = app.ROOT / "test" / "tests"

Specs = dict[str, Spec]


@functools.cache
def scratch(ranks: int) -> Path:
    """A project root with copies of the folders that tests write in, and links to the rest."""
    root = app.ROOT / "build" / "test-runs" / str(ranks)
    shutil.rmtree(root, ignore_errors=True)
    stale = shutil.ignore_patterns("*_out.*", "*_out_*", "__pycache__")

    def left_by_runs(folder: str, names: list[str]) -> set[str]:
        return set() if "gold" in Path(folder).parts else stale(folder, names)

    for copied in (TESTS, app.ROOT / "examples"):
        shutil.copytree(copied, root / copied.relative_to(app.ROOT), ignore=left_by_runs)
    for entry in [*app.ROOT.iterdir(), *TESTS.parent.iterdir()]:
        link = root / entry.relative_to(app.ROOT)
        if not link.exists() and entry.name != ".git":
            link.symlink_to(entry)
    return root


def has_moose() -> bool:
    return "poetapp" in app.applications()


def reason_to_skip(spec: Spec) -> str:
    return app.lacks(spec.text("capabilities")) or spec.text("skip")


def ranks_for(spec: Spec, wanted: int) -> int:
    least, most = int(spec.text("min_parallel", "1")), int(spec.text("max_parallel", "1000"))
    return min(max(wanted, least), most)


def simulates(spec: Spec) -> bool:
    return spec.text("type") not in ("RunException", "RunCommand") and not spec.flag("check_input")


class SpecTest(NamedTest):
    def __init__(self, spec: Spec, ranks: int) -> None:
        super().__init__(f"{spec.folder.relative_to(TESTS)}.{spec.name} on {ranks}", self.once)
        self.spec, self.ranks = spec, ranks
        self.before: list[SpecTest] = []
        self.done = False
        self.fault: Exception | None = None

    def once(self) -> None:
        """Runs once, though later tests of the chain ask again."""
        if not self.done:
            self.done = True
            try:
                self.perform()
            except Exception as fault:
                self.fault = fault
        if self.fault:
            raise self.fault

    def perform(self) -> None:
        if reason := reason_to_skip(self.spec):
            self.skipTest(reason)
        for earlier in self.before:
            earlier.once()
        folder = scratch(self.ranks) / self.spec.folder.relative_to(app.ROOT)
        perform(self.spec, folder, ranks_for(self.spec, self.ranks))


def prereqs(spec: Spec, specs: Specs) -> list[Spec]:
    group = spec.name.rpartition("/")[0]
    names = [f"{group}/{n}" if f"{group}/{n}" in specs else n for n in spec.words("prereq")]
    return [specs[name] for name in names]


def chains(specs: Specs) -> list[Specs]:
    linked = {name: {name} for name in specs}
    for spec in specs.values():
        for earlier in prereqs(spec, specs):
            merged = linked[spec.name] | linked[earlier.name]
            linked.update(dict.fromkeys(merged, merged))
    distinct = dict.fromkeys(frozenset(names) for names in linked.values())
    return [{name: spec for name, spec in specs.items() if name in chain} for chain in distinct]


def rank_counts(chain: Specs) -> list[int]:
    runs = [spec for spec in chain.values() if simulates(spec)]
    if not runs:
        name, spec = next(iter(chain.items()))
        return [ranks_for(spec, app.RANKS[zlib.crc32(name.encode()) % len(app.RANKS)])]
    distinct: dict[tuple[int, ...], int] = {}
    for wanted in app.RANKS:
        counts = tuple(ranks_for(spec, wanted) for spec in runs)
        if counts not in distinct or wanted == counts[0]:
            distinct[counts] = wanted
    return list(distinct.values())


def cases_of(chain: Specs, ranks: int) -> list[SpecTest]:
    cases = {name: SpecTest(spec, ranks) for name, spec in chain.items()}
    for case in cases.values():
        case.before += [cases[earlier.name] for earlier in prereqs(case.spec, chain)]
    return list(cases.values())


def is_heavy(case: SpecTest) -> bool:
    return case.spec.flag("heavy") or any(map(is_heavy, case.before))


def spec_tests(heavy: bool) -> list[SpecTest]:
    return [
        case
        for file in sorted(TESTS.rglob("tests"))
        if file.is_file()
        for chain in chains(read_specs(file))
        for ranks in rank_counts(chain)
        for case in cases_of(chain, ranks)
        if heavy or not is_heavy(case)
    ]
