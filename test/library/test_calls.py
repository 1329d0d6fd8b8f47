"""Each call of the two classes beside PyPI's phreeqcrm, with right and with wrong arguments."""

import contextlib
import inspect
from pathlib import Path

import numpy as np
from twins import CHEMISTRY, Twins, TwinTest, assert_close, phreeqcrm, poet_reactor

from harness.streams import quiet

CELLS = 12
ONES, HALVES, SHORT = np.ones(CELLS), [0.5] * CELLS, [1.0]
FLAG = [(True,), (False,), (1,)]
FIELD = [(HALVES,), (tuple(ONES),), (np.ones(2 * CELLS)[::2],), (ONES,), (SHORT,), (["a"],)]
UNITS = [(-1,), (0,), (3,), (4,), (1.5,), (1,), (2,)]
NUMBERS = [([1] * CELLS,), (np.full(CELLS, 1),), ([99] * CELLS,), ([1.5] * CELLS,)]
MIXTURE = [([0, 1], [2, -1], [0.3, 1.0]), ([0], [2], [])]
EVERYTHING = np.repeat([1] * 7, CELLS)

# The arguments of each call. One that is not listed takes none.
ARGUMENTS = {
    "AddOutputVars": [("SolutionProperties", "false")],
    "Char2TrimString": [(" text ",)],
    "CreateMapping": [(list(range(CELLS)),), ([0],)],
    "DecodeError": [(-3,), (-99,), (0,)],
    "DumpModule": [(False, False), (True, False), (True, True)],
    "ErrorHandler": [(0, "text")],
    "ErrorMessage": [("text",), ("text", False)],
    "FileExists": [(CHEMISTRY,), ("none",)],
    "FileRename": [("none", "other", "third")],
    "GetDoubleVector": [("text",)],
    "GetGridCellCountYAML": [("none.yaml",)],
    "GetIntVector": [("text",)],
    "GetIthConcentration": [(5,), (-1,), (99,)],
    "GetIthSpeciesConcentration": [(5,), (-1,), (999,)],
    "GetNthSelectedOutputUserNumber": [(1,), (-1,), (9,)],
    "InitialPhreeqc2Concentrations": [([0, 2],), ([-1],), ([99],)],
    "InitialPhreeqc2Concentrations_mix": MIXTURE,
    "InitialPhreeqc2Module": [(EVERYTHING,), ([1],), (np.full(7 * CELLS, 99),)],
    "InitialPhreeqc2Module_mix": [
        (EVERYTHING, np.repeat([2, *[-1] * 6], CELLS), [0.5] * 7 * CELLS),
        (EVERYTHING, [1], SHORT),
    ],
    "InitialPhreeqc2SpeciesConcentrations": [([0, 2],)],
    "InitialPhreeqc2SpeciesConcentrations_mix": MIXTURE,
    "InitialPhreeqcCell2Module": [(1, [0, 3]), (99, [0])],
    "InitializeYAML": [("",)],
    "Int2IrmResult": [(-3, False), (2, True), (2, False)],
    "ReturnHandler": [(0, "text"), (-3, "text")],
    "RunFile": [(False, True, False, CHEMISTRY), (True, True, True, "none")],
    "RunString": [(True, False, True, "TITLE a"), (True, False, False, "SOLUTION 77; pH a")],
    "SetComponentH2O": [(True,), ("a",)],
    "SetCurrentSelectedOutputUserNumber": [(-1,), (5,), (7,)],
    "SetDumpFileName": [("",), ("dump",)],
    "SetErrorHandlerMode": [(-1,), (3,), (0,)],
    "SetErrorOn": [(False,)],
    "SetFilePrefix": [("",), ("run",)],
    "SetGasPhaseVolume": [(HALVES,), (-ONES,)],
    "SetIthConcentration": [(-1, ONES), (99, ONES)],
    "SetIthSpeciesConcentration": [(-1, ONES), (999, ONES)],
    "SetNthSelectedOutput": [(-1,), (5,), (0,)],
    "SetPrintChemistryMask": [([1] * CELLS,), ([1],)],
    "SetPrintChemistryOn": [(True, False, True), (False, False, False)],
    "SetRebalanceFraction": [(0.2,), (-1,)],
    "SetScreenOn": [(False,)],
    "SetSpeciesSaveOn": [(False,), (True,)],
    "SetTemperature": [(20 * ONES,), (SHORT,)],
    "SetUnitsSolution": UNITS,
    "UseSolutionDensityVolume": FLAG,
    **{f"{kind}Message": [("text\n",)] for kind in ("Log", "Output", "Screen", "Warning")},
    **{f"Set{name}": FLAG for name in ("PartitionUZSolids", "RebalanceByCell")},
    "SetSelectedOutputOn": [(False,), (True,)],
    **{f"SetTime{name}": [(-1,), ("a",), (100.0,)] for name in ("", "Step", "Conversion")},
    **{f"State{name}": [(1,), (-1,)] for name in ("Save", "Apply", "Delete")},
    **{
        f"Set{name}": FIELD
        for name in ("Density", "DensityUser", "Porosity", "Pressure", "RepresentativeVolume")
    },
    **{f"Set{name}": FIELD for name in ("Saturation", "SaturationUser")},
    **{
        f"SetUnits{name}": UNITS
        for name in ("Exchange", "GasPhase", "Kinetics", "PPassemblage", "SSassemblage", "Surface")
    },
    **{
        f"Initial{name}2Module": NUMBERS
        for name in ("Solutions", "EquilibriumPhases", "Exchanges", "Surfaces", "GasPhases")
    },
    **{f"Initial{name}2Module": NUMBERS for name in ("SolidSolutions", "Kinetics")},
}
# These take what a getter gives
GETTERS = {
    "SetConcentrations": "GetConcentrations",
    "SetGasCompMoles": "GetGasCompMoles",
    "SpeciesConcentrations2Module": "GetSpeciesConcentrations",
}
# These have tests of their own, or need pointers, which Python cannot give
APART = {"LoadDatabase", "set_basic_callback", "set_mpi_worker_callback", "GetIndex", "GetInstance"}
APART |= {"CreateReactionModule", "DestroyReactionModule", "CleanupReactionModuleInstances"}
APART |= {"GetDensity", "GetSaturation", "Concentrations2Utility", "SetMpiWorkerCallbackFortran"}


