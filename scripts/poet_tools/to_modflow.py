"""A field at every snapshot, in a file like the concentrations of MODFLOW 6."""

import bisect
import struct
from collections import Counter
from pathlib import Path

import numpy as np

from poet_tools.files import PathLike, replacing
from poet_tools.mass import Mass
from poet_tools.run import Run
from poet_tools.site import Site

INACTIVE, DRY = 1e30, -1e30


def write_arrays(run: Run, name: str, path: PathLike, mass: Mass | None = None) -> Path:
    """FloPy reads it as `HeadFile(path, text="concentration")`. Times are in the model's unit."""
    site, field = Site(run), run.describe(name)
    factor = mass.concentration(name, field.units)[0] if mass else 1
    layers, rows, columns = {1: (1, 1, *site.shape), 2: (site.shape[0], 1, site.shape[-1])}.get(
        len(site.shape), site.shape
    )
    begins = [0.0, *site.period_ends[:-1]]
    counts: Counter[int] = Counter()
    with replacing(Path(path)) as part, part.open("wb") as file:
        for step, time in zip(run.steps, run.times, strict=True):
            period = max(bisect.bisect_left(begins, time * (1 - 1e-12)), 1)
            counts[period] += 1
            values = np.where(site.is_dry(step), DRY, factor * run.field(name, step))
            times = ((time - begins[period - 1]) / site.seconds, time / site.seconds)
            for layer, array in enumerate(site.array(values, INACTIVE).reshape(layers, -1), 1):
                heading = (counts[period], period, *times, b"CONCENTRATION".rjust(16))
                file.write(struct.pack("=2i2d16s3i", *heading, columns, rows, layer))
                file.write(array.tobytes())
    return Path(path)
