"""The cache where reuse is harder: with changing steps, and in a related run."""

import itertools
import random

from cache.running import DOLOMITE, RESULTS, Options, cache, show, simulate, solves
from poet_tools.compare import compare

STEPS, DT = 300, 864000


def main(_: Options) -> None:
    """Counts of solves, which no other load on the machine changes."""
    saved = RESULTS / "dolomite-cache.h5"
    fixed = simulate("fixed", [DOLOMITE], *cache(save=saved))

    chance = random.Random(1)
    ends = itertools.accumulate(DT * chance.uniform(0.5, 1.5) for _ in range(STEPS))
    stepper = "Executioner/TimeStepper"
    sequence = f"{stepper}/time_sequence='{' '.join(f'{end:.0f}' for end in ends)}'"
    changing = simulate("changing", [DOLOMITE], f"{stepper}/type=TimeSequenceStepper", sequence)

    related = "ReactiveTransport/Zones/rock/permeability=1.3e-13"
    cold = simulate("cold", [DOLOMITE], related)
    warm = simulate("warm", [DOLOMITE], related, *cache(load=saved))
    runs = {
        "steps of 10 days": fixed,
        "steps of 5 to 15 days, at random": changing,
        "1.3 times the permeability": cold,
        f"the same from the first run's file (differs by {compare(warm, cold).error:.0e})": warm,
    }
    rows = ([label, solves(run)] for label, run in runs.items())
    show("Solves of the 2D dolomite example", ["run", "solves"], rows)
