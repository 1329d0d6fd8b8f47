"""Writes the site's MODFLOW 6 model into model/, and runs it. See doc/site-example.md."""

import argparse
import sys
from pathlib import Path

import numpy as np
from flopy import mf6

FOLDER = Path(__file__).parent / "model"
ROWS, COLUMNS, CELL = 12, 20, 50.0
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--years", type=int, default=25, help="default: 25")
YEARS = parser.parse_args().years
# m/d, in winter and in summer, after a steady period with their mean
RECHARGE = [0.7e-3, *[1.2e-3, 0.2e-3] * YEARS]

simulation = mf6.MFSimulation(sim_ws=FOLDER, verbosity_level=0)
periods = [(0, 1, 1), *[(365.25 / 2, 2, 1)] * 2 * YEARS]
mf6.ModflowTdis(
    simulation,
    time_units="days",
    start_date_time="2000-10-01",
    nper=len(periods),
    perioddata=periods,
)
mf6.ModflowIms(simulation, complexity="moderate", outer_dvclose=1e-7, inner_dvclose=1e-8)
model = mf6.ModflowGwf(simulation, modelname="site", save_flows=True, newtonoptions="newton")

# Sand, a silty sand and gravel, which dip towards the river in the east
dip = np.tile(np.linspace(2, 0, COLUMNS), (ROWS, 1))
mf6.ModflowGwfdis(
    model,
    length_units="meters",
    xorigin=512000,
    yorigin=5804000,
    angrot=15,
    nlay=3,
    nrow=ROWS,
    ncol=COLUMNS,
    delr=CELL,
    delc=CELL,
    top=36 + dip,
    botm=[24 + dip, 18 + dip, 10 + dip],
)
mf6.ModflowGwfic(model, strt=31)
mf6.ModflowGwfnpf(model, icelltype=[1, 0, 0], k=[10, 4, 15], k33=[2, 0.5, 3])
mf6.ModflowGwfsto(
    model, iconvert=[1, 0, 0], sy=0.2, ss=1e-5, steady_state={0: True}, transient={1: True}
)

# The boundary names become POET's sources rain_farm and rain_forest
use = {
    (0, row, column): "farm" if 2 <= row < 9 and 3 <= column < 11 else "forest"
    for row in range(ROWS)
    for column in range(COLUMNS)
}
rain = {k: [(cell, rate, name) for cell, name in use.items()] for k, rate in enumerate(RECHARGE)}
mf6.ModflowGwfrch(model, pname="rain", boundnames=True, stress_period_data=rain)
river = [((0, row, COLUMNS - 1), 30, 200, 28) for row in range(ROWS)]
mf6.ModflowGwfriv(model, pname="river", stress_period_data=river)
screen = [((1, 6, 13), -40), ((2, 6, 13), -120)]
mf6.ModflowGwfwel(model, pname="well", stress_period_data=screen)

saved = [("HEAD", "ALL"), ("BUDGET", "ALL")]
mf6.ModflowGwfoc(model, head_filerecord="site.hds", budget_filerecord="site.cbc", saverecord=saved)
simulation.write_simulation(silent=True)
# For --zones, a number for each layer: the top one has lost its pyrite
(FOLDER / "zones.txt").write_text("1 2 2\n")
if not simulation.run_simulation(silent=True)[0]:
    sys.exit(f"MODFLOW has failed; see {FOLDER / 'mfsim.lst'}.")