def public(kind):
    names = [name for name in dir(kind) if callable(getattr(kind, name)) and name[0] != "_"]
    return [name for name in names if "SWIG" not in name and not name.endswith("_bool_vector")]


class Calls(TwinTest):
    def test_the_same_names_and_parameters(self):
        for name in dir(phreeqcrm):
            self.assertTrue(name[0] == "_" or hasattr(poet_reactor, name), name)
        for kind in ("PhreeqcRM", "BMIPhreeqcRM", "YAMLPhreeqcRM"):
            ours, theirs = getattr(poet_reactor, kind), getattr(phreeqcrm, kind)
            for name in public(theirs):
                own, other = (inspect.signature(getattr(one, name)) for one in (ours, theirs))
                self.assertEqual(own, other, name)
        with self.assertRaisesRegex(AttributeError, "RunAllCells"):
            poet_reactor.PhreeqcRM(1, 1).RunAllCells()

    def test_each_call_between_two_steps(self):
        twins = self.column(threads=2, prepare=lambda t: t.SetSpeciesSaveOn(True))
        twins.InitialPhreeqc2Module(EVERYTHING)
        twins.SetRebalanceFraction(0)  # which would follow the clock
        twins.run(1)
        twins.StateSave(9)
        for name in sorted(set(public(phreeqcrm.PhreeqcRM)) - APART):
            with self.subTest(name), quiet():
                if name in GETTERS:
                    right = [(getattr(twins, GETTERS[name])(),)]
                else:
                    right = ARGUMENTS.get(name, [()])
                for arguments in right:
                    try:
                        getattr(twins, name)(*arguments)
                    except TypeError:
                        self.assertNotEqual(arguments, (), "It needs arguments.")
                        self.assertGreater(len(right), 1)
                    twins.GetErrorString()
                with self.assertRaises(TypeError):
                    getattr(twins, name)(*[object()] * 6)
                if not name.startswith("Get"):
                    twins.read()
                    twins.run(1, 600)
            if name.startswith(("Initial", "SetGas")):
                twins.StateApply(9)
                twins.run(1, 600)
        report = twins.ours.GetReport()
        self.assertLess(report["phreeqc_solves"], 0.3 * report["cell_updates"], report)

    def test_calls_that_come_too_early(self):
        twins = Twins(4)
        twins.SetErrorOn(False)
        for name in ("RunCells", "FindComponents", "GetSelectedOutput", "GetDensityCalculated"):
            with self.subTest(name), quiet():
                getattr(twins, name)()
                twins.GetErrorString()
        with quiet():
            for database in ("none.dat", "", CHEMISTRY):
                self.assertEqual(twins.LoadDatabase(database), poet_reactor.IRM_FAIL)

    def test_components_one_by_one(self):
        twins = self.column(exchange=1)
        twins.run(1)
        for i in range(twins.GetComponentCount()):
            twins.SetIthConcentration(i, np.roll(twins.GetIthConcentration(i), 1))
        twins.RunCells()
        twins.read()

    def test_errors_where_phreeqcrm_would_crash(self):
        module = self.column(gas=1, prepare=lambda t: t.SetSpeciesSaveOn(True)).ours
        calls = [(name, SHORT) for name in (*GETTERS, "SetGasPhaseVolume")]
        calls += [("InitialKinetics2Module", [1]), ("SetIthConcentration", 0, SHORT)]
        calls += [("InitialPhreeqcCell2Module", 1, [CELLS])]
        for name, *arguments in calls:
            self.assertEqual(getattr(module, name)(*arguments), poet_reactor.IRM_INVALIDARG)
            self.assertIn(name, module.GetErrorString())
        module.SetErrorHandlerMode(1)
        with self.assertRaises(RuntimeError):
            module.SetUnitsSolution(9)
        with self.assertRaisesRegex(RuntimeError, "at least one cell"):
            poet_reactor.PhreeqcRM(0, 1)
        empty = poet_reactor.PhreeqcRM(2, 1)
        empty.SetErrorOn(False)
        self.assertEqual(empty.SetConcentrations([]), poet_reactor.IRM_INVALIDARG)
        for name in ("GetConcentrations", "GetSolutionVolume", "GetViscosity"):
            self.assertEqual(len(getattr(empty, name)()), 0)


