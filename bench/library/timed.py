"""Runs one program with one package as `phreeqcrm`, and times its calls.

timed.py PACKAGE PROGRAM RESULT.npz [LIBMF6], in a folder that holds the program's files. PROGRAM is
a Python script, or `mf6rtm` for that folder's model. POET_BENCH_CPU=1 takes processor time, for a
busy machine.
"""

import importlib
import inspect
import json
import os
import runpy
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

now = time.process_time if os.environ.get("POET_BENCH_CPU") else time.perf_counter


class Clock:
    """The seconds in each call of the classes, and all concentrations that were read."""

    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.concentrations: list[Any] = []
        self.module: Any = None
        self.is_running = False

    def timed(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(module: Any, *arguments: Any, **named: Any) -> Any:
            if self.is_running:
                return method(module, *arguments, **named)
            self.is_running = True
            start = now()
            try:
                answer = method(module, *arguments, **named)
            finally:
                self.is_running = False
            self.seconds[name].append(now() - start)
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
            if inspect.isfunction(method) and name[0] != "_" and "SWIG" not in name:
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
