"""Without the cache: against a plain loop over PhreeqcRM, on one rank, and by size of batch."""

import json
import subprocess
import sys

from cache.running import DOLOMITE, OFF, ROOT, Options, seconds, show, simulate


def main(_: Options, steps: str = "12") -> None:
    """The 2D dolomite example's first steps, when the whole front lies in one rank's cells."""
    arguments = [OFF, f"Executioner/num_steps={steps}"]
    times = {"two ranks": seconds(simulate("solves", [DOLOMITE], *arguments))}
    times["one rank"] = seconds(simulate("solves", [DOLOMITE], *arguments, ranks=1))
    for size in (4, 16, 128):
        batch = f"ReactiveTransport/Chemistry/batch_size={size}"
        times[f"batch_size = {size}"] = seconds(simulate("solves", [DOLOMITE], *arguments, batch))
    loop = [sys.executable, str(ROOT / "bench" / "plain_loop.py"), "--steps", steps]
    plain = json.loads(subprocess.run(loop, check=True, stdout=subprocess.PIPE).stdout)
    times["plain loop, two processes, chemistry alone"] = plain["seconds"]["chemistry"]
    show(
        f"The 2D dolomite example's first {steps} steps with mode = off",
        ["run", "seconds", "against two ranks"],
        ([name, f"{time:.1f}", f"{time / times['two ranks']:.2f}"] for name, time in times.items()),
    )
