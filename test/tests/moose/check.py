"""Checks the runs of `tests`: check.py NAME [ARGUMENT...]."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from harness.app import command, environment, run
from poet_tools import Run


def same(base, other, steps="0 4 8"):
    """Two runs give the same snapshots, bit for bit."""
    one, two = Run(base), Run(other)
    assert_array_equal(one.centroid, two.centroid)
    assert one.field("Ca").max() > 1e-4
    for step in map(int, steps.split()):
        assert one.time(step) == two.time(step)
        for name in one.fields:
            assert_array_equal(one.field(name, step), two.field(name, step), f"{name}, step {step}")


def by_hand():
    """The fields that MOOSE integrates hold the moles that POET counts."""
    same("by_hand_out", "plain_out")
    series = Run("by_hand_out").series
    litres_per_m3 = 0.36 * 1000
    integral = (series["dissolved_calcium"] + series["sorbed_calcium"]) * litres_per_m3
    assert_allclose(series["calcium"], integral, rtol=1e-9, atol=1e-20)
    assert_array_equal(series["calcium"], series["stored_Ca"])
    # None has left yet; a kilogram of this water fills 1.003 litres
    assert_allclose(series["calcium"], 3.6e-7 * series["time"] * 0.6 / 1.003, rtol=1e-3, atol=1e-20)


def postprocessors():
    result = Run("column_out")
    last = {name: values[-1] for name, values in result.series.items()}
    report = result.report
    assert report["host"] == "moose"
    assert last["phreeqc_solves"] == report["phreeqc_solves"] > 0
    assert last["cache_evictions"] == report["cache"]["evictions"]
    assert_allclose(last["cache_hit_rate"], report["cache"]["hits"] / report["cache"]["lookups"])
    assert last["cache_hit_rate"] > 0
    assert_allclose(last["mass_balance"], max(report["mass_balance"].values()))
    assert last["mass_balance"] < 1e-9


def rejected():
    same("reject_out", "plain_out")
    assert_allclose(Run("reject_out").series["stored_Ca"], Run("plain_out").series["stored_Ca"])
    assert max(Run("reject_out").report["mass_balance"].values()) < 1e-9


def schedule():
    series = Run("schedule_out").series
    assert_allclose(series["time"], [0, 1000, 2000, 2500, 3500, 4500])
    assert_allclose(series["stored_Ca"][3:], 3.6e-7 * 2500 * 0.6 / 1.003, rtol=1e-3)


def box(base):
    result = Run(base)
    x = result.centroid[:, 0]
    assert_allclose(result.field("pressure"), 2e5 - 1e5 * x / 4, rtol=1e-8)
    assert_allclose(
        result.series["entered_inlet_water"][-1], 1e-9 * 1e5 / 4 * 1.5 * 8000, rtol=1e-7
    )
    # The mesh's own order: x runs fastest
    assert (np.diff(x[:4]) > 0).all()
    assert_allclose(x.reshape(6, 4), np.tile(x[:4], (6, 1)))


def filled(base):
    """The cells fill the box, and what comes in through one end leaves through the other."""
    with h5py.File(f"{base}_mesh.h5") as mesh:
        volume, centroid = mesh["volume"][:], mesh["centroid"][:]
    assert_allclose(volume.sum(), 6)
    assert_allclose(volume @ centroid / 6, [2, 0.75, 0.5])
    series = Run(base).series
    assert series["entered_inlet_water"][-1] > 0.1
    assert_allclose(series["entered_inlet_water"], -series["entered_outlet_water"], rtol=1e-7)


def stop():
    """A run that its wall-time limit stops ends, after --recover, as if it had not stopped."""
    common = ["-i", "column.i", "Outputs/file_base=stop_out"]
    run(*common, "ReactiveTransport/Checkpoints/wall_time_limit=1e-3", ranks=2)
    assert Run("stop_out").report["steps"] == 1
    run(*common, "--recover", ranks=2)
    same("stop_out", "column_out")


def with_checkpoints(base):
    """The arguments of a run that writes one at every step; an earlier run's are removed."""
    shutil.rmtree(f"{base}_cp", ignore_errors=True)
    return ["-i", "column.i", "Outputs/checkpoint=true", f"Outputs/file_base={base}"]


def damaged():
    for pattern in ("poet_000006.h5", "0006*"):
        common = with_checkpoints("damaged_out")
        run(*common, "Executioner/num_steps=6", ranks=2)
        found = sorted(Path("damaged_out_cp").glob(pattern))
        victim = next(file for path in found for file in (path, *path.rglob("*")) if file.is_file())
        victim.write_bytes(victim.read_bytes()[:-9])
        output = run(*common, "--recover", ranks=2).stdout
        assert f"{victim.name}' is damaged" in output and "poet_000005.h5" in output, output
        same("damaged_out", "column_out")
        assert Path("damaged_out.csv").read_text() == Path("column_out.csv").read_text()


def killed():
    """SIGKILL comes as soon as MOOSE has begun a checkpoint, or a little later."""
    for step, delay in ((2, 0), (3, 0.001), (4, 0.003), (5, 0.01)):
        common = with_checkpoints("killed_out")
        with subprocess.Popen(command(*common), env=environment(), stdout=subprocess.PIPE) as job:
            while not any(Path().glob(f"killed_out_cp/{step:04}*")):
                assert job.poll() is None
            time.sleep(delay)
            job.kill()
        run(*common, "--recover")
        same("killed_out", "column_out")
        assert_array_equal(Run("killed_out").series["time"], Run("column_out").series["time"])


def start_from():
    begun, earlier = Run("start_from_out"), Run("column_out")
    assert begun.time(0) == 4000
    assert_allclose(begun.field("CaX2", 0), earlier.field("CaX2", 4), atol=1e-12)
    assert_allclose(begun.field("CaX2", 4), earlier.field("CaX2", 8), atol=1e-6)


def splitting():
    result = Run("splitting_out")
    series = result.series
    assert 0 < series["time"][1] < 8000
    assert_allclose(series["time"][-1], result.time(3))
    assert_allclose(series["entered_inlet_water"], 3.6e-7 * series["time"])


def source_kind():
    for file, block, types in (
        ("column.i", "ReactiveTransport/Sources/pool", ["type=fixed"]),
        ("by_hand.i", "UserObjects/pool", ["type=PoetSource", "kind=fixed"]),
    ):
        lines = [f"{block}/{line}" for line in (*types, "point=0.015 0 0", "solution=2")]
        run("-i", file, *lines, "Executioner/num_steps=1", "Outputs/file_base=kind_out")
        assert_allclose(Run("kind_out").field("Ca")[7], 0.6e-3 / 1.003, rtol=1e-3)


def syntax():
    text = run("--json", ranks=1).stdout
    data = json.loads(text.split("**START JSON DATA**")[1].split("**END JSON DATA**")[0])
    blocks = data["blocks"]["ReactiveTransport"]["subblocks"]
    tolerance = blocks["Cache"]["actions"]["PoetCacheAction"]["parameters"]["tolerance"]
    assert float(tolerance["default"]) == 1e-3
    assert tolerance["description"]
    zone = blocks["Zones"]["star"]["actions"]["PoetZoneAction"]["parameters"]
    assert zone["solution"]["required"]
    objects = data["blocks"]["UserObjects"]["star"]["subblock_types"]
    names = ("Chemistry", "Cache", "Transport", "Zone", "Flow", "Boundary", "Well", "Multiphysics")
    for name in names:
        assert objects[f"Poet{name}"]["description"]
    assert "porosity" in objects["PoetZone"]["parameters"]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
