"""MOOSE's ordinary settings, against results worked out here: check.py NAME."""

import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

from harness import app
from poet_tools import Run

TRANSPORT = app.ROOT / "examples/moose_transport/input.i"
OFF = "ReactiveTransport/Cache/mode=off"
FRAGILE = [
    "ReactiveTransport/Zones/rock/kinetics=2",
    "ReactiveTransport/Multiphysics/temperature=heat",
]


def run(base, *arguments, **options):
    return app.run("-i", *arguments, f"Outputs/file_base={base}", **options)


def column(base, name):
    return np.genfromtxt(f"{base}.csv", delimiter=",", names=True)[name]


def salt_after(seconds):
    return 0.01 * np.exp(-1e-5 * seconds)


def schemes():
    """Until the front reaches the outlet, the column holds all the calcium that came in."""
    for ranks, *settings in (
        (1, "GlobalParams/advected_interp_method=average"),
        (2, "Executioner/scheme=crank-nicolson", "Executioner/dt=8000", "Executioner/num_steps=3"),
        (1, "Executioner/scheme=dirk"),
    ):
        longer = ["Mesh/grid/nx=60", "Mesh/grid/xmax=0.12", "Executioner/num_steps=12"]
        every_step = "ReactiveTransport/Snapshots/interval=1"
        run("schemes_out", TRANSPORT, *longer, every_step, *settings, ranks=ranks)
        result = Run("schemes_out")
        series = result.series
        inflow = 0.36 * 1e-6 * 0.6 / 1.003
        assert_allclose(series["stored_Ca"], inflow * series["time"], rtol=1e-4, atol=1e-20)
        charge = 2 * series["stored_Ca"] + series["stored_Na"] - series["stored_Cl"]
        assert_allclose(charge, charge[0], rtol=1e-9)
        for step in result.steps:
            assert_allclose(result.field("pH", step), 7, atol=0.02)


def fixed_point():
    counts = []
    for base, *settings in (("off_out", f"salt:{OFF}"), ("cache_out",)):
        run(base, "heat.i", *settings)
        assert_allclose(column(base, "time"), 4000 * np.arange(9))
        counts.append(column(base, "iterations")[1:].sum())
    assert counts[0] > 16 and counts[1] <= 1.1 * counts[0], counts
    salts = [Run(f"{base}_salt0").field("Sylvite") for base in ("off_out", "cache_out")]
    assert_allclose(*salts, rtol=1e-3)


def repeated_solves():
    """The parent has each of 3 steps of 8 cells taken twice."""
    twice = ["min_its=2", "max_its=2"]
    for cycling in ("true", "false"):
        run(
            "twice_out",
            "parent.i",
            "MultiApps/salt/type=TransientMultiApp",
            f"MultiApps/salt/sub_cycling={cycling}",
            *(f"Executioner/fixed_point_{line}" for line in twice),
            "Executioner/disable_fixed_point_residual_norm_check=true",
            "Executioner/accept_on_max_fixed_point_iteration=true",
            f"salt:{OFF}",
        )
        result = Run("twice_out_salt0")
        assert result.report["phreeqc_solves"] == 2 * 3 * 8, result.report
        assert_allclose(result.field("Sylvite"), salt_after(12000), rtol=1e-6)


def full_solve():
    """Each of the three runs goes on from the cells that the last one left."""
    run("full_out", "parent.i", ranks=2)
    result = Run("full_out_salt0")
    assert result.report["status"] == "finished" and result.time(4) == 16000
    assert_allclose(result.field("Sylvite", 0), salt_after(2 * 16000), rtol=1e-4)
    assert_allclose(result.field("Sylvite", 4), salt_after(3 * 16000), rtol=1e-4)


def cut():
    output = run("cut_out", "salt.i", "fragile.i", *FRAGILE, OFF, ranks=2).stdout
    result = Run("cut_out")
    assert "POET asks for a shorter step" in output
    assert_allclose(result.series["time"], 1000 * np.arange(5))
    assert_allclose(result.field("Fragile"), salt_after(4000), rtol=1e-6)
    assert result.report["status"] == "finished" and not Path("cut_out_failure.pqi").exists()


def hopeless():
    """From 2500 s on, no step can be solved."""
    hot = "Functions/heat/expression='if(t > 2500, 340, 298.15)'"
    error = run(
        "hopeless_out",
        "salt.i",
        "fragile.i",
        *FRAGILE,
        OFF,
        hot,
        "Executioner/num_steps=99",
        expect_status=1,
    ).stderr
    report = Run("hopeless_out").report
    assert "PHREEQC did not converge" in error and Path("hopeless_out_failure.pqi").exists()
    assert report["status"] == "failed" and 2490 < column("hopeless_out", "time")[-1] <= 2500


def failed_sub_application():
    """It gets its shorter steps, or it ends the run. It never falls behind in silence."""
    common = ["parent.i", "MultiApps/salt/type=TransientMultiApp"]
    Path("fragile_out.i").write_text(Path("salt.i").read_text() + Path("fragile.i").read_text())
    common += ["MultiApps/salt/input_files=fragile_out.i", *(f"salt:{line}" for line in FRAGILE)]
    run(
        "behind_out", *common, "MultiApps/salt/catch_up=true", "MultiApps/salt/max_catch_up_steps=9"
    )
    assert_allclose(Run("behind_out_salt0").field("Fragile"), salt_after(12000), rtol=1e-4)
    assert "did not converge in cell" in run("behind_out", *common, expect_status=1).stderr


def restart():
    """The chemistry begins on the heat of a run that had none."""
    heat = app.ROOT / "examples/moose_heat/input.i"
    steps = "Executioner/num_steps=2"
    run("plain_out", heat, "inactive=ReactiveTransport", "Outputs/checkpoint=true", steps)
    output = run(
        "begun_out", heat, f"Problem/restart_file_base={Path.cwd()}/plain_out_cp/LATEST", steps
    ).stdout
    result = Run("begun_out")
    assert "holds no chemistry" in output
    assert_allclose(result.series["time"], [20000, 30000, 40000])
    assert_allclose(result.field("Halite", 0), 0.01, rtol=1e-12)
    assert result.field("Halite")[0] < 0.95 * result.field("Halite")[-1]


if __name__ == "__main__":
    globals()[sys.argv[1]]()
