"""One member as a function, and as PEST++ calls it."""

import os
import shutil
import sys
import unittest

import numpy as np
from ensemble_case import CACHE, EnsembleCase

from harness import app
from poet_tools import PoetError, Run, run_member

VALUES = {
    "rate": 2e-9,
    "log_k": 0.9,
    "sites": 0.002,
    "dispersivity": 0.15,
    "porosity": 0.25,
    "permeability": 1e-11,
}
TIMES = 1e4 * np.arange(1, 16)
SCIPYS_STEP = 1.5e-8


class Member(EnsembleCase):
    def observe(self, values):
        values = {"Executioner/num_steps": 15, **values}
        series = run_member(self.input, values, times=TIMES, program=app.PROGRAM)
        return np.concatenate([series["outlet_Ca"], series["outlet_Sr"]])

    def check_derivatives(self, names, more, reference_mode="equations"):
        """Each is nudged towards the next count of substeps."""
        start = self.observe(more)
        exact = {**more, f"{CACHE}mode": reference_mode}
        exact_start = start if reference_mode == "equations" else self.observe(exact)
        for name in names:
            with self.subTest(name):
                sign = -1 if name == "porosity" else 1
                fine = self.observe({**more, name: VALUES[name] * (1 + sign * SCIPYS_STEP)})
                coarse = self.observe({**exact, name: VALUES[name] * (1 + sign * 1e-3)})
                slope = (coarse - exact_start) / 1e-3
                error = np.linalg.norm((fine - start) / SCIPYS_STEP - slope)
                self.assertLess(error, 5e-3 * np.linalg.norm(slope))

    def test_derivatives_at_scipys_step(self):
        self.check_derivatives(["rate", "log_k", "dispersivity", "permeability"], {})

    @unittest.skipUnless("POET_VERIFY" in os.environ, "long")
    def test_derivatives_are_those_of_phreeqc(self):
        self.check_derivatives(VALUES, {}, "off")

    def test_neither_a_new_mineral_nor_an_audit_makes_results_jump(self):
        """Dolomite sets in within a step. At the fine tolerance, audits tighten the integrator."""
        for model, steps, tolerance in (
            (app.ROOT / "examples" / "dolomite_2d", 1, 1e-3),
            (app.ROOT / "test" / "tests" / "cases" / "dolomite_column", 30, 1e-5),
        ):
            fields = []
            for nudge in (0, SCIPYS_STEP, 1e-6):
                app.run(
                    *("-i", model / "input.i", f"{CACHE}mode=equations"),
                    *(f"{CACHE}tolerance={tolerance}", f"Executioner/num_steps={steps}"),
                    f"Executioner/dt={8e5 * (1 + nudge)!r}",
                    f"Outputs/file_base={self.folder / 'out'}",
                )
                fields.append(Run(self.folder / "out").field("Dolomite"))
            slope = (fields[2] - fields[0]) / 1e-6
            error = np.linalg.norm((fields[1] - fields[0]) / SCIPYS_STEP - slope)
            self.assertLess(error, 0.01 * np.linalg.norm(slope), model.name)

    def test_faults_are_named(self):
        for values, more, message in (
            ({"porosity": 2}, {}, "(?s)With porosity=2: .*porosity"),
            ({"rate": float("nan")}, {}, "cannot be nan"),
            ({"Executioner/num_steps": 1}, {"times": [2e4]}, "no value at 20000 s"),
            ({"Executioner/num_steps": 1}, {"names": ["Zn"]}, "no column 'Zn'"),
            ({"Executioner/num_steps": 10**7}, {"timeout": 0.01}, "longer than 0.01 s"),
        ):
            with self.subTest(message), self.assertRaisesRegex(PoetError, message):
                run_member(self.input, values, program=app.PROGRAM, **more)

    def test_the_command_for_pest_keeps_all_digits_and_leaves_no_old_results(self):
        table, output = self.folder / "values.csv", self.folder / "results.txt"
        command = [sys.executable, "-m", "poet_tools", "member", str(self.input), str(table)]
        command += ["Executioner/num_steps=15", "--program", str(app.PROGRAM), "-o", str(output)]
        command += ["--names", "outlet_Ca", "outlet_Sr", "--times", *map(str, TIMES)]
        table.write_text("rate,log_k\n   2.0000000300000001D-09,   9.000000000000000E-01\n")
        result = app.execute([*command, "--instructions", "results.ins"], self.folder)
        self.assertEqual(result.returncode, 0, app.transcript(result))
        written = np.loadtxt(output, skiprows=1, usecols=2)
        np.testing.assert_array_equal(written, self.observe({"rate": 2.00000003e-9}))
        instructions = (self.folder / "results.ins").read_text().splitlines()
        self.assertEqual(instructions[:3], ["pif ~", "l1", "l1 w w !outlet_ca_1!"])
        table.write_text("porosity\n2\n")
        self.assertEqual(app.execute(command).returncode, 1)
        self.assertFalse(output.exists())

    def test_the_example_recovers_its_parameters(self):
        example = shutil.copytree(app.ROOT / "examples" / "calibration", self.folder / "example")
        script = ["env", f"POET_OPT={app.PROGRAM}", sys.executable, "calibrate.py"]
        result = app.execute(script, example)
        self.assertEqual(result.returncode, 0, app.transcript(result))
        self.assertRegex(
            result.stdout, r"log_k = 0\.9(49|50)\d*, .*\ndispersivity = 0\.00(79[5-9]|80[0-4])"
        )
        self.assertGreater((example / "input_out_fit.png").stat().st_size, 10_000)

    @unittest.skipUnless("POET_VERIFY" in os.environ, "long")
    def test_derivatives_under_other_methods(self):
        for path, value in (
            ("Transport/scheme", "tvd"),
            ("Transport/substeps", "local"),
            ("Coupling/splitting", "second_order"),
        ):
            with self.subTest(path):
                self.check_derivatives(VALUES, {f"ReactiveTransport/{path}": value})