class Bmi(TwinTest):
    def setUp(self):
        super().setUp()
        for package in (phreeqcrm, poet_reactor):
            yaml = package.YAMLPhreeqcRM()
            yaml.YAMLSetGridCellCount(CELLS)
            yaml.YAMLThreadCount(1)
            yaml.YAMLSetUnitsSolution(2)
            yaml.YAMLSetPorosity([0.3] * CELLS)
            yaml.YAMLLoadDatabase(poet_reactor.database())
            yaml.YAMLRunFile(True, True, True, CHEMISTRY)
            yaml.YAMLRunString(True, False, True, "DELETE; -all")
            yaml.YAMLAddOutputVars("SaturationIndices", "Calcite Gypsum")
            yaml.YAMLAddOutputVars("SolutionActivities", "Ca+2")
            yaml.YAMLFindComponents()
            yaml.YAMLInitialPhreeqc2Module(EVERYTHING)
            yaml.YAMLRunCells()
            yaml.YAMLSetTimeStep(3600.0)
            yaml.WriteYAMLDoc(f"{package.__name__}.yaml")
        self.assertEqual(*(file.read_text() for file in Path().glob("*.yaml")))
        self.twins = Twins(CELLS, kind="BMIPhreeqcRM")
        with self.assertRaisesRegex(RuntimeError, "initialize first"):
            self.twins.update()
        self.twins.initialize("poet_reactor.yaml")

    def value(self, name):
        count = self.twins.get_var_nbytes(name) // max(self.twins.get_var_itemsize(name), 1)
        return self.twins.get_value(name, np.zeros(max(count, 1), self.twins.get_var_type(name)))

    def test_every_variable(self):
        twins = self.twins
        for _ in range(3):
            twins.advect()
            twins.update()
        for name in twins.get_output_var_names():
            with self.subTest(name):
                twins.get_var_units(name)
                twins.get_var_location(name)
                twins.get_var_grid(name)
                self.value(name)
        for name in twins.get_input_var_names():
            if name not in ("NthSelectedOutput", "SaturationUser", "DensityUser"):
                twins.set_value(name, self.value(name))
        twins.update_until(5 * 3600.0)
        twins.read()
        self.assert_fast(twins.ours.GetReport())
        twins.finalize()

    def test_a_variable_costs_no_solve_for_the_sake_of_another(self):
        self.twins.update()
        self.value("solution_ph")
        self.value("kinetic_reaction_delta_moles_Shrinking")
        self.assertEqual(self.twins.ours.GetReport()["output_solves"], 0)
        self.value("solution_specific_conductance")
        self.assertEqual(self.twins.ours.GetReport()["output_solves"], CELLS)

    def test_pointers_follow_the_run(self):
        twins = self.twins
        names = twins.get_pointable_var_names()
        pointers = {n: (twins.ours.get_value_ptr(n), twins.theirs.get_value_ptr(n)) for n in names}
        for step in range(3):
            twins.advect()
            twins.set_value("Temperature", np.linspace(10, 30 + step, CELLS))
            twins.update()
            for name, (ours, theirs) in pointers.items():
                assert_close(ours, theirs, name, max(ours.size // CELLS, 1) if name != "Gfw" else 1)
        twins.get_value_at_indices("Temperature", np.zeros(2), [1, 5])
        twins.set_value_at_indices("Porosity", [0], [0.2])

    def test_the_other_calls_and_wrong_ones(self):
        twins = self.twins
        own = set(public(phreeqcrm.BMIPhreeqcRM)) - set(public(phreeqcrm.PhreeqcRM))
        for name in sorted(own):
            if name.startswith("get_grid"):
                for grid in (0, 1):
                    with contextlib.suppress(TypeError, NotImplementedError):
                        getattr(twins, name)(grid)
            elif (name.startswith("get_") and "va" not in name) or name.endswith("_var_names"):
                getattr(twins, name)()
        twins.add_output_vars("Gases", "false")
        with quiet():
            twins.set_value("Porosity", np.ones(3))
            for call in (("get_value_ptr", "solution_ph"), ("set_value", "Gfw", self.value("Gfw"))):
                with contextlib.suppress(RuntimeError):
                    getattr(twins, call[0])(*call[1:])
            with self.assertRaises(RuntimeError):
                Twins(CELLS, kind="BMIPhreeqcRM").initialize("none.yaml")
        with self.assertRaisesRegex(RuntimeError, "GetVarUnits"):  # which ends PhreeqcRM's process
            twins.ours.get_var_units("none")
