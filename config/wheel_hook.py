"""Hatchling's hook that compiles the package poet_reactor; see pyproject.toml."""

import os
import shutil
import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILD = "build/wheel"


class MakeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        swig = shutil.which("swig")
        if not swig or not shutil.which("make"):
            sys.exit("The package poet_reactor is built with make and SWIG.")
        settings = [f"BUILD={BUILD}", f"PACKAGE_PYTHON={sys.executable}", f"SWIG={swig}"]
        jobs = f"-j{os.cpu_count() or 1}"
        command = ["make", "-f", "config/wheel.mk", jobs, *settings, "python-package"]
        subprocess.run(command, cwd=self.root, check=True)
        build_data["force_include"][f"{BUILD}/library/python/poet_reactor"] = "poet_reactor"
        build_data.update(pure_python=False, infer_tag=True)
