#!/usr/bin/env python3
"""bin/poet-tools of an installation. It runs the package that was installed with it."""

import runpy
import sys
from pathlib import Path

scripts = Path(__file__).resolve().parents[1] / "share/poet/scripts"
sys.path.insert(0, str(scripts))
try:
    runpy.run_module("poet_tools", run_name="__main__")
except ModuleNotFoundError as error:
    sys.exit(f"poet-tools: {sys.executable} lacks {error.name}. Run: pip install '{scripts}'")
