"""Starts Peacock on an input of POET: start_peacock.py input.i [Peacock's options]."""

import functools
import importlib
import os
import subprocess
import sys
import types
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def find_pyhit() -> None:
    """Peacock reads and writes the input with MOOSE's own parser."""
    if moose := os.environ.get("MOOSE_DIR"):
        sys.path.append(str(Path(moose) / "python"))
    try:
        importlib.import_module("pyhit")
    except ImportError as error:
        sys.exit(f"Peacock needs MOOSE's pyhit: {error}. Set MOOSE_DIR to a MOOSE that is built.")


def suit_older_vtk() -> None:
    """In ParaView 5.11, the mapper that can colour blocks has another name and module."""
    core = importlib.import_module("vtkmodules.vtkRenderingCore")
    opengl = importlib.import_module("vtkmodules.vtkRenderingOpenGL2")
    if not hasattr(core.vtkCompositePolyDataMapper, "SetCompositeDataDisplayAttributes"):
        vars(core)["vtkCompositePolyDataMapper"] = opengl.vtkCompositePolyDataMapper2


def show_errors() -> None:
    """The Execute tab reads only the standard output of a run."""
    executor = importlib.import_module("peacock_trame.app.executor")
    merged = functools.partial(subprocess.Popen, stderr=subprocess.STDOUT)
    vars(executor)["subprocess"] = types.SimpleNamespace(**{**vars(subprocess), "Popen": merged})


def main() -> None:
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        sys.exit(__doc__)
    file = Path(sys.argv[1]).resolve()
    find_pyhit()
    suit_older_vtk()
    show_errors()
    # Of two -E, the last counts
    sys.argv[1:2] = ["-I", str(file), "-E", str(ROOT / "poet-opt")]
    importlib.import_module("peacock_trame.app.main").main()


if __name__ == "__main__":
    main()
