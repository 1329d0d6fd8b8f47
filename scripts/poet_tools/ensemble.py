"""Running an input over a table of parameters."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poet_tools.ensemble_data import Outcome, gather, write_netcdf
from poet_tools.errors import PoetError
from poet_tools.files import PathLike
from poet_tools.parameters import Row, Values, as_values, read_rows, rows_of
from poet_tools.run_store import TABLE, RunFailedError, RunStore
from poet_tools.sharing import Plan, plan
from poet_tools.simulator import SMOOTH, Simulator, loading

if TYPE_CHECKING:
    import xarray

SHARING = ("distant", "all", "none")

_Key = tuple[tuple[str, str], ...]


def _key(values: Values) -> _Key:
    return tuple(sorted(values.items()))


@dataclass
class _Batch:
    """Runs side by side, under a progress bar."""

    store: RunStore
    simulator: Simulator
    jobs: int
    quiet: bool

    def tell(self, text: str) -> None:
        if not self.quiet:
            print(f"poet-tools: {text}", file=sys.stderr)

    def run(self, title: str, runs: Sequence[Values], *, save: bool = False) -> list[Outcome]:
        from tqdm import tqdm

        def attempt(values: Values) -> Outcome:
            try:
                return Outcome(self.store.run(values, save=save))
            except RunFailedError as error:
                return Outcome(error.folder, str(error))

        found = (self.store.find(values, save=save) for values in runs)
        done = {place: Outcome(folder) for place, folder in enumerate(found) if folder}
        hidden = self.quiet or not runs
        with (
            tqdm(desc=title, total=len(runs), initial=len(done), unit="run", disable=hidden) as bar,
            ThreadPoolExecutor(self.jobs) as pool,
        ):
            try:
                places = {pool.submit(attempt, v): i for i, v in enumerate(runs) if i not in done}
                failures = 0
                for future in as_completed(places):
                    outcome = done[places[future]] = future.result()
                    if outcome.error:
                        failures += 1
                        bar.set_postfix(failed=failures, refresh=False)
                    bar.update()
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.simulator.stop()
                raise
        return [done[place] for place in range(len(runs))]


def _assignments(batch: _Batch, members: Sequence[Values], plans: Sequence[Plan]) -> list[Values]:
    """Makes the references' tables, and gives each member's whole command line."""
    references = sorted({_key(one.reference) for one in plans if one.reference is not None})
    tables: dict[_Key, Values] = {}
    outcomes = batch.run("tables", [dict(key) for key in references], save=True)
    for key, outcome in zip(references, outcomes, strict=True):
        tables[key] = {} if outcome.error else loading(outcome.folder / TABLE)
        if outcome.error:
            batch.tell(f"Some members start with no table, for its run failed: {outcome.error}")
    return [
        {
            **(SMOOTH if one.smooth else {}),
            **(tables[_key(one.reference)] if one.reference is not None else {}),
            **values,
        }
        for values, one in zip(members, plans, strict=True)
    ]


def _cores() -> int:
    affinity: Callable[[int], set[int]] | None = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def run_ensemble(
    inputs: PathLike | Sequence[PathLike],
    table: PathLike | Mapping[str, Iterable[Any]],
    output: PathLike,
    *,
    values: Mapping[str, object] | None = None,
    fields: Sequence[str] | None = None,
    share: str = "distant",
    jobs: int | None = None,
    program: PathLike | None = None,
    launcher: str = "",
    timeout: float | None = None,
    quiet: bool = False,
) -> "xarray.Dataset":
    """Run an input for each row of a table, and write and return one dataset of all results.

    The table is a CSV file or a dictionary of columns; `values` hold for all rows. The runs are
    kept in a folder beside `output`, a NetCDF file, so another call does only what is missing.
    A member that fails has NaN, and says why in `error`.
    """
    output = Path(output)
    if output.suffix != ".nc":
        raise PoetError(f"The name {output} must end in .nc.")
    if share not in SHARING:
        raise PoetError(f"share is '{share}', and none of: {', '.join(SHARING)}.")
    rows: list[Row] = (
        read_rows(Path(table)) if isinstance(table, str | os.PathLike) else rows_of(table)
    )
    common = as_values(values or {})
    for name in common.keys() & rows[0].values.keys():
        raise PoetError(f"{name} is set for all members, but is a column of the table too.")
    if "Outputs/file_base" in common or "Outputs/file_base" in rows[0].values:
        raise PoetError("An ensemble chooses Outputs/file_base itself. Name its output instead.")
    keys = [_key({**common, **row.values}) for row in rows]
    distinct = list(dict.fromkeys(keys))
    members = [dict(key) for key in distinct]

    simulator = Simulator(inputs, program, launcher, timeout)
    store = RunStore(output.with_suffix(".runs"), simulator)
    batch = _Batch(store, simulator, jobs or (1 if launcher else _cores()), quiet)
    with store.opened():
        runs = _assignments(batch, members, plan(store, members, share, batch.tell))
        outcomes = {}
        for key, run, outcome in zip(distinct, runs, batch.run("members", runs), strict=True):
            changed = not outcome.error and not store.find(run)
            outcomes[key] = (
                Outcome(outcome.folder, "An input was changed after this member had run.")
                if changed
                else outcome
            )
        data = gather(rows, [outcomes[key] for key in keys], fields)
        write_netcdf(data, output)
    return data
