"""POET in other applications, and MOOSE's modules in POET: check.py NAME."""

import sys
from pathlib import Path

from numpy.testing import assert_array_equal

from harness import app
from poet_tools import Run

COLUMN = ["-i", "../moose/column.i"]
METHOD = app.PROGRAM.name.rpartition("-")[2]


def run_other(name, *arguments):
    """It must also end well, and give the bits of POET's own program."""
    program = app.ROOT / "build/moose" / METHOD / f"{name}-app"
    base = f"Outputs/file_base={name}_out"
    result = app.execute(app.command(*COLUMN, base, *arguments, program=program))
    assert result.returncode == 0, app.transcript(result)
    app.run(*COLUMN, f"Outputs/file_base={name}_own_out")
    assert Run(f"{name}_out").field("Ca").max() > 1e-4
    assert_array_equal(Run(f"{name}_out").field("Ca"), Run(f"{name}_own_out").field("Ca"))


def loading():
    library = f"Problem/library_path={app.ROOT / 'lib'}"
    run_other("loading", "Problem/register_objects_from=PoetApp", library)


def listing():
    run_other("listing")


def moose_dir():
    return Path((app.ROOT / "build/host").read_text().strip())


def switches():
    """`make` is only asked what it would do."""

    def make(*settings):
        command = ["make", "-n", "V=1", f"MOOSE_DIR={moose_dir()}", f"METHOD={METHOD}", *settings]
        result = app.execute(command, app.ROOT)
        return result.stdout + result.stderr

    assert "libmoose-other.so is missing" in make("METHOD=other")
    assert "X(PorousFlowApp)" in make("POROUS_FLOW=yes")
    assert "X(PorousFlowApp)" not in make("POROUS_FLOW=no")
    other = Path("petsc_out_other").resolve()
    (other / "lib/pkgconfig").mkdir(parents=True, exist_ok=True)
    (other / "petscconf.h").touch()
    package = f"Name: PETSc\nDescription: another\nVersion: 3\nCflags: -I{other}\n"
    (other / "lib/pkgconfig/PETSc.pc").write_text(package)
    assert "is not the PETSc of this MOOSE" in make(f"PETSC_DIR={other}", "PETSC_ARCH=")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
