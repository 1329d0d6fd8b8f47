"""What each `type` of test does, as in MOOSE's TestHarness. A failure is an AssertionError."""

import csv
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from harness import app
from harness.specs import Spec

_PARAMETERS = {
    *("type", "requirement", "detail", "design", "prereq", "heavy", "skip", "max_time", "group"),
    *("capabilities", "min_parallel", "max_parallel"),
    *("input", "cli_args", "check_input", "command", "should_execute", "no_additional_cli_args"),
    *("expect_out", "expect_err", "absent_out", "match_literal"),
    *("csvdiff", "gold_dir", "rel_err", "abs_zero"),
    *("check_files", "check_not_exists", "file_expect_out", "delete_output_before_running"),
    # These matter only to MOOSE's TestHarness
    *("recover", "mesh_mode", "max_threads", "allow_warnings", "parallel_scheduling"),
}


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _occurs(spec: Spec, parameter: str, text: str) -> bool:
    pattern = spec.text(parameter)
    if spec.flag("match_literal"):
        return pattern in text
    return re.search(pattern, text, re.MULTILINE | re.DOTALL) is not None


def _timeout(spec: Spec) -> float:
    return float(spec.text("max_time", "300"))


def _run_app(spec: Spec, folder: Path, ranks: int, status: int = 0) -> None:
    if not spec.flag("should_execute", True):
        return
    arguments = shlex.split(spec.text("cli_args"))
    if spec.text("input"):
        arguments = ["-i", *spec.words("input"), *arguments]
    if spec.flag("check_input"):
        arguments.append("--check-input")
    result = app.execute(app.command(*arguments, ranks=ranks), folder, _timeout(spec))
    output, told = result.stdout + result.stderr, app.transcript(result)

    _require(result.returncode == status, f"Expected status {status}, but {told}")
    if status == 0:
        _require("ERROR" not in output, f"A good run printed ERROR: {told}")
    else:
        _require("*** ERROR ***" in result.stderr, f"No *** ERROR *** on standard error: {told}")
    for parameter, wanted in (("expect_out", True), ("expect_err", True), ("absent_out", False)):
        if spec.text(parameter):
            found = _occurs(spec, parameter, output)
            _require(found == wanted, f"{parameter} = {spec.text(parameter)!r} fails: {told}")


def _run_exception(spec: Spec, folder: Path, ranks: int) -> None:
    _require(spec.text("expect_err"), "A RunException needs expect_err")
    _run_app(spec, folder, ranks, status=1)


def _run_command(spec: Spec, folder: Path, _ranks: int) -> None:
    result = app.execute(["sh", "-c", spec.text("command")], folder, _timeout(spec))
    _require(result.returncode == 0, app.transcript(result))


def _run_afresh(spec: Spec, folder: Path, ranks: int, outputs: list[str]) -> None:
    if spec.flag("should_execute", True) and spec.flag("delete_output_before_running", True):
        for name in outputs:
            if (folder / name).is_file():
                (folder / name).unlink()
    _run_app(spec, folder, ranks)


def _check_files(spec: Spec, folder: Path, ranks: int) -> None:
    _run_afresh(spec, folder, ranks, spec.words("check_files") + spec.words("check_not_exists"))
    for name in spec.words("check_files"):
        _require((folder / name).exists(), f"{name} was not written")
        if spec.text("file_expect_out"):
            text = (folder / name).read_text(errors="replace")
            _require(_occurs(spec, "file_expect_out", text), f"{name} fails file_expect_out")
    for name in spec.words("check_not_exists"):
        _require(not (folder / name).exists(), f"{name} should not be there")


def _columns(file: Path) -> dict[str, list[float]]:
    with file.open(newline="") as stream:
        names, *rows = filter(None, csv.reader(stream))
    return {name: [float(row[i]) for row in rows] for i, name in enumerate(names)}


def _csv_diff(spec: Spec, folder: Path, ranks: int) -> None:
    _require(spec.words("csvdiff"), "A CSVDiff needs csvdiff")
    _run_afresh(spec, folder, ranks, spec.words("csvdiff"))
    zero, tolerance = float(spec.text("abs_zero", "1e-10")), float(spec.text("rel_err", "5.5e-6"))
    for name in spec.words("csvdiff"):
        found, gold = (
            _columns(folder / name),
            _columns(folder / spec.text("gold_dir", "gold") / name),
        )
        _require(found.keys() == gold.keys(), f"{name} has columns {[*found]}, not {[*gold]}")
        for column, wanted in gold.items():
            _require(len(found[column]) == len(wanted), f"{name} should have {len(wanted)} rows")
            for row, pair in enumerate(zip(found[column], wanted, strict=True), 1):
                a, b = (0.0 if abs(value) < zero else value for value in pair)
                close = abs(a - b) <= tolerance * max(abs(a), abs(b))
                _require(close, f"{name}, row {row}: {column} is {a}, not {b}")


_TESTERS: dict[str, Callable[[Spec, Path, int], None]] = {
    "RunApp": _run_app,
    "RunException": _run_exception,
    "RunCommand": _run_command,
    "CheckFiles": _check_files,
    "CSVDiff": _csv_diff,
}


def perform(spec: Spec, folder: Path, ranks: int) -> None:
    """Runs one test in `folder`, a copy of its own."""
    unknown = spec.parameters.keys() - _PARAMETERS
    _require(not unknown, f"The runner does not know the parameters {sorted(unknown)}")
    _require(spec.text("type") in _TESTERS, f"The type must be one of {[*_TESTERS]}")
    _require(spec.text("requirement"), "A test needs a requirement: what users can rely on")
    _TESTERS[spec.text("type")](spec, folder, ranks)
