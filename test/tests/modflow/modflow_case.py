"""What the MODFLOW tests share: small models that FloPy writes, their conversion and their runs."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness.app import run
from poet_tools.errors import PoetError
from poet_tools.from_modflow import convert
from poet_tools.run import Run

DAY = 86400
BROMIDE = 1e-3
# At 4 degrees Celsius a kilogram of water is a litre, to 3e-5
CHEMISTRY = f"""
SOLUTION 1; temp 4
SOLUTION 2; temp 4; units mol/kgw; Na {BROMIDE}; Br {BROMIDE}
END
EQUILIBRIUM_PHASES 1; Quartz 0 2
END
EXCHANGE 1; KX 0.004
END
"""


class Model:
    """A flow model, and any number of transport models on its grid."""

    def __init__(
        self, folder, periods=((100, 1),), *, units="meters", solver=None, start=None, **options
    ):
        from flopy import mf6

        self.mf6, self.folder, self.units = mf6, Path(folder), units
        self.simulation = mf6.MFSimulation(sim_ws=folder, verbosity_level=0)
        rows = [(length, steps, 1) for length, steps in periods]
        mf6.ModflowTdis(
            self.simulation,
            nper=len(rows),
            perioddata=rows,
            time_units="days",
            start_date_time=start,
        )
        self.flow = mf6.ModflowGwf(
            self.simulation, modelname="flow", **{"save_flows": True, **options}
        )
        self.solve(self.flow, solver)

    def solve(self, model, solver=None):
        tight = {
            "outer_dvclose": 1e-8,
            "inner_dvclose": 1e-10,
            "outer_maximum": 500,
            "inner_maximum": 300,
        }
        options = solver or {**tight, "complexity": "moderate", "linear_acceleration": "bicgstab"}
        ims = self.mf6.ModflowIms(self.simulation, filename=f"{model.name}.ims", **options)
        self.simulation.register_ims_package(ims, [model.name])

    def add(self, kind, model=None, **options):
        model = model or self.flow
        return getattr(self.mf6, f"Modflow{model.model_type[:3].capitalize()}{kind}")(
            model, **options
        )

    def aquifer(self, grid, head, *, heads="ALL", budget="ALL", k=10, **npf):
        self.grid = grid
        self.kind = "disu" if "iac" in grid else "disv" if "cell2d" in grid else "dis"
        self.add(self.kind, length_units=self.units, **grid)
        self.add("ic", strt=head)
        self.add("npf", k=k, **npf)
        saved = [("HEAD", heads)] * bool(heads) + [("BUDGET", budget)]
        self.add("oc", budget_filerecord="flow.cbc", head_filerecord="flow.hds", saverecord=saved)
        return self

    def storage(self, sy, ss=0, steady=False):
        periods = (
            {"steady_state": {0: True}, "transient": {1: True}}
            if steady
            else {"transient": {0: True}}
        )
        return self.add("sto", iconvert=1, sy=sy, ss=ss, **periods)

    def boundary(self, kind, name, rows, **options):
        return self.add(
            kind, pname=name, filename=f"{name}.{kind}", stress_period_data=rows, **options
        )

    def transport(self, name="tracer", sources=(), *, start=0, scheme="upstream", ssm=None, **mst):
        model = self.mf6.ModflowGwt(self.simulation, modelname=name)
        self.solve(model)
        self.add(self.kind, model, length_units=self.units, **self.grid)
        self.add("ic", model, strt=start)
        self.add("adv", model, scheme=scheme)
        self.add("mst", model, **mst)
        self.add("ssm", model, **(ssm or {"sources": list(sources) or None}))
        self.add(
            "oc",
            model,
            concentration_filerecord=f"{name}.ucn",
            saverecord=[("CONCENTRATION", "LAST")],
        )
        self.mf6.ModflowGwfgwt(
            self.simulation,
            exgtype="GWF6-GWT6",
            exgmnamea="flow",
            exgmnameb=name,
            filename=f"{name}.exg",
        )
        return model

    def run(self, succeeds=True):
        self.simulation.write_simulation(silent=True)
        is_done, lines = self.simulation.run_simulation(silent=True, report=True)
        assert is_done == succeeds, "\n".join(lines[-12:])
        return self


def column(cells, top=10, **more):
    """Cells of 10 m by 10 m, along x."""
    return {
        "nlay": 1,
        "nrow": 1,
        "ncol": cells,
        "delr": 10,
        "delc": 10,
        "top": top,
        "botm": 0,
        **more,
    }


def differences(result, ucn, element="Tracer", scale=None):
    """At the end, in each wet cell: POET less GWT, over GWT's largest concentration."""
    from flopy.utils import HeadFile

    from poet_tools.site import Site

    with HeadFile(ucn, text="concentration") as file:
        theirs = np.ravel(file.get_alldata()[-1])[Site(result).nodes]
    wet = result.field("saturation") > 1e-6
    if scale is None:
        heading = (Path(result.base).parent / "input_solutes.pqi").read_text().splitlines()
        scale = next(float(line.split()[-4]) for line in heading if line.endswith(f" {element}."))
    return (result.field(element) / scale - theirs)[wet] / theirs[wet].max()


def require_mf6():
    if not shutil.which("mf6"):
        assert "POET_VERIFY" not in os.environ, "put MODFLOW 6 (mf6) on the PATH"
        raise unittest.SkipTest("MODFLOW 6 (mf6) is not on the PATH")


class PoetCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "chemistry.pqi").write_text(CHEMISTRY)

    def start(self, *settings, **options):
        outside = ("-", "Mesh", "Executioner", "Outputs")
        full = [s if s.startswith(outside) else "ReactiveTransport/" + s for s in settings]
        return run("-i", "input.i", *full, cwd=self.folder, **options)

    def simulate(self, *settings, ranks=1, base="run"):
        """Also checks that mass and water are conserved."""
        self.start(*settings, f"Outputs/file_base={base}", ranks=ranks)
        result = Run(self.folder / base)
        self.assertLess(max(result.report["mass_balance"].values()), 1e-10)
        self.assertLess(result.report.get("water_balance", 0), 1e-10)
        return result

    def refused(self, pattern, *settings, ranks=1):
        result = self.start(*settings, ranks=ranks, expect_status=1)
        self.assertRegex(" ".join((result.stderr + result.stdout).split()), pattern)


class ModflowCase(PoetCase):
    def setUp(self):
        require_mf6()
        super().setUp()

    def model(self, *periods, **options):
        return Model(self.folder / "mf6", periods or ((100, 1),), **options)

    def convert(self, **options):
        """Returns the notes."""
        output, chemistry = self.folder / "input.i", self.folder / "chemistry.pqi"
        return " ".join(
            convert(self.folder / "mf6", output, chemistry=chemistry, force=True, **options)[1]
        )

    def unconvertible(self, pattern, **options):
        with self.assertRaisesRegex(PoetError, pattern):
            self.convert(**options)

    def assert_as_gwt(self, result, within, name="tracer", **options):
        found = differences(result, self.folder / "mf6" / f"{name}.ucn", **options)
        self.assertLess(np.abs(found).max(), within)
