"""A plan view of an aquifer with any number of cells, steps, zones, wells and observations."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from poet_tools.hit import Block, input_text

CHEMISTRY = Path(__file__).parents[1] / "examples" / "dolomite_2d" / "chemistry.pqi"
DAY = 86400


@dataclass(frozen=True)
class Aquifer:
    """Its cells are 1 m wide. Each well has a screen, and each observation a point."""

    cells: int = 2500
    steps: int = 5
    zones: int = 1
    wells: int = 1
    points: int = 1
    checkpoints: bool = False

    def text(self) -> str:
        rows = 50 * max(1, round((self.cells / 2500) ** 0.5))
        columns = self.cells // rows
        random = np.random.default_rng(1)

        def places(count: int) -> list[list[float]]:
            return [[x, y, 0] for x, y in random.uniform(1, (columns - 2, rows - 2), (count, 2))]

        size = {"nx": columns, "ny": rows, "xmax": columns, "ymax": rows}
        owners = np.linspace(
            0, self.zones, columns * rows if self.zones > 1 else 1, False, dtype=int
        )
        rock: Block = {"porosity": 0.25, "permeability": 1e-12, "solution": 1}
        well: Block = {"rate": 1e-8, "solution": 2}
        blocks: Block = {
            "Mesh": {"type": "GeneratedMesh", "dim": 2, **size, "subdomain_ids": owners.tolist()},
            "ReactiveTransport": {
                "Chemistry": {"database": "phreeqc.dat", "input": str(CHEMISTRY)},
                "Zones": {f"zone_{i}": {"block": i, **rock} for i in range(self.zones)},
                "Flow": {"model": "darcy"},
                "Boundaries": {
                    "river": {"boundary": ["left", "right"], "pressure": 1e5, "solution": 1}
                },
                "Wells": {
                    f"well_{i}": {"point": [x, y, z], "end_point": [x + 1, y + 1, z], **well}
                    for i, (x, y, z) in enumerate(places(self.wells))
                },
                "Observations": {
                    f"point_{i}": {"point": point} for i, point in enumerate(places(self.points))
                },
                "Snapshots": {"interval": 10},
            },
            "Executioner": {"type": "Transient", "dt": DAY, "num_steps": self.steps},
            "Outputs": {"csv": True, "checkpoint": self.checkpoints},
        }
        return input_text([], blocks)
