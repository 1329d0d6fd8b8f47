"""Read, compare, plot and watch POET runs.

Reading and comparing need neither matplotlib nor xarray, which load when they are used.
"""

from poet_tools.dataset import open_run
from poet_tools.ensemble import run_ensemble
from poet_tools.errors import PoetError
from poet_tools.member import run_member
from poet_tools.run import Run

__version__ = "0.1.0"  # that of include/model/Version.h
__all__ = ["PoetError", "Run", "open_run", "run_ensemble", "run_member"]
