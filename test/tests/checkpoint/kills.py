"""Kills runs with SIGKILL at seeded moments, and checks that each recovers to the same bits.

usage: kills.py COUNT [SEED]
"""

import collections
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

import h5py
import runs
from scipy.io import netcdf_file

STEPS = 12


def more_outputs(folder):
    return ["Outputs/exodus=true", f"ReactiveTransport/Flow/save={folder}/flow.h5"]


def more_results(folder):
    with netcdf_file(folder / "run.e", mmap=False) as file:
        arrays = {name: variable.data.tobytes() for name, variable in file.variables.items()}
    return arrays, (folder / "flow.h5").read_bytes()


def check_whole(folders, reference):
    """Every file that bears a final name is whole."""
    for path in (path for folder in folders for path in folder.rglob("[!.]*.*")):
        if path.name in reference and path.suffix == ".h5":
            assert path.read_bytes() == reference[path.name], path
        elif path.name.startswith("poet_"):
            with h5py.File(path) as file:
                assert file["history"][0] > 0, path
        elif path.name == "run.csv":
            text = path.read_bytes()
            assert text.endswith(b"\n") and reference[path.name].startswith(text), path
        elif path.name == "run.xmf":
            assert path.read_text().endswith("</Xdmf>\n"), path


def trial(scratch, number, chance, reference):
    """Returns what the run was doing when it died, or None if it was too quick."""
    final, stage = scratch / f"final{number}", scratch / f"stage{number}"
    ranks = 2 - number % 2
    aim = ("drain", "write", "any")[number % 3]
    staged = aim == "drain" or chance.random() < 0.5
    final.mkdir()
    more = [runs.CHECKPOINTS, *more_outputs(final)] + [runs.staging(stage)] * staged
    step = chance.randint(1, STEPS - 3)

    def found(pattern, *folders):
        # Files come and go meanwhile, and so does the stage's folder
        try:
            return [path for folder in folders for path in folder.rglob(pattern)]
        except OSError:
            return []

    def reached():
        return any(int(path.stem[5:]) >= step for path in found("poet_*.h5", stage, final))

    with runs.started(final, *more, ranks=ranks, scratch=scratch) as job:
        runs.wait_for(reached, job, pause=0.005)
        pids = runs.members(job)
        if aim == "any":
            time.sleep(chance.uniform(0, 0.02))
        else:
            place = stage if staged and aim == "write" else final
            runs.wait_for(lambda: found(".*.h5.*.part", place), job, pause=1e-4)
        runs.send(pids, signal.SIGKILL)
    if (final / "run_report.json").exists():
        return None

    doing = "between writes"
    if found(".*.part", stage if staged else final):
        doing = "in a write"
    if staged and found(".*.h5.*.part", final):
        doing = "in a drain"
    check_whole([final, stage], runs.results(reference[ranks]))
    recovery = runs.run(final, *more, "--recover", ranks=ranks)
    assert "damaged" not in recovery.stdout + recovery.stderr, recovery.stdout
    assert runs.differences(final, reference[ranks]) == [], (number, doing)
    assert more_results(final) == more_results(reference[ranks]), (number, doing)
    for key in ("steps", "phreeqc_solves", "cache", "mass_balance", "estimated_error"):
        assert runs.report(final)[key] == runs.report(reference[ranks])[key], (number, key)
    assert not found(".*.part", final) and not found("*.h5*", stage)
    return doing


def main(count, seed=1):
    chance = random.Random(seed)
    deaths = collections.Counter()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        reference = {ranks: scratch / f"unbroken{ranks}" for ranks in (1, 2)}
        for ranks, folder in reference.items():
            folder.mkdir()
            runs.run(folder, *more_outputs(folder), ranks=ranks)
        for number in range(5 * count):
            if doing := trial(scratch, number, chance, reference):
                deaths[doing] += 1
            if deaths.total() == count:
                break
    assert deaths.total() == count, "most runs ended before they could be killed"
    print(f"{count} killed runs recovered to the same bits: {dict(deaths)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
