"""What must be known of a whole MODFLOW 6 run before its files are written, and those files."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers, replacing
from poet_tools.flow_file import FlowSnapshot, store
from poet_tools.modflow_flow import FlowRun, Flows
from poet_tools.modflow_routing import LEAST_VOLUME
from poet_tools.modflow_saturation import DRY
from poet_tools.modflow_sources import Name, Sources, plain

GRID_VERSION = 1
FIRST_ROUTING_BLOCK = 10001
NOTED_IMBALANCE, REFUSED_IMBALANCE = 0.01, 0.5
"""The sum of all cells' imbalances over the run, as a part of the water that enters: MODFLOW's,
and what is left after the flows have been corrected."""


class Survey:
    """Goes once through all steps."""

    def __init__(self, run: FlowRun, porosity: Floats) -> None:
        self._run, self._porosity = run, porosity
        self._aquifer = len(run.grid.nodes)
        self.cells = self._aquifer + run.routing.cells
        self.sources = Sources()
        self.wells: dict[Name, dict[int, bool]] = {}
        """The cells of each well or group of wells, and whether they ever pump."""
        self.turnover = np.inf
        """s: how long the bulk of the flow takes through a cell, when it is fastest."""
        self.is_confined = True
        """Whether all cells are always full."""
        self._links: Integers = np.empty(0, np.int64)
        self._capacity = np.full(run.routing.cells, LEAST_VOLUME)
        kinds = {package.name: package.kind for package in run.model.packages}
        entered = imbalance = left = 0.0
        for flows in run.flows():
            length = flows.step.end - flows.step.start
            imbalance += flows.imbalance * length
            for rows in flows.rows:
                self.sources.see(rows)
                if rows.name.package == "imbalance":
                    left += np.abs(rows.rate).sum() * length
                elif rows.name.type not in ("loading", "fixed"):
                    entered += np.abs(rows.rate).sum() * length / 2
                if kinds.get(rows.name.package) in ("wel", "maw") and rows.name.type == "water":
                    cells = self.wells.setdefault(rows.name, {})
                    for cell, rate in zip(rows.cells.tolist(), rows.rate.tolist(), strict=True):
                        cells[cell] = cells.get(cell, False) or rate < 0
            self._measure(flows)
            entered += float(np.abs(flows.last - flows.first) @ (porosity * run.grid.volume)) / 2
        self.sources.close()
        self._judge(imbalance, left, entered)

    def _measure(self, flows: Flows) -> None:
        self._links = np.union1d(self._links, self._keys(flows)[0])
        self._capacity = np.max([self._capacity, *self._volumes(flows)], axis=0)
        self.is_confined &= bool((flows.last == 1).all())
        through = np.where(flows.last > 0.1, flows.through[: self._aquifer], 0)
        if through.any():
            rates = through / (self._porosity * self._run.grid.volume * flows.last)
            order = np.argsort(rates)
            middle = np.searchsorted(np.cumsum(through[order]), through.sum() / 2)
            self.turnover = min(self.turnover, 1 / rates[order[middle]])

    def _judge(self, imbalance: float, left: float, entered: float) -> None:
        if imbalance < 1e-6 * (self._porosity @ self._run.grid.volume):
            return  # as in a model at rest
        text = (
            f"The cells' water balances are off by {100 * imbalance / max(entered, imbalance):.3g} "
            "% of the flow in sum. Lower OUTER_DVCLOSE, INNER_DVCLOSE and INNER_RCLOSE in IMS."
        )
        if left > REFUSED_IMBALANCE * entered:
            raise PoetError(text)
        if imbalance > NOTED_IMBALANCE * entered:
            self._run.notes.append(f"{text} Changed flows and the source 'imbalance' close them.")

    def _keys(self, flows: Flows) -> tuple[Integers, Floats]:
        """A number for each link's pair of cells, and its rate."""
        none = np.empty(0, np.int64)
        giver, taker, rate = map(np.concatenate, zip((none,) * 3, *flows.routed.links, strict=True))
        return giver * self.cells + taker, rate

    @staticmethod
    def _volumes(flows: Flows) -> tuple[Floats, Floats]:
        routed, length = flows.routed, flows.step.end - flows.step.start
        return routed.volume - routed.stored * length, routed.volume

    @property
    def faces(self) -> Integers:
        """The grid's, and then one for each direction in which routed water ever flows."""
        return np.vstack([self._run.grid.faces, np.column_stack(divmod(self._links, self.cells))])

    def _snapshot(self, flows: Flows) -> FlowSnapshot:
        keys, rates = self._keys(flows)
        routed = np.bincount(np.searchsorted(self._links, keys), rates, len(self._links))
        first, last = (np.maximum(v / self._capacity, DRY) for v in self._volumes(flows))
        parts: dict[str, list[tuple[Integers, Floats]]] = {}
        for rows in flows.rows:
            for title, cells, rate in self.sources.share(rows):
                parts.setdefault(title, []).append((cells, rate))
        sources = {
            title: (np.concatenate([c for c, _ in rows]), np.concatenate([q for _, q in rows]))
            for title, rows in parts.items()
        }
        first, last = np.append(flows.first, first), np.append(flows.last, last)
        return FlowSnapshot(flows.step.start, np.append(flows.flux, routed), first, sources, last)

    def snapshots(self) -> Iterator[FlowSnapshot]:
        """One for each step that differs from the one before."""
        before = None
        for flows in self._run.flows():
            now = self._snapshot(flows)
            if before is None:
                unused: dict[str, Any] = {source.title: ([], []) for source in self.sources.all}
                yield replace(now, sources={**unused, **now.sources})
            elif not _is_same(before, now):
                yield now
            before = now
        if not flows.is_steady:
            yield FlowSnapshot(flows.step.end, None, now.end_saturation)

    def _routing_centres(self) -> Floats:
        """Above the grid, over the cells that each touches."""
        grid, faces = self._run.grid, self.faces[len(self._run.grid.faces) :]
        centres = np.tile(grid.centroid.mean(axis=0), (self.cells, 1))
        for own, other in (faces.T, faces.T[::-1]):
            centres[own[other < self._aquifer]] = grid.centroid[other[other < self._aquifer]]
        centres[:, 2] = (grid.bottom + grid.thickness).max() + 1
        return centres[self._aquifer :]

    def _site(self, centroid: Floats) -> dict[str, Any]:
        """What poet-tools needs to draw in the model's own terms."""
        model, grid = self._run.model, self._run.grid
        places = {
            (self.sources.title(name), *centroid[cell, :2].tolist())
            for name, cells in self.wells.items()
            for cell in cells
        }
        start = model.simulation.tdis.start_date_time.get_data()
        return {
            "shape": grid.shape,
            "origin": [float(model.grid.get(name) or 0) for name in ("xorigin", "yorigin")],
            "rotation": float(model.grid.get("angrot") or 0),
            "metres": model.metres,
            "seconds": model.seconds,
            "start": str(start).strip("'\"") if start else None,
            "period_ends": list({step.period: step.end for step in self._run.steps}.values()),
            "wells": sorted(places),
        }

    def write_grid(self, path: Path, blocks: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
        """`blocks` has a mask of the aquifer's cells for each name."""
        grid, routers = self._run.grid, list(self._run.routing.routers.values())
        routing, links = self._run.routing.cells, len(self._links)
        label = np.zeros((self.cells, 3), dtype=np.int64)
        label[: self._aquifer, 0] = (grid.layer + 1) * (grid.kind == "disu")
        label[: self._aquifer, -len(grid.shape) :] = grid.numbers()
        block = np.zeros(self.cells, dtype=np.int64)
        centroid = np.vstack([grid.centroid, self._routing_centres()])
        edges, outline = grid.outlines()

        with replacing(path) as part, h5py.File(part, "w", libver=("v108", "v108")) as file:
            file.attrs.update(format_version=GRID_VERSION, cells=self._aquifer)
            file.attrs.update(routing_cells=routing, has_directions=int(grid.has_directions))
            for number, (name, mask) in enumerate(blocks.items(), 1):
                block[: self._aquifer][mask] = number
                file.create_group(f"blocks/{name}").attrs.update(number=number, routes=0)
            for number, router in enumerate(routers, FIRST_ROUTING_BLOCK):
                own = slice(router.first, router.first + router.cells)
                block[own], label[own, 2] = number, np.arange(1, router.cells + 1)
                group = file.create_group(f"blocks/{plain(router.package.name)}")
                group.attrs.update(number=number, routes=1)
            arrays = {
                "centroid": centroid,
                "volume": np.append(grid.volume, self._capacity),
                "thickness": np.append(grid.thickness, np.zeros(routing)),
                "block": block,
                "label": label,
                "edges": edges,
                "outline": outline,
                "faces": self.faces,
                "face_kind": np.append(grid.kinds, np.zeros(links, dtype=np.int64)),
                "face_width": np.append(grid.width, np.zeros(links)),
                "face_lengths": np.vstack([grid.lengths, np.zeros((links, 2))]),
                "face_normal": np.vstack([grid.normal, np.zeros((links, 3))]),
                "site": np.frombuffer(json.dumps(self._site(centroid)).encode(), np.int8),
            }
            for name, values in {**arrays, **{f"fields/{k}": v for k, v in fields.items()}}.items():
                store(file, name, values)


def _is_same(a: FlowSnapshot, b: FlowSnapshot) -> bool:
    def arrays(snapshot: FlowSnapshot) -> list[Any]:
        lists = [array for pair in snapshot.sources.values() for array in pair]
        return [snapshot.flux, snapshot.saturation, snapshot.end_saturation, *lists]

    return list(a.sources) == list(b.sources) and all(map(np.array_equal, arrays(a), arrays(b)))
