"""Whole runs beside PyPI's phreeqcrm, each module with its own concentrations."""

import gzip
import itertools
import re
from pathlib import Path

import numpy as np
from twins import Twins, TwinTest, assert_close, poet_reactor

from harness.streams import quiet

ROCKS = {
    "water": {},
    "minerals": {"phases": 1},
    "exchange": {"exchange": [1, 2]},
    "surface": {"surface": 1},
    "donnan": {"surface": [2, 3]},
    "bubble": {"gas": 1, "phases": 1},
    "gas_volume": {"gas": 2},
    "solid_solution": {"solid_solutions": 1},
    "kinetics": {"kinetics": 1, "exchange": 1},
    "redox": {"solution": 3, "phases": 3},
    "zones": {"solution": [1, 2], "phases": [1, 2, -1], "surface": [-1] * 6 + [1] * 6},
}


class Reactants(TwinTest):
    def test_each_kind_comes_from_the_equations(self):
        for name, numbers in ROCKS.items():
            with self.subTest(name):
                twins = self.column(**numbers)
                report = twins.run(8)
                self.assert_fast(report)
                self.assertEqual(report["output_solves"], 0, report)
                for call in ("GasCompMoles", "GasCompPressures", "GasCompPhi", "GasPhaseVolume"):
                    getattr(twins, "Get" + call)()
                self.assertLess(twins.ours.GetReport()["output_solves"], 4)
                twins.GetViscosity()
                twins.run(1)

    def test_other_activity_models(self):
        for database in ("wateq4f.dat", "llnl.dat", "pitzer.dat", "sit.dat"):
            with self.subTest(database):
                twins = Twins(8)
                twins.SetUnitsSolution(2)
                twins.SetScreenOn(False)
                twins.LoadDatabase(poet_reactor.database(database))
                text = "SOLUTION 0; Na 900; Mg 50; Cl 1000; END\nSOLUTION 1; Ca 1; C 2; END\n"
                text += "EQUILIBRIUM_PHASES 1; Calcite 0 0.01; Gypsum 0 0.001; END"
                self.assertEqual(twins.RunString(False, True, False, text), 0)
                twins.FindComponents()
                twins.fill(phases=1)
                self.assert_fast(twins.run())

    def test_what_the_equations_lack_goes_to_phreeqc_with_the_reason(self):
        twins = self.column(8, surface=[4] + [-1] * 7, kinetics=[-1] * 6 + [2] * 2, threads=2)
        report = twins.run(6)
        reasons = {zone["zone"]: zone["reason"] for zone in report["equations"]}
        self.assertEqual(reasons["water alone"], "")
        self.assertIn("CELL_NO", reasons["kinetic ByPlace"])
        self.assertIn("diffuse", reasons["Hfo_w"])
        self.assertGreater(report["equation_solves"], 10)

    def test_a_long_run_uses_the_table(self):
        # Porosities that differ a little leave no two cells equal
        def prepare(twins):
            twins.SetPorosity(np.linspace(0.3, 0.3001, 40))
            twins.UseSolutionDensityVolume(False)

        twins = self.column(40, prepare=prepare, phases=1, exchange=1)
        twins.SetSelectedOutputOn(False)
        for _ in range(40):
            twins.advect()
            twins.RunCells()
            twins.GetConcentrations()
        report = twins.ours.GetReport()
        self.assert_fast(report)
        self.assertGreater(report["cache"]["hits"], report["cell_updates"] / 4)
        twins.read()


