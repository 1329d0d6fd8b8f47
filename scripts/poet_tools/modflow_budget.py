"""The saved steps of a MODFLOW 6 run, and the records of its budget files."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.modflow_model import Model, Package


@dataclass(frozen=True)
class Step:
    """A saved step, which stands for all the time since the one before."""

    key: tuple[int, int]
    """MODFLOW's period and step, from 1."""
    period: int
    """From 0, of the transport model."""
    start: float
    end: float
    """In s."""
    skips: bool = False
    """Whether steps before it were not saved."""


@dataclass(frozen=True)
class Record:
    """One term of a budget, in the model's units."""

    text: str
    giver: str
    package: str
    """For a mover, the two packages; else the second is the one whose term it is."""
    data: Any


class BudgetFile:
    """Open for as long as `files` is."""

    def __init__(self, path: Path, files: ExitStack) -> None:
        from flopy.utils import CellBudgetFile

        if not path.is_file() or path.stat().st_size == 0:
            raise PoetError(
                f"{path} is missing or empty. Run mf6, with SAVE_FLOWS in the model's name file "
                "and SAVE BUDGET in OC."
            )
        self.path = path
        try:
            self._file = files.enter_context(CellBudgetFile(path, precision="double"))
        except Exception as error:  # FloPy's have no common base
            raise self._damaged(error) from error
        self.headers = self._file.recordarray
        self.places: dict[tuple[int, int], list[int]] = {}
        """The records of each period and step."""
        for place, key in enumerate(self.headers[["kper", "kstp"]].tolist()):
            self.places.setdefault(key, []).append(place)

    def _damaged(self, cause: object) -> PoetError:
        return PoetError(f"{self.path} is cut short or damaged: mf6 did not finish. ({cause})")

    def records(self, key: tuple[int, int]) -> list[Record]:
        """Of a period and step."""
        if key not in self.places:
            raise self._damaged(f"It lacks step {key[1]} of period {key[0]}.")
        found = []
        for place in self.places[key]:
            words = (self.headers[place][name] for name in ("text", "paknam", "paknam2"))
            text, giver, package = (word.decode().strip() for word in words)
            try:
                data = np.asarray(self._file.get_record(place))
            except Exception as error:  # FloPy's have no common base
                raise self._damaged(error) from error
            found.append(Record(text, giver.lower(), package.lower(), data))
        return found


def budget_of(model: Model, package: Package, why: str, files: ExitStack) -> BudgetFile:
    """The file that a package names with BUDGET FILEOUT."""
    path = model.output(package, "budget")
    if path is None:
        where = f"the options of {package}" if package.name else "an OC package"
        raise PoetError(f"{why} Add BUDGET FILEOUT to {where}, and run mf6 again.")
    return BudgetFile(path, files)


def _require_normal_end(model: Model) -> None:
    listing = model.folder / "mfsim.lst"
    text = listing.read_text(errors="replace") if listing.is_file() else "Normal termination"
    if "Simulation convergence failure" in text:
        raise PoetError(
            f"MODFLOW did not converge in every step; see {listing}. Raise OUTER_MAXIMUM in IMS or "
            "shorten the steps, and run it without CONTINUE."
        )
    if "Normal termination" not in text:
        raise PoetError(f"MODFLOW did not finish; see {listing}. Run mf6 to its end.")


def saved_steps(model: Model, budget: BudgetFile) -> list[Step]:
    """Also those of no length. Refuses a run that lacks the end of a period."""
    ends, seconds = model.period_ends, model.seconds
    steps: list[Step] = []
    reached, start = {}, 0.0
    for key, places in budget.places.items():
        header = budget.headers[places[0]]
        end = reached[key[0] - 1] = max(float(header["totim"]), start)
        skips = end - start > float(header["delt"]) * (1 + 1e-6) + 1e-12 * end
        steps.append(Step(key, key[0] - 1, start * seconds, end * seconds, skips))
        start = end
    for period, (begin, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if (
            end > begin
            and abs(reached.get(period, begin) - end) > 1e-6 * (end - begin) + 1e-12 * end
        ):
            raise PoetError(
                f"{budget.path} has period {period + 1} until time {reached.get(period, begin):g}, "
                f"but TDIS ends it at {end:g}. Either mf6 did not finish, or OC needs SAVE BUDGET "
                "ALL."
            )
    if start > ends[-1] * (1 + 1e-9):
        raise PoetError(f"{budget.path} goes beyond the periods of TDIS. Run mf6 again.")
    _require_normal_end(model)
    if start == 0:
        raise PoetError("The periods have no length. Give one a PERLEN above 0 in TDIS.")
    return steps


def retimed(steps: list[Step], flow: Model, transport: Model) -> list[Step]:
    """On the periods of a transport model that is a simulation of its own, as its FMI does."""
    ours, theirs = (np.array(m.period_ends) * flow.seconds for m in (flow, transport))
    if len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-9):
        return steps
    if len(steps) != 1 and [step.period for step in steps] != list(range(len(theirs))):
        raise PoetError(
            "The transport model's TDIS has other periods than the flow model's. That needs a flow "
            "of one step, or of one step in each period."
        )
    return [
        Step(steps[min(period, len(steps) - 1)].key, period, start, end)
        for period, (start, end) in enumerate(zip([0.0, *theirs], theirs, strict=False))
    ]
