"""Generated sites against MODFLOW's own transport model. `make verify` runs all 50."""

import os

import numpy as np
from modflow_case import ModflowCase, differences
from random_sites import Site

WHOLE = "POET_VERIFY" in os.environ


class RandomSites(ModflowCase):
    def check(self, seed):
        site = Site(seed, self.folder / "mf6", 60 if WHOLE else 25)
        site.model.run()
        self.convert(with_solutes=True)
        run = self.simulate(ranks=1 + seed % 2)
        found = [
            np.abs(differences(run, self.folder / "mf6" / f"{name}.ucn", element)).max()
            for name, element in (("tracer", "Tracer"), ("sorbing", "Tracerb"))
        ]
        if WHOLE:
            print(seed, *site.features, *(f"{100 * value:.2f} %" for value in found))
        self.assertLess(max(found), 0.05, site.features)


for number in range(50) if WHOLE else (2, 18):
    setattr(RandomSites, f"test_{number:02}", lambda self, seed=number: self.check(seed))
