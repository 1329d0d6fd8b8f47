"""C and Fortran programs against the installed library, and the Python package as it is shipped."""

import json
import os
import re
import shlex
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from twins import CHEMISTRY, Twins, assert_close, phreeqcrm, poet_reactor

from harness import app

HERE = Path(__file__).parent
README = (app.ROOT / "README.md").read_text()
CALCIUM = 20.10651  # mg/L: what its example prints with PyPI's phreeqcrm


def output(*command, cwd=None, timeout=300):
    result = app.execute([*map(str, command)], cwd, timeout)
    assert result.returncode == 0, app.transcript(result)
    return result.stdout


def run_readme(*python):
    """Its example, from a folder outside the checkout."""
    example = re.search(r"```python\n(import poet_reactor.*?)```", README, re.S)[1]
    assert len(example.splitlines()) <= 10
    with tempfile.TemporaryDirectory() as folder:
        printed = output(*python, "-c", example, cwd=folder)
    assert abs(float(printed) / CALCIUM - 1) < 1e-4, printed


@unittest.skipUnless(phreeqcrm, "needs PyPI's phreeqcrm")
class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = Path(folder.name)
        output("make", "-o", "library", "install-library", f"PREFIX={cls.prefix}", cwd=app.ROOT)

        twins = Twins(30)
        twins.SetUnitsSolution(2)
        twins.UseSolutionDensityVolume(False)  # so that the table serves
        twins.SetPorosity([0.2] * 10 + [0.1] * 20)
        twins.CreateMapping(list(range(29, -1, -1)))
        twins.load()
        twins.fill(phases=1, exchange=1, kinetics=[-1] * 29 + [2])
        twins.SetPressure([1] * 25 + list(range(25, 30)))
        twins.run(20)
        twins.SetCurrentSelectedOutputUserNumber(1)
        cls.stock = twins.theirs

    def check(self, compiler, source, library, ranks=1):
        search = f"PKG_CONFIG_PATH={self.prefix}/lib/pkgconfig"
        flags = shlex.split(output("env", search, "pkg-config", "--cflags", "--libs", library))
        program = self.prefix / "column"
        output(compiler, "-Wall", "-Werror", HERE / source, "-o", program, *flags, cwd=self.prefix)
        command = app.command(poet_reactor.database(), CHEMISTRY, program=program, ranks=ranks)
        found = json.loads(output(*command, cwd=self.prefix))

        stock = self.stock.GetConcentrations()
        assert_close(np.array(found["concentrations"]), stock, source, len(stock) // 30)
        if "output" in found:
            stock = self.stock.GetSelectedOutput()
            assert_close(np.array(found["output"], float), stock, source, len(stock) // 30)
            calcite = list(self.stock.GetSelectedOutputHeadings()).index("Calcite")
            assert_close(found["dumped"], float(stock[30 * calcite + 25]), "the dump")
        report = found["report"]
        self.assertEqual(report["tolerance"], 2e-4)
        self.assertEqual(report["cell_updates"], 600)
        self.assertEqual(report["left_to_phreeqc"], {"the equations do not cover it": 20})
        self.assertGreater(report["cache"]["hits"], 100)
        return output("ldd", program)

    def test_c(self):
        self.assertNotRegex(self.check("cc", "column.c", "poet_reactor"), "mpi|hdf5|petsc|fortran")

    def test_fortran(self):
        self.check("gfortran", "column.F90", "poet_reactor")

    def test_c_on_three_ranks(self):
        self.check("mpicc", "column.c", "poet_reactor_mpi", 3)

    def test_fortran_on_two_ranks(self):
        self.check("mpifort", "column.F90", "poet_reactor_mpi", 2)


class Package(unittest.TestCase):
    def test_the_readme_example(self):
        run_readme("env", f"PYTHONPATH={Path(poet_reactor.__file__).parents[1]}", sys.executable)

    @unittest.skipUnless(os.environ.get("POET_VERIFY"), "compiles all again; `make verify` runs it")
    def test_it_installs_from_a_git_url_and_from_a_wheel(self):
        with tempfile.TemporaryDirectory() as scratch:
            alone = ["env", "-u", "PYTHONPATH", "-u", "PHREEQCRM_DIR", "-u", "MAKEFLAGS"]
            alone += ["-u", "PIP_NO_CACHE_DIR", f"PIP_CACHE_DIR={scratch}/cache"]
            commit = output("git", "rev-parse", "HEAD", cwd=app.ROOT).strip()
            source = f"git+{app.ROOT.as_uri()}@{commit}"
            for name in ("from_git", "from_wheel"):
                python = Path(scratch, name, "bin/python")
                output(sys.executable, "-m", "venv", Path(scratch, name))
                output(*alone, python, "-m", "pip", "install", source, cwd=scratch, timeout=3000)
                run_readme(*alone, python)
                # pip keeps the wheel that it has built of a commit
                (source,) = Path(scratch, "cache").rglob("poet_reactor-*.whl")
