"""${name} in a PHREEQC file."""

import numpy as np
from ensemble_case import CACHE, EnsembleCase

from harness import app
from poet_tools.errors import PoetError
from poet_tools.from_phreeqc import convert
from poet_tools.run import Run


class Values(EnsembleCase):
    def simulate(self, *arguments, status=0):
        short = () if "--recover" in arguments else ("Executioner/num_steps=3",)
        result = app.run(
            "-i", self.input, *short, *arguments, cwd=self.folder, expect_status=status
        )
        return result.stdout + result.stderr if status else Run(self.folder / "input_out")

    def test_a_value_gives_the_bits_of_the_number_written_in_its_place(self):
        run = self.simulate("log_k=1.2345678901234567", "rate=3.0000000000000004e-09")
        self.assertEqual(run.report["phreeqc_values"]["log_k"], "1.2345678901234567")
        self.assertIn(str(self.folder / "exchanger.pqi"), run.report["inputs"])
        given = run.series
        self.edit("exchanger.pqi", "${log_k}", "1.2345678901234567")
        self.edit("chemistry.pqi", "${rate}", "3.0000000000000004e-09")
        self.edit("input.i", "\nrate = 2e-9", "")
        self.edit("input.i", "\nlog_k = 0.9", "")
        written = self.simulate().series
        for name in ("outlet_Ca", "outlet_Sr"):
            np.testing.assert_array_equal(given[name], written[name])

    def test_a_value_may_name_an_included_file_or_stand_in_a_database(self):
        expected = self.simulate().series["outlet_Sr"]
        self.edit("chemistry.pqi", "INCLUDE$ exchanger.pqi", "INCLUDE$ ${part}.pqi")
        (self.folder / "empty.pqi").write_text("")
        np.testing.assert_array_equal(self.simulate("part=exchanger").series["outlet_Sr"], expected)
        database = Run(self.folder / "input_out").report["database"]["file"]
        with open(database, "rb") as bundled:
            text = bundled.read().split(b"\nRATES")[0]
        (self.folder / "own.dat").write_bytes(text + b"\nINCLUDE$ exchanger.pqi\n")
        own = self.simulate("part=empty", "ReactiveTransport/Chemistry/database=./own.dat")
        np.testing.assert_allclose(own.series["outlet_Sr"], expected, rtol=1e-9)

    def test_what_phreeqc_would_misread_is_refused_with_its_line(self):
        for value in ("''", "0,9", "'1;2'"):
            with self.subTest(value):
                self.assertIn("exchanger.pqi:3: ", self.simulate(f"log_k={value}", status=1))
        self.edit("exchanger.pqi", "${log_k}", "${log_k")
        self.assertIn("exchanger.pqi:3: The '${' is never closed", self.simulate(status=1))

    def test_checkpoints_and_cache_files_see_the_values(self):
        self.simulate("Outputs/checkpoint=true", f"{CACHE}save=table.h5")
        for value, named in (("log_k=0.90000001", "EXCHANGE_SPECIES"), ("rate=3e-9", "near")):
            with self.subTest(value):
                self.assertIn(named, self.simulate(value, "--recover", status=1))
                self.assertIn(named, self.simulate(value, f"{CACHE}load=table.h5", status=1))

    def test_the_converter_says_what_to_do(self):
        with self.assertRaisesRegex(PoetError, "exchanger.pqi:3: PHREEQC itself cannot read"):
            convert(self.folder / "chemistry.pqi", self.folder / "converted.i")