class Media(TwinTest):
    def test_units(self):
        for units, water, volume in itertools.product((1, 2, 3), (True, False), (True, False)):

            def prepare(twins, water=water, volume=volume, rock=units - 1):
                twins.SetComponentH2O(water)
                twins.UseSolutionDensityVolume(volume)
                twins.SetDensityUser([1.002] * 6)
                for kind in ("PPassemblage", "Exchange", "Surface", "GasPhase", "SSassemblage"):
                    getattr(twins, "SetUnits" + kind)(rock)
                twins.SetUnitsKinetics(rock)

            with self.subTest(units=units, water=water, volume=volume):
                twins = self.column(6, 1, units, prepare, phases=1, exchange=1, kinetics=1)
                self.assert_fast(twins.run(3, after=lambda t=twins: (t.advect(), t.read())))

    def test_each_cell_its_own_size_temperature_pressure_and_rate(self):
        def prepare(twins):
            twins.SetPorosity(np.linspace(0.1, 0.4, 12))
            twins.SetRepresentativeVolume(np.geomspace(0.01, 100, 12))
            twins.SetSaturationUser(np.linspace(1, 0.3, 12))
            twins.SetUnitsKinetics(1)

        twins = self.column(prepare=prepare, phases=2, kinetics=[1, 3])
        steps = itertools.count()

        def warm():
            twins.SetTemperature(np.linspace(5, 70, 12) + next(steps))
            twins.SetPressure(np.linspace(1, 200, 12) + next(steps))

        report = twins.run(before=warm)
        self.assert_fast(report)
        self.assertEqual(len(report["equations"]), 1)

    def test_a_bubble_follows_the_pressure(self):
        twins = self.column(gas=1)
        twins.run(2)
        twins.SetPressure([1.5] * 12)
        self.assert_fast(twins.run(4, after=twins.GetGasPhaseVolume))

    def test_boiling(self):
        twins = self.column(phases=1)
        twins.SetTemperature([25, 130] * 6)
        twins.run(2)
        twins.SetTemperature([25] * 12)
        self.assert_fast(twins.run(2))

    def test_mapping_and_mixtures(self):
        twins = Twins(12, 3)
        twins.SetUnitsSolution(2)
        twins.CreateMapping([0, 1, -1, 2, 3, 3, 4, 5, 0, -1, 6, 7])
        twins.load()
        first = twins.numbers(solution=1, phases=1, exchange=1)
        second = twins.numbers(solution=2, exchange=2)
        twins.InitialPhreeqc2Module_mix(first, second, np.tile(np.linspace(0.1, 1, 12), 7))
        twins.read()
        self.assert_fast(twins.run())

    def test_cells_dry_and_wet(self):
        for partition, volume in itertools.product((False, True), repeat=2):
            with self.subTest(partition=partition, volume=volume):
                twins = self.column(phases=1, exchange=1)
                twins.SetPartitionUZSolids(partition)
                twins.UseSolutionDensityVolume(volume)
                twins.run(1)
                for top in ([0, 0.5], [0, 0], [0.7, 1e-7 * volume], [1, 1]):
                    twins.run(2, before=lambda t=twins, s=top: t.SetSaturationUser(s + [1] * 10))
                self.assert_fast(twins.ours.GetReport())


class Changes(TwinTest):
    def test_input_in_the_middle_of_a_run(self):
        twins = self.column(phases=1, kinetics=1, surface=1)
        twins.run(2)
        for text in (
            "EQUILIBRIUM_PHASES_MODIFY 3; -component Calcite; -moles 0.1",
            "KINETICS_MODIFY 2; -component Shrinking; -m 0.0001",
            "PHASES; Calcite; CaCO3 = Ca+2 + CO3-2; log_k -8",
            "RATES; Shrinking; -start; 10 SAVE 1e-6 * M * TIME; -end",
            "SELECTED_OUTPUT 2; -reset false; -totals Mg",
            "DELETE; -surface 0-5",
            "EXCHANGE 4; NaX 0.01",
            "REACTION 5; NaCl 1; 0.001",
        ):
            with self.subTest(text):
                twins.advect()
                self.assertEqual(twins.RunString(True, False, False, text), 0)
                twins.read()
                twins.run(2)
        self.assertGreater(twins.ours.GetReport()["equation_solves"], 100)

    def test_new_reactants_and_elements_in_the_middle_of_a_run(self):
        twins = self.column(exchange=1)
        twins.run(2)
        twins.InitialEquilibriumPhases2Module([1] * 6 + [-1] * 6)
        twins.run(2)
        twins.RunString(False, True, False, "SOLUTION 9; O(0) 0.1; Ba 0.1; Cl 0.2; END")
        twins.FindComponents()
        twins.InitialPhreeqcCell2Module(9, [2, 3])
        twins.read()
        self.assert_fast(twins.run(4), left=12)

    def test_gases_are_set(self):
        twins = self.column(gas=2)
        twins.run(2)
        twins.SetGasCompMoles(2 * twins.GetGasCompMoles())
        twins.SetGasPhaseVolume([0.05] * 12)
        self.assert_fast(twins.run(2, after=twins.GetGasCompMoles))

    def test_a_saved_state_comes_back(self):
        twins = self.column(phases=1, exchange=2, surface=2, kinetics=1, gas=1)
        twins.run(2)
        before = twins.ours.GetConcentrations()
        twins.StateSave(4)
        twins.run(2)
        twins.StateApply(4)
        np.testing.assert_allclose(twins.ours.GetConcentrations(), before, rtol=1e-9, atol=1e-13)
        twins.read()
        twins.GetViscosity()
        twins.GetGasCompPressures()
        self.assert_fast(twins.run(2))
        twins.StateDelete(4)
        twins.StateApply(4)

    def test_a_dump_restarts_stock_phreeqcrm(self):
        twins = self.column(phases=1, exchange=1, surface=1, kinetics=1, solid_solutions=1)
        twins.run(3)
        for module, name in ((twins.ours, "ours.dump"), (twins.theirs, "theirs.dump")):
            module.SetDumpFileName(name)
            self.assertEqual(module.DumpModule(True, False), 0)
            Path(name).write_bytes(gzip.decompress(Path(name).read_bytes()))
        for option in ("pH", "viscosity", "density", "mu", r"C\(4\)"):
            ours, theirs = (
                np.array(re.findall(rf"^ +-?{option} +(\S+)$", Path(name).read_text(), re.M), float)
                for name in ("ours.dump", "theirs.dump")
            )
            self.assertGreaterEqual(len(ours), 12)
            assert_close(ours, theirs, option)
        self.assertEqual(twins.theirs.RunFile(True, False, False, "ours.dump"), 0)
        twins.run(2)

    def test_modes(self):
        twins = self.column(phases=1)
        for mode in ("equations", "off", "tolerance"):
            self.assertEqual(twins.ours.SetCacheMode(mode), 0)
            report = twins.run(2)
            self.assertEqual(report["mode"], mode)
        self.assertEqual(sum(report["left_to_phreeqc"].values()), 24)
        self.assertEqual(twins.ours.SetTolerance(1e-6), 0)
        for wrong in (0, -1, 1, np.nan):
            self.assertEqual(twins.ours.SetTolerance(wrong), poet_reactor.IRM_INVALIDARG)
        self.assertEqual(twins.ours.SetCacheMode("fast"), poet_reactor.IRM_INVALIDARG)
        self.assertIn("tolerance, equations or off", twins.ours.GetErrorString())
        self.assertEqual(twins.run(1)["tolerance"], twins.ours.GetTolerance())

    def test_a_cell_that_fails_fails_as_in_phreeqcrm(self):
        twins = self.column(phases=1)
        twins.run(2)
        twins.StateSave(1)
        values = twins.GetConcentrations().reshape(-1, 12)
        values[twins.GetComponents().index("Na"), 5] = 1e6
        twins.SetConcentrations(values.ravel())
        with quiet():
            self.assertEqual(twins.RunCells(), poet_reactor.IRM_FAIL)
        twins.StateApply(1)
        twins.run(1)


