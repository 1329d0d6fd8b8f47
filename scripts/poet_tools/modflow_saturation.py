"""The wet part of each cell, step after step."""

from contextlib import ExitStack

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers
from poet_tools.modflow_budget import Record, Step
from poet_tools.modflow_grid import Grid
from poet_tools.modflow_model import Model

DRY = 1e-8
"""The saturation of a dry cell: too little to react, but it gives the cell a composition."""


class Saturation:
    """From DATA-SAT, else from the heads, else from the water that the specific yield stored."""

    def __init__(self, model: Model, grid: Grid, files: ExitStack) -> None:
        self._model, self._grid = model, grid
        npf, storage = model.one("npf"), model.one("sto")
        kinds = grid.active(0 if (given := npf.get("icelltype")) is None else given)
        self._moves = kinds > 0 if npf.get("thickstrt") else kinds != 0
        first = self._of_heads(grid.active(model.one("ic").get("strt")))
        self.first: Floats = np.where(kinds != 0, first, 1)
        """Of the starting heads."""
        given = (storage.get("sy"), storage.get("iconvert"))
        sy, converts = (grid.active(0 if values is None else values) for values in given)
        self._yield = sy * (converts != 0) * grid.volume

        self._places: dict[tuple[int, int], list[int]] = {}
        path = model.output(model.one("oc"), "head")
        if self._moves.any() and path and path.is_file() and path.stat().st_size > 0:
            from flopy.utils import HeadFile

            try:
                self._heads = files.enter_context(HeadFile(path, precision="double"))
            except Exception as error:  # FloPy's have no common base
                raise PoetError(f"{path} is cut short or damaged. Run mf6 again.") from error
            for place, key in enumerate(self._heads.recordarray[["kper", "kstp"]].tolist()):
                self._places.setdefault(key, []).append(place)

    def _of_heads(self, heads: Floats) -> Floats:
        grid = self._grid
        return np.clip((heads * grid.metres - grid.bottom) / grid.thickness, DRY, 1)

    def _saved(self, key: tuple[int, int]) -> Floats:
        heads = self._heads.get_data(kstpkper=(key[1] - 1, key[0] - 1))
        return self._of_heads(self._grid.active(heads))

    def at_end(
        self, step: Step, records: list[Record], before: Floats, stored: Floats, held: Integers
    ) -> Floats:
        """`stored` is the m3/s into the specific yield, and `held` are cells of constant head."""
        if not self._moves.any():
            return self.first
        if listed := [record.data for record in records if record.text == "DATA-SAT"]:
            found = self.first.copy()
            found[self._grid.cell_of[listed[0]["node"] - 1]] = listed[0][listed[0].dtype.names[-1]]
            if step.key in self._places:  # DATA-SAT keeps the last value of a cell that fell dry
                found = np.where(self._saved(step.key) == DRY, DRY, found)
        elif step.key in self._places:
            found = self._saved(step.key)
        else:
            found = self._between_heads(step, records, before, stored, held)
        return np.where(self._moves, np.clip(found, DRY, 1), self.first)

    def _between_heads(
        self, step: Step, records: list[Record], before: Floats, stored: Floats, held: Integers
    ) -> Floats:
        follows = self._yield > 0
        follows[held] = False
        same = [key for key in self._places if key[0] == step.key[0]]
        varies = any(p.package_type == "tvs" for p in self._model.content.packagelist)
        if varies or not same:
            raise PoetError(
                f"The water table needs the heads of period {step.key[0]}, step {step.key[1]}. "
                "Give OC the options HEAD FILEOUT and SAVE HEAD ALL, or NPF SAVE_SATURATION."
            )
        nearest = self._saved(min(same, key=lambda key: abs(key[1] - step.key[1])))
        if not any(record.data.any() for record in records if record.text.startswith("STO")):
            return nearest
        change = stored * (step.end - step.start) / np.where(follows, self._yield, 1)
        return np.where(follows, before + change, nearest)
