"""The cache on real chemistry: bits, modes, audits, files."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import h5py
import numpy as np

from harness import app
from poet_tools.compare import compare
from poet_tools.run import Run

CASES = app.ROOT / "test" / "tests" / "cases"
SYSTEMS = app.ROOT / "bench" / "systems"
CACHE = "ReactiveTransport/Cache/"
TINY = (
    "Mesh/grid/nx=12",
    "Mesh/grid/ny=10",
    "Executioner/dt=1e6",
    "Executioner/num_steps=12",
    "ReactiveTransport/Snapshots/interval=4",
)


class CacheCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.runs = 0

    def run_inputs(self, inputs, *arguments, ranks=1):
        self.runs += 1
        base = self.folder / f"run{self.runs}"
        app.run("-i", *inputs, *arguments, f"Outputs/file_base={base}", ranks=ranks)
        return Run(base)

    def run_case(self, name, *arguments, ranks=1):
        return self.run_inputs([CASES / name / "input.i"], *arguments, ranks=ranks)

    def assert_same_bits(self, one, other):
        for step in one.steps:
            for name in one.fields:
                np.testing.assert_array_equal(one.field(name, step), other.field(name, step), name)


class Modes(CacheCase):
    def test_any_ranks_batches_and_locks_give_the_same_bits(self):
        first = self.run_case("exchange_column")
        self.assertGreater(first.report["cache"]["predictions"], 1000)
        batch = "ReactiveTransport/Chemistry/batch_size=2"
        for ranks, locking in [(2, "none"), (3, "bucket"), (2, "window")]:
            run = self.run_case("exchange_column", f"{CACHE}locking={locking}", batch, ranks=ranks)
            self.assert_same_bits(first, run)

    def test_nodes_on_plain_tcp_need_no_flag_and_give_the_same_bits(self):
        network = {
            "DHT_RANKS_PER_NODE": "1",
            "OMPI_MCA_btl": "tcp,self",
            "OMPI_MCA_btl_tcp_if_include": "lo",
        }
        short = "Executioner/num_steps=30"
        for setting in (f"{CACHE}tolerance=1e-3", f"{CACHE}tolerance=0"):
            first = self.run_case("exchange_column", short, setting)
            with mock.patch.dict(os.environ, network):
                run = self.run_case("exchange_column", short, setting, ranks=2)
            self.assert_same_bits(first, run)
            self.assertGreater(run.report["cache"]["hits"], 0)

    def test_no_tolerance_reuses_only_what_is_exact(self):
        off = self.run_case("exchange_column", f"{CACHE}mode=off")
        exact = self.run_case("exchange_column", f"{CACHE}tolerance=0", ranks=2)
        self.assertEqual(off.report["phreeqc_solves"], off.report["cell_updates"])
        self.assertLess(exact.report["phreeqc_solves"], off.report["phreeqc_solves"])
        self.assertEqual(compare(exact, off).error, 0)

    def test_the_equations_alone_use_no_table_and_are_audited(self):
        run = self.run_case("exchange_column", f"{CACHE}mode=equations", ranks=2)
        self.assertEqual(run.report["cache"]["predictions"], 0)
        self.assertEqual(run.report["cache"]["hits"] + run.report["equation_solves"], 4000)
        self.assertIn(run.report["phreeqc_solves"], range(1, 20))
        self.assertLess(
            compare(run, self.run_case("exchange_column", f"{CACHE}mode=off")).error, 1e-8
        )

    def test_a_zone_that_is_not_covered_gets_exact_matches_and_phreeqc(self):
        shutil.copytree(CASES / "exchange_column", case := self.folder / "case")
        with (case / "chemistry.pqi").open("a") as file:
            file.write("\nRATES\nLeak\n-start\n10 SAVE 1e-12 * SC * TIME\n-end\n")
            file.write("KINETICS 7\nLeak\n -formula NaCl 1\nEND\n")
        (zone,) = self.run_case("exchange_column", "Executioner/num_steps=1").report["equations"]
        given = (f"ReactiveTransport/Zones/{zone}/kinetics=7", "Executioner/num_steps=5")
        run = self.run_inputs([case / "input.i"], *given)
        self.assertIn("SC", run.report["equations"][zone]["reason"])
        self.assertEqual(run.report["equation_solves"], 0)
        self.assertGreater(run.report["cache"]["hits"], 100)
        off = self.run_inputs([case / "input.i"], *given, f"{CACHE}mode=off")
        self.assertEqual(compare(run, off).error, 0)

    def test_more_digits_cost_solves_and_lower_the_error(self):
        reference = CASES / "exchange_column" / "reference.csv"
        few, many = (
            self.run_case("exchange_column", f"{CACHE}mode=digits", f"{CACHE}digits={n}", ranks=2)
            for n in (3, 7)
        )
        self.assertLess(few.report["phreeqc_solves"], many.report["phreeqc_solves"])
        self.assertLess(compare(many, reference).error, 5e-5)
        self.assertGreater(compare(few, reference).error, 5e-5)

    def test_a_full_table_costs_no_accuracy(self):
        run = self.run_case("barite_lens", f"{CACHE}memory_per_rank=0.02", ranks=2)
        self.assertGreater(run.report["cache"]["evictions"], 0)
        self.assertLess(compare(run, CASES / "barite_lens" / "reference.csv").error, 1e-3)

    def test_unlike_systems_keep_the_tolerance_and_know_their_error(self):
        for system in ("acid", "softening", "trace_metals", "degassing", "coprecipitation"):
            with self.subTest(system):
                inputs = [SYSTEMS / "aquifer.i", SYSTEMS / f"{system}.i"]
                run = self.run_inputs(inputs, *TINY)
                error = compare(run, self.run_inputs(inputs, *TINY, f"{CACHE}mode=off")).error
                self.assertGreater(run.report["cache"]["predictions"], 50)
                self.assertLess(error, 1e-3)
                self.assertGreater(run.report["estimated_error"], error / 3)
                self.assertLess(max(run.report["mass_balance"].values()), 1e-9)

    def test_predictions_stop_where_oxygen_or_nitrate_runs_out(self):
        """No phase comes or goes at these kinks, and a fit across them is off by a tenth."""
        inputs = [SYSTEMS / "aquifer.i", SYSTEMS / "pyrite.i"]
        steps = "Executioner/num_steps=15"
        run = self.run_inputs(inputs, steps, f"{CACHE}tolerance=1e-2")
        error = compare(run, self.run_inputs(inputs, steps, f"{CACHE}mode=off", ranks=2)).error
        self.assertLess(error, 3 * run.report["estimated_error"])
        self.assertLess(error, 3e-3)


class Files(CacheCase):
    def setUp(self):
        super().setUp()
        self.case = self.folder / "case"
        shutil.copytree(CASES / "barite_lens", self.case)
        self.input = self.case / "input.i"
        self.file = self.folder / "solved states.h5"
        self.load = f"{CACHE}load='{self.file}'"
        self.first = self.run_inputs([self.input], f"{CACHE}save='{self.file}'", ranks=2)

    def refusal(self, *arguments):
        base = f"Outputs/file_base={self.folder / 'refused'}"
        result = app.run("-i", self.input, *arguments, base, ranks=2, expect_status=1)
        self.assertIn("*** ERROR ***", result.stderr)
        return " ".join(result.stderr.split())

    def test_a_related_run_needs_fewer_solves(self):
        related = "ReactiveTransport/Zones/aquifer/permeability=1.05e-12"
        cold = self.run_inputs([self.input], related)
        warm = self.run_inputs([self.input], related, self.load, ranks=3)
        self.assertLess(warm.report["equation_solves"], cold.report["equation_solves"])
        exact = self.run_inputs([self.input], related, f"{CACHE}mode=off")
        self.assertLess(compare(warm, exact).error, 1e-3)

    def test_a_repeated_run_needs_under_half_the_solves(self):
        cold = self.run_inputs([self.input])
        warm = self.run_inputs([self.input], self.load)
        self.assertLess(warm.report["equation_solves"], cold.report["equation_solves"] / 2)
        self.assertLess(compare(warm, cold).error, 1e-3)

    def test_a_file_saves_solves_where_a_mineral_runs_out_within_a_step(self):
        main = [app.ROOT / "examples" / "dolomite_2d" / "input.i"]
        steps, related = (
            "Executioner/num_steps=15",
            "ReactiveTransport/Zones/rock/permeability=1.3e-13",
        )
        self.run_inputs(main, "Executioner/num_steps=20", f"{CACHE}save='{self.file}'")
        cold = self.run_inputs(main, steps, related)
        warm = self.run_inputs(main, steps, related, self.load)
        self.assertLess(warm.report["equation_solves"], cold.report["equation_solves"])
        self.assertLess(compare(warm, cold).error, 1e-3)

    def test_a_file_of_format_1_loads(self):
        released = Path(__file__).parent / "format_1.h5"
        cold = self.run_case("exchange_column")
        warm = self.run_case("exchange_column", f"{CACHE}load={released}")
        self.assertLess(warm.report["equation_solves"], cold.report["equation_solves"])
        self.assertLess(compare(warm, CASES / "exchange_column" / "reference.csv").error, 1e-3)

    def test_only_phreeqcs_own_answers_are_exact_matches(self):
        exact = f"{CACHE}tolerance=0"
        cold = self.run_inputs([self.input], exact, self.load, f"{CACHE}save='{self.file}'")
        self.assertGreater(cold.report["phreeqc_solves"], cold.report["cell_updates"] / 2)
        warm = self.run_inputs([self.input], exact, self.load)
        self.assertEqual(warm.report["phreeqc_solves"], 0)
        self.assertEqual(compare(warm, cold).error, 0)

    def test_another_chemistry_is_refused_by_what_differs(self):
        database = "ReactiveTransport/Chemistry/database=wateq4f.dat"
        self.assertRegex(self.refusal(self.load, database), "differs in: .*database")
        chemistry = self.case / "chemistry.pqi"
        text = chemistry.read_text()
        chemistry.write_text(text.replace("10^-5.66", "10^-5.5"))
        self.assertRegex(self.refusal(self.load), "differs in: .*Celestite")
        chemistry.write_text(text.replace("-parms 0.01", "-parms 0.02"))
        self.assertRegex(self.refusal(self.load), "differs in: .*zone 'aquifer'")

    def test_bad_files_and_names_are_refused(self):
        self.assertIn("no such file", self.refusal(f"{CACHE}load=absent.h5"))
        self.assertIn("not a cache file", self.refusal(f"{CACHE}load={self.first.snapshot()}"))
        self.assertIn("is a folder", self.refusal(f"{CACHE}save={self.folder}"))
        digits = [f"{CACHE}{s}" for s in ("mode=digits", "digit_variables=Zr", "variable_digits=3")]
        self.assertIn("has no 'Zr'", self.refusal(*digits))
        with h5py.File(self.file, "r+") as file:
            file["states"][3, 9] += 1e-6
        self.assertIn("damaged, in row 3", self.refusal(self.load))
        with h5py.File(self.file, "r+") as file:
            file.attrs["format_version"] = 3
        self.assertIn("a later release", self.refusal(self.load))
        self.file.write_bytes(self.file.read_bytes()[:5000])
        self.assertIn("Cannot load the cache file", self.refusal(self.load))
