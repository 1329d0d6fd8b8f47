"""The model of bench/dispersion beside MODFLOW 6's transport model, each on one core."""

import subprocess
import time
from pathlib import Path

import flopy
import numpy as np

from cache.release import released_program
from cache.running import RESULTS, ROOT, Options, in_turns, seconds, show, simulate

LAYERS, ROWS, COLUMNS = 20, 50, 50  # cubes of 1 m
VELOCITY = (1.5e-6, 1e-6, 0.3e-6)
STEPS, DAY = 10, 86400
# Water, H, O, charge, C, Ca, Cl and Mg
COMPONENTS = 8
GRID = {"nlay": LAYERS, "nrow": ROWS, "ncol": COLUMNS, "top": LAYERS}
GRID_BOTTOMS = list(range(LAYERS - 1, -1, -1))


def simulation(folder: Path, steps: int) -> flopy.mf6.MFSimulation:
    made = flopy.mf6.MFSimulation(sim_ws=folder, verbosity_level=0)
    flopy.mf6.ModflowTdis(made, perioddata=[(STEPS * DAY, steps, 1)])
    flopy.mf6.ModflowIms(
        made, linear_acceleration="BICGSTAB", inner_dvclose=1e-8, outer_dvclose=1e-6
    )
    return made


def timed(folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(["mf6"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def solve_flow(folder: Path) -> None:
    """Heads that fall evenly, held in the outer cells. The water that enters at x = 0 is marked."""
    made = simulation(folder, 1)
    flow = flopy.mf6.ModflowGwf(made, modelname="flow", save_flows=True)
    flopy.mf6.ModflowGwfdis(flow, botm=GRID_BOTTOMS, **GRID)
    flopy.mf6.ModflowGwfnpf(flow, k=1e-4, save_specific_discharge=True, save_saturation=True)
    layer, row, column = np.indices((LAYERS, ROWS, COLUMNS))
    heads = 100 - (VELOCITY[0] * column - VELOCITY[1] * row - VELOCITY[2] * layer) / 1e-4
    flopy.mf6.ModflowGwfic(flow, strt=heads)
    outer = np.ones(heads.shape, dtype=bool)
    outer[1:-1, 1:-1, 1:-1] = False
    held = [(tuple(cell), heads[tuple(cell)], float(cell[2] == 0)) for cell in np.argwhere(outer)]
    flopy.mf6.ModflowGwfchd(flow, stress_period_data=held, auxiliary="solute", pname="outer")
    flopy.mf6.ModflowGwfoc(
        flow,
        budget_filerecord="flow.bud",
        head_filerecord="flow.hds",
        saverecord=[("HEAD", "ALL"), ("BUDGET", "ALL")],
    )
    made.write_simulation(silent=True)
    timed(folder)


def write_transport(folder: Path, flow: Path) -> None:
    made = simulation(folder, STEPS)
    solute = flopy.mf6.ModflowGwt(made, modelname="solute")
    flopy.mf6.ModflowGwtdis(solute, botm=GRID_BOTTOMS, **GRID)
    flopy.mf6.ModflowGwtic(solute, strt=0)
    flopy.mf6.ModflowGwtmst(solute, porosity=0.25)
    flopy.mf6.ModflowGwtadv(solute, scheme="UPSTREAM")
    flopy.mf6.ModflowGwtdsp(solute, xt3d_off=True, alh=2, ath1=0.2)
    flopy.mf6.ModflowGwtssm(solute, sources=[("outer", "AUX", "solute")])
    files = [("GWFBUDGET", str(flow / "flow.bud")), ("GWFHEAD", str(flow / "flow.hds"))]
    flopy.mf6.ModflowGwtfmi(solute, packagedata=files)
    made.write_simulation(silent=True)


def main(options: Options) -> None:
    folder, turns = RESULTS / "modflow_dispersion", options.turns or 3
    solve_flow(folder / "flow")
    write_transport(folder / "transport", folder / "flow")
    theirs = float(np.median([timed(folder / "transport") for _ in range(turns)]))
    model = ROOT / "bench" / "dispersion" / "input.i"
    runs = {
        "release": simulate("dispersion", [model], ranks=1, program=released_program(options)),
        **in_turns("dispersion", [model], {"now": []}, turns, ranks=1),
    }
    ours = {name: seconds(run, "transport") / COMPONENTS for name, run in runs.items()}
    show(
        "Seconds of transport for each solute",
        ["POET", "with cross terms", "MODFLOW 6, without XT3D", "ratio"],
        [
            [name, f"{own:.3f}", f"{theirs:.2f}", f"{theirs / own:.1f}"]
            for name, own in ours.items()
        ],
    )
