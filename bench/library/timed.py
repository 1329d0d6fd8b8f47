"""Runs one program with one package as `phreeqcrm`, and times its calls.

timed.py PACKAGE PROGRAM RESULT.npz [LIBMF6], in a folder that holds the program's files. PROGRAM is
a Python script, or `mf6rtm` for that folder's model.
"""

import importlib
import json
import runpy
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


class Clock:
    """The seconds in each call of the classes, and all concentrations that were read."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.concentrations: list[Any] = []
        self.module: Any = None
        self.depth = 0

    def timed(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(module: Any, *arguments: Any, **named: Any) -> Any:
            self.depth += 1
            start = time.perf_counter()
            try:
                answer = method(module, *arguments, **named)
            finally:
                self.depth -= 1
            if self.depth == 0:
                self.seconds[name] += time.perf_counter() - start
                if name == "GetConcentrations":
                    self.module = module
                    self.concentrations.append(answer.copy())
            return answer

        return call


def main() -> None:
    package, program, result = importlib.import_module(sys.argv[1]), sys.argv[2], sys.argv[3]
    if hasattr(package, "replace_phreeqcrm"):
        package.replace_phreeqcrm()
    clock = Clock()
    for kind in (package.PhreeqcRM, package.BMIPhreeqcRM):
        for name, method in list(vars(kind).items()):
            if type(method).__name__ == "function" and not name.startswith("_"):
                setattr(kind, name, clock.timed(name, method))
    if program == "mf6rtm":
        importlib.import_module("mf6rtm.simulation.solver").solve(
            Path.cwd(), reactive=True, libname=Path(sys.argv[4])
        )
    else:
        runpy.run_path(program, run_name="__main__")
    seconds, module = json.dumps(clock.seconds), clock.module
    names = module.GetComponents()
    np.savez(
        result,
        seconds=seconds,
        names=names,
        concentrations=np.reshape(
            clock.concentrations, (len(clock.concentrations), len(names), -1)
        ),
        report=json.dumps(module.GetReport() if hasattr(module, "GetReport") else {}),
    )


if __name__ == "__main__":
    main()