class Output(TwinTest):
    def test_species_move_by_themselves(self):
        twins = self.column(prepare=lambda t: t.SetSpeciesSaveOn(True), phases=1, exchange=1)
        inflow = twins.InitialPhreeqc2SpeciesConcentrations([0])
        for _ in range(4):
            self.assertEqual(twins.RunCells(), 0)
            twins.GetSpeciesConcentrations()
            twins.GetIthSpeciesConcentration(3)
            twins.GetSpeciesLog10Gammas()
            twins.GetSpeciesLog10Molalities()
            for module in (twins.ours, twins.theirs):
                values = module.GetSpeciesConcentrations().reshape(-1, 12)
                mixed = (values + np.column_stack([inflow, values[:, :-1]])) / 2
                self.assertEqual(module.SpeciesConcentrations2Module(mixed.ravel()), 0)
        report = twins.ours.GetReport()
        self.assert_fast(report)
        self.assertEqual(report["output_solves"], 0)

    def test_columns_that_only_phreeqc_computes(self):
        twins = self.column(phases=1, kinetics=1)
        text = 'SELECTED_OUTPUT 3; -reset false; USER_PUNCH 3; 10 PUNCH SC, KIN_DELTA("Shrinking")'
        twins.RunString(True, False, False, text + ', "text"')
        report = twins.run(3)
        self.assert_fast(report)
        self.assertIn("SC", report["output_by_phreeqc"][0])

    def test_a_text_costs_one_solve(self):
        twins = self.column(phases=1)
        twins.RunString(True, False, False, 'USER_PUNCH 7; -headings a b; 10 PUNCH "text", MU')
        self.assertEqual(twins.run(3)["output_solves"], 1)

    def test_columns_that_remember_or_call_back(self):
        twins = self.column(phases=1)
        twins.run(1)
        calls = []
        twins.set_basic_callback(lambda x, y, text, cookie: calls.append(x) or x + len(calls) * 0)
        self.assertIn("calls back", str(twins.run(1)["left_to_phreeqc"]))
        self.assertGreaterEqual(len(calls), 24)
        text = 'USER_PUNCH 7; -headings sum; 10 PUT(GET(1) + TOT("Ca"), 1); 20 PUNCH GET(1)'
        twins.RunString(True, False, False, text)
        self.assertIn("keeps values", str(twins.run(2)["left_to_phreeqc"]))

    def test_printed_cells(self):
        twins = self.column(phases=1)
        for module, name in ((twins.ours, "ours"), (twins.theirs, "theirs")):
            module.SetFilePrefix(name)
        twins.OpenFiles()
        twins.SetPrintChemistryMask([0, 1] + [0] * 10)
        twins.run(2)
        twins.SetPrintChemistryOn(True, False, False)
        report = twins.run(2)
        twins.CloseFiles()
        self.assertEqual(report["left_to_phreeqc"], {"its chemistry is printed": 2})
        ours, theirs = (
            np.array(re.findall(r" pH += +(\S+)", Path(f"{name}.chem.txt").read_text()), float)
            for name in ("ours", "theirs")
        )
        self.assertEqual(len(ours), 2)
        assert_close(ours, theirs, "the printed pH")

    def test_selected_output_goes_on_and_off(self):
        twins = self.column(threads=2, phases=1)
        for on in (False, True, True, False, False, True):
            twins.SetSelectedOutputOn(on)
            twins.run(1)
            twins.GetSelectedOutput()
            twins.GetSelectedOutputColumnCount()
