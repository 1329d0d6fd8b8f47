"""The tutorial, and a few steps of every example. `make verify` runs the examples whole."""

import os
import re
import shlex
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from harness import app
from poet_tools.run import Run

EXAMPLES = app.ROOT / "examples"
WHOLE = "POET_VERIFY" in os.environ
HOUR = 3600


class Examples(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        results = shutil.ignore_patterns("*_out*", "model")
        shutil.copytree(EXAMPLES, self.root / "examples", ignore=results)

    def execute(self, folder, *arguments):
        result = app.execute(arguments, folder, HOUR)
        self.assertEqual(result.returncode, 0, app.transcript(result))
        return result.stdout

    def check(self, name):
        folder = self.root / "examples" / name
        if (folder / "generate.py").exists():
            self.execute(folder, sys.executable, "generate.py", f"--cells={6500 if WHOLE else 200}")
        inputs = sorted(folder.rglob("*.i"))
        self.assertTrue(inputs)
        for file in inputs:
            steps = [] if WHOLE else ["Executioner/num_steps=2"]
            app.run("-i", file, *steps, ranks=2, timeout=HOUR)
            report = Run(file.with_name(file.stem + "_out")).report
            self.assertGreaterEqual(report["steps"], 2)
            self.assertLess(max(report["mass_balance"].values()), 1e-9)
        if WHOLE and (folder / "compare.py").exists():
            print(self.execute(folder, sys.executable, "compare.py"))

    def test_tutorial(self):
        text = (app.ROOT / "doc" / "tutorial.md").read_text()
        commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
        self.assertIn("mpiexec -n 2 poet-opt", commands)
        commands = commands.replace("mpiexec -n 2 poet-opt", shlex.join(app.command(ranks=2)))
        commands = commands.replace("poet-tools", shlex.join([sys.executable, "-m", "poet_tools"]))
        self.execute(self.root, "sh", "-ec", commands)

        folder = self.root / "tutorial"
        for picture in ("outflow", "profiles", "slab"):
            self.assertGreater((folder / f"{picture}.png").stat().st_size, 10_000)
        column = Run(folder / "input_out")
        self.assertLess(column.report["phreeqc_solves"], column.report["cell_updates"] / 2)
        # Of PHREEQC's own run of the file, in mol/kg
        self.assertAlmostEqual(column.series["cell40_K"].max() / 1.1095e-3, 1, delta=0.05)
        calcium = Run(folder / "slab").field("Ca").reshape(8, 40)
        self.assertGreater(calcium[0, 0], 100 * calcium[-1, 0])


# The examples that need MOOSE or MODFLOW have tests of their own
for example in sorted(EXAMPLES.iterdir()):
    if example.is_dir() and not example.name.startswith(("moose_", "farm_")):
        setattr(Examples, f"test_{example.name}", lambda self, name=example.name: self.check(name))
