"""MODFLOW simulations as users have them, their grids, and what the converter refuses."""

import contextlib
import io

import h5py
import numpy as np
from modflow_case import BROMIDE, DAY, ModflowCase, column
from numpy.testing import assert_allclose
from random_sites import make_grid

from poet_tools.cli import main
from poet_tools.mesh import Plane
from poet_tools.modflow_balance import corrections

TRACER = "Sources/in/solution=2"


class Simulations(ModflowCase):
    def strip(self, *periods, wells=None, aquifer=None, **options):
        model = self.model(*periods, **options).aquifer(column(3), 12, **(aquifer or {}))
        model.boundary("ghb", "out", [((0, 0, 2), 12, 10)])
        model.boundary("wel", "in", wells or [((0, 0, 0), 2)])
        return model

    def test_periods_of_no_length_and_at_rest_in_a_subfolder_in_feet(self):
        wells = {0: [((0, 0, 0), -7)], 1: [((0, 0, 0), 0)], 2: [((0, 0, 0), 2)]}
        self.strip(
            (0, 1), (40, 1), (120, 3), wells=wells, units="feet", model_rel_path="flow"
        ).run()
        self.convert(porosity=0.2)
        run = self.simulate(TRACER, "Executioner/dt=43200")
        assert_allclose([run.times[-1], *run.mesh.volume], [160 * DAY, *[1000 * 0.3048**3] * 3])
        assert_allclose(run.field("Br")[0], BROMIDE * (1 - np.exp(-240 / 200)), 2e-3)

    def test_imbalance_of_a_loose_solver(self):
        grid = {**column(15), "nrow": 15}
        model = self.model((500, 1), solver={"complexity": "simple"}).aquifer(grid, 12)
        model.boundary("chd", "out", [((0, row, 14), 12) for row in range(15)])
        model.add("rcha", pname="in", recharge=5e-4)
        model.run()
        self.convert()
        run = self.simulate(TRACER)
        # Recharge alone, evenly mixed into 3 m of water
        inner = run.field("Br").reshape(15, 15)[:, :-1]
        assert_allclose(inner, BROMIDE * (1 - np.exp(-0.25 / 3)), 2e-3)
        flows = run.report["budget"]["sources"]
        self.assertLess(flows["imbalance"]["in"]["water"], 1e-4 * flows["in"]["in"]["water"])

    def test_imbalance_without_a_boundary_to_take_it_never_grows(self):
        cells = np.arange(3000)
        faces, flux = np.column_stack([cells[:-1], cells[1:]]), 1.0 + cells[:-1]
        surplus = np.random.default_rng(0).normal(1e-3, 1e-2, len(cells))
        change = corrections(faces, flux, cells[:0], flux[:0], surplus)[0]
        left = surplus + np.append(0, change) - np.append(change, 0)
        self.assertLess(np.abs(left).sum(), 0.2 * np.abs(surplus).sum())

    def test_refusals_name_the_option(self):
        model = self.strip((10, 1), (10, 1), aquifer={"icelltype": 1, "heads": None}).run()
        self.unconvertible("needs the heads of period 1.*SAVE HEAD ALL")
        model.flow.npf.icelltype = 0
        model.flow.name_file.save_flows, model.flow.npf.save_flows = False, True
        model.run()
        self.unconvertible(r"lacks the flows of GHB \(out\), WEL \(in\). Put SAVE_FLOWS")
        model.flow.name_file.save_flows = True
        model.run()
        self.unconvertible("has 2 values. The grid has 1 layer", porosity=self.values("0.1 0.2"))
        budget = self.folder / "mf6" / "flow.cbc"
        budget.write_bytes(budget.read_bytes()[:-20])
        self.unconvertible("did not finish")
        model.flow.dis.length_units = "unknown"
        model.run()
        self.unconvertible("LENGTH_UNITS is not set")

    def values(self, text):
        (self.folder / "values.txt").write_text(text)
        return self.folder / "values.txt"

    def test_unfinished_runs_are_refused(self):
        self.strip((10, 1), (90, 1), wells={0: [((0, 0, 0), 1)], 1: [((0, 0, 7), 1)]}).run(False)
        self.unconvertible("period 2 until time 10, but TDIS ends it at 100")
        model = self.strip(solver={"outer_maximum": 1, "outer_dvclose": 1e-9})
        model.simulation.name_file.continue_ = True
        model.run()
        self.unconvertible("did not converge")

    def test_layers_pinch_out_and_points_lie_in_modflows_cells(self):
        bottom = np.array([[17, 23, 17], [14, 23, 14], [11, 19, 11]]).reshape(3, 1, 3)
        domain = np.array([[1, 1, 0], [0, -1, 0], [0, 1, 1]]).reshape(3, 1, 3)
        grid = {**column(3, top=[[20, 26, 20]]), "nlay": 3, "botm": bottom, "idomain": domain}
        model = self.model((45, 1)).aquifer(grid, 30)
        model.boundary("wel", "in", [((0, 0, 0), 2)])
        model.boundary("chd", "out", [((2, 0, 2), 30)])
        model.run()
        self.convert(porosity=self.values("0.3, 0.2, 0.225"))
        places = ("Observations/a/point='10.5 1 22.9'", "Observations/b/cell='3 1 2'")
        run = self.simulate(TRACER, *places, "Outputs/exodus=true", ranks=3)
        # Four mixed tanks in a row; the first three hold 90 m3 each, and so much has come in
        tanks = 1 - np.cumsum([1, 1, 1 / 2]) / np.e
        assert_allclose(run.field("Br")[:3] / BROMIDE, tanks, atol=3e-3)
        assert_allclose([run.series[f"{name}_Br"][-1] for name in "ab"], run.field("Br")[2])
        with h5py.File(self.folder / "input_flow.h5") as file:
            self.assertEqual(file["modflow_node"][()].tolist(), [1, 2, 8, 9])
        self.refused("no active cell of these numbers", "Observations/c/cell='2 1 2'", ranks=2)

    def test_disu_without_vertices(self):
        links = {
            "iac": [2, 3, 2],
            "ja": [0, 1, 1, 0, 2, 2, 1],
            "ihc": [1] * 7,
            "nodes": 3,
            "nja": 7,
        }
        sizes = {"cl12": [0, 5, 0, 5, 5, 0, 5], "hwva": [0, 10, 0, 10, 10, 0, 10], "area": 100}
        model = self.model((150, 1)).aquifer({**links, **sizes, "top": 10, "bot": 0}, 12)
        model.boundary("wel", "in", [((2,), 2)])
        model.boundary("chd", "out", [((0,), 12)])
        model.run()
        self.convert()
        run = self.simulate(TRACER, "Observations/well/cell=3")
        assert_allclose(run.series["well_Br"][-1], BROMIDE * (1 - 1 / np.e), 5e-3)
        self.refused("ANGLDEGX", "Transport/longitudinal_dispersivity=1")

    def test_decay_langmuir_and_arrays_for_flopy(self):
        from flopy.utils import HeadFile

        model = self.strip(
            (400, 200), aquifer={"save_specific_discharge": True}, start="2021-03-01"
        )
        reactions = {"first_order_decay": True, "decay": 2e-3, "decay_sorbed": 5e-4}
        isotherm = {"sorption": "langmuir", "bulk_density": 1500, "distcoef": 0.2, "sp2": 1e-3}
        tracer = model.transport(porosity=0.25, start=2, **reactions, **isotherm)
        model.add("dsp", tracer, alh=[2, 6, 4], ath1=1, diffc=[0.1, 0.2, 0.3])
        model.add("cnc", tracer, stress_period_data=[((0, 0, 0), 9)])
        model.run()
        self.convert(with_solutes=True)
        run = self.simulate("Executioner/dt=172800")
        self.assert_as_gwt(run, 0.01)

        with contextlib.redirect_stdout(io.StringIO()):
            self.assertEqual(main(["to-modflow", run.base, "Tracer"]), 0)
        with HeadFile(run.base + "_Tracer.ucn", text="concentration") as file:
            assert_allclose(file.get_times(), np.array(run.times) / DAY)
            np.testing.assert_array_equal(file.get_data(), run.field("Tracer").reshape(1, 1, 3))

    def test_tvd_is_that_of_gwt_across_the_grid(self):
        grid = {**column(7), "nrow": 7, "delr": [10, 14, 8, 10, 12, 9, 10]}
        model = self.model((300, 150)).aquifer(grid, 20)
        rim = [(r, c) for r in range(7) for c in range(7) if {r, c} & {0, 6}]
        model.boundary("chd", "rim", [((0, r, c), 20 - 0.05 * c - 0.03 * r) for r, c in rim])
        tracer = model.transport(scheme="tvd", porosity=0.3)
        model.add("cnc", tracer, stress_period_data=[((0, 1, 1), 1)])
        model.run()
        self.convert(with_solutes=True)
        self.assert_as_gwt(self.simulate(ranks=2), 0.02)

    def test_immobile_domain_and_mass_loading(self):
        model = self.strip((100, 100), (100, 100))
        tracer = model.transport(porosity=0.2)
        model.add("ist", tracer, porosity=0.4, volfrac=0.25, zetaim=2e-3)
        model.add("src", tracer, stress_period_data={0: [((0, 0, 0), 0.02)], 1: []})
        model.run()
        self.convert(with_solutes=True)
        self.assert_as_gwt(self.simulate(f"Executioner/dt={DAY}"), 0.01)

    def test_transport_model_in_a_simulation_of_its_own(self):
        from flopy import mf6

        self.strip((1, 1), aquifer={"save_specific_discharge": True, "save_saturation": True}).run()
        simulation = mf6.MFSimulation(sim_ws=self.folder / "gwt", verbosity_level=0)
        mf6.ModflowTdis(simulation, nper=2, perioddata=[(100, 100, 1)] * 2, time_units="days")
        mf6.ModflowIms(simulation, linear_acceleration="bicgstab", inner_dvclose=1e-9)
        model = mf6.ModflowGwt(simulation, modelname="tracer")
        mf6.ModflowGwtdis(model, **column(3))
        flows = [("GWFHEAD", "../mf6/flow.hds"), ("GWFBUDGET", "../mf6/flow.cbc")]
        mf6.ModflowGwtfmi(model, packagedata=flows)
        for package in (mf6.ModflowGwtic, mf6.ModflowGwtadv, mf6.ModflowGwtssm):
            package(model)
        mf6.ModflowGwtmst(model, porosity=0.2)
        mf6.ModflowGwtcnc(model, stress_period_data={1: [((0, 0, 0), 40)]})
        saved = {
            "concentration_filerecord": "../mf6/tracer.ucn",
            "saverecord": [("CONCENTRATION", "LAST")],
        }
        mf6.ModflowGwtoc(model, **saved)
        simulation.write_simulation(silent=True)
        self.assertTrue(simulation.run_simulation(silent=True)[0])
        self.convert(transport=self.folder / "gwt", with_solutes=True)
        self.assert_as_gwt(self.simulate(), 0.01)

    def test_points_fields_and_outlines_of_voronoi_cells(self):
        grid, centres = make_grid("voronoi", np.random.default_rng(1))
        model = self.model((1, 1)).aquifer(grid, 35)
        model.boundary("chd", "in", [((0, 0), 35), ((2, 39), 34)])
        screens = [(0, k, (k, 20), 30, 0, 0, 0) for k in (0, 1)]
        model.add("maw", packagedata=[(0, 0.1, 0, 35, "THIEM", 2)], connectiondata=screens)
        model.run()
        self.convert()
        # The rows of a table find their cells, each of which holds the points nearest to its centre
        points = [(x, y, z) for z in (5, 15, 25) for x, y in centres + 0.5]
        rows = [f"{x},{y},{z},{0.1 + x / 1000}" for x, y, z in points]
        (self.folder / "rock.csv").write_text("\n".join(["x,y,z,phi", *rows]))
        table = ("Zones/aquifer/field_file=rock.csv", "Zones/aquifer/porosity_field=phi")
        well = ("Observations/a/point='100 70 25'", "Observations/a/fields=porosity")
        run = self.simulate(*table, *well, "Executioner/num_steps=1", ranks=2)
        assert_allclose(run.field("porosity"), 0.1005 + run.centroid[:, 0] / 1000)
        nearest = np.argmin(np.hypot(*(centres - (100, 70)).T))
        assert_allclose(run.series["a_porosity"], 0.1005 + centres[nearest, 0] / 1000)

        # A slice shows the same cells, and they cover the site
        section = run.mesh.section(Plane(2, 25))
        x, y = section.polygons.T
        self.assertEqual(section.cells.tolist(), list(range(40)))
        assert_allclose((x * np.roll(y, -1, 0) - y * np.roll(x, -1, 0)).sum() / 2, 240 * 150)
        self.refused("more than four sides", "Outputs/exodus=true", ranks=2)
