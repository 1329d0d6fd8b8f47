"""PhreeqcRM's classes, with POET's table and equations behind RunCells.

`import poet_reactor as phreeqcrm` is all that a program needs to change. The modules `phreeqcrm`
and `yamlphreeqcrm` in this package are built from PhreeqcRM's source package.
"""

import sys
from pathlib import Path

from . import yamlphreeqcrm
from .phreeqcrm import (
    IRM_BADINSTANCE,
    IRM_BADVARTYPE,
    IRM_FAIL,
    IRM_INVALIDARG,
    IRM_INVALIDCOL,
    IRM_INVALIDROW,
    IRM_OK,
    IRM_OUTOFMEMORY,
    BMIPhreeqcRM,
    BoolVector,
    DoubleVector,
    IntVector,
    PhreeqcRM,
    State,
    StringVector,
    has_mpi,
    has_openmp,
)
from .yamlphreeqcrm import YAMLPhreeqcRM

__all__ = [
    "IRM_BADINSTANCE",
    "IRM_BADVARTYPE",
    "IRM_FAIL",
    "IRM_INVALIDARG",
    "IRM_INVALIDCOL",
    "IRM_INVALIDROW",
    "IRM_OK",
    "IRM_OUTOFMEMORY",
    "BMIPhreeqcRM",
    "BoolVector",
    "DoubleVector",
    "IntVector",
    "PhreeqcRM",
    "State",
    "StringVector",
    "YAMLPhreeqcRM",
    "database",
    "has_mpi",
    "has_openmp",
    "replace_phreeqcrm",
    "yamlphreeqcrm",
]


def database(name: str = "phreeqc.dat") -> str:
    """The path of one of the databases that come with PhreeqcRM."""
    folder = Path(__file__).parent / "databases"
    if not (folder / name).is_file():
        known = ", ".join(sorted(file.name for file in folder.glob("*.dat")))
        raise FileNotFoundError(f"There is no database {name}. The package has {known}.")
    return str(folder / name)


def replace_phreeqcrm() -> None:
    """Makes every later `import phreeqcrm`, such as mf6rtm's, give this package."""
    for part in ("", ".phreeqcrm", ".yamlphreeqcrm"):
        sys.modules["phreeqcrm" + part] = sys.modules[__name__ + part]
