"""Output's share of a run with a snapshot every step and a slow final store, direct and staged.

The store is slowed until direct output takes about two thirds of the run, in two ways: by a delay
for each write, as on a busy parallel file system, and by a low bandwidth, which no drain can beat.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Timing:
    """Seconds of one run, and the bytes that it left."""

    total: float
    output: float
    final_drain: float
    size: int

    def row(self, store: str, way: str) -> str:
        """Its line of the table."""
        stepping = (self.output - self.final_drain) / (self.total - self.final_drain)
        return (
            f"| {store} | {way} | {self.total - self.final_drain:.2f} | {100 * stepping:.1f} % "
            f"| {self.total:.2f} | {100 * self.output / self.total:.1f} % |"
        )


def measure(given: argparse.Namespace, scratch: Path, stage: str = "", **slow: float) -> Timing:
    """Run the 2D dolomite example; `slow` are the settings of slow_store.c."""
    final = scratch / "final"
    shutil.rmtree(final, ignore_errors=True)
    final.mkdir()
    settings = {"LD_PRELOAD": scratch / "slow_store.so", "SLOW_STORE": final}
    command = [*shlex.split(given.mpiexec), "-n", str(given.ranks), "env"]
    command += [f"{name}={value}" for name, value in settings.items()]
    command += [f"SLOW_STORE_{name.upper()}={value}" for name, value in slow.items()]
    command += [given.poet, "-i", given.input, f"Outputs/file_base={final}/run"]
    command += [f"Executioner/num_steps={given.steps}", "ReactiveTransport/Snapshots/interval=1"]
    if stage:
        command.append(f"ReactiveTransport/Snapshots/staging_directory={stage}")
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    report = json.loads((final / "run_report.json").read_text())
    if len(list(final.glob("run_[0-9]*.h5"))) != given.steps + 1:
        raise SystemExit("Snapshots are missing from the final store.")
    size = sum(path.stat().st_size for path in final.iterdir())
    seconds = report["seconds"]
    return Timing(seconds["total"], seconds["output"], report["final_drain_seconds"], size)


def main() -> None:
    """Print the table, in Markdown."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--poet", default=str(ROOT / "poet-opt"))
    parser.add_argument("--input", default=str(ROOT / "examples/dolomite_2d/input.i"))
    parser.add_argument("--mpiexec", default="mpiexec")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--stage", default="/dev/shm", help="the fast storage")
    given = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as name,
        tempfile.TemporaryDirectory(dir=given.stage) as stage,
    ):
        scratch = Path(name).resolve()
        source, library = Path(__file__).with_name("slow_store.c"), scratch / "slow_store.so"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.run(
            [*compiler, "-O2", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True
        )

        plain = measure(given, scratch)
        wanted = max(2 * (plain.total - plain.output) - plain.output, 0.01)
        trial = 5e-4
        added = measure(given, scratch, latency=trial).output - plain.output
        latency, bandwidth = trial * wanted / max(added, 0.01), plain.size / wanted

        print(
            "| final store | output | s to the last step | of it output | s in all | of it output |"
        )
        print("|---|---|---|---|---|---|")
        print(plain.row("as it is", "direct"), flush=True)
        for store, slow in (
            (f"{1e3 * latency:.1f} ms a write", {"latency": latency}),
            (f"{bandwidth / 1e6:.2g} MB/s", {"bandwidth": bandwidth}),
        ):
            print(measure(given, scratch, "", **slow).row(store, "direct"), flush=True)
            print(measure(given, scratch, stage, **slow).row(store, "staged"), flush=True)


if __name__ == "__main__":
    main()
