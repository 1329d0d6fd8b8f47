"""Diffusion and dispersion at steps that reach over many cells, against closed forms."""

import math

import numpy as np
from site_case import SiteCase

from poet_tools.run import Run

DIFFUSION, TIME, RETARDATION = 1e-9, 4e6, 6
# A linear isotherm: bromide binds to so many sites that they never fill
SORBING = f"""
SURFACE_MASTER_SPECIES; Site Site
SURFACE_SPECIES
Site = Site; log_k 0
Site + Br- = SiteBr-; log_k {math.log10((RETARDATION - 1) / 100)}
SOLUTION 1
SOLUTION 2; Na 0.001; Br 0.001
END
SURFACE 1; Site 100; -no_edl
END
"""
DECAYING = """
RATES; Decay; -start
10 SAVE 2e-6 * TOTMOLE("Br") * TIME
-end
SOLUTION 1
SOLUTION 2; Na 0.001; Br 0.001
END
KINETICS 1; Decay; -formula NaBr -1; -tol 1e-13
END
"""
INFLOW = 0.997e-6


class LongSteps(SiteCase):
    def diffuse(self, chemistry, length, *settings, **reactants):
        """One step from a held end into 25 cells."""
        (self.folder / "chemistry.pqi").write_text(chemistry)
        self.write_input(
            {"dim": 1, "nx": 25, "xmax": length},
            TIME,
            1,
            Zones={"clay": {"porosity": 0.4, "solution": 1, **reactants}},
            Boundaries={"lake": {"boundary": "left", "solution": 2, "fixed": True}},
            Transport={"diffusion": DIFFUSION},
        )
        result = self.start(*settings, "Outputs/file_base=run")
        run = Run(self.folder / "run")
        return run.centroid[:, 0], run.field("Br") / INFLOW, result.stdout + result.stderr

    def assert_front(self, x, values, retardation):
        spread = 2 * math.sqrt(DIFFUSION * TIME / retardation)
        np.testing.assert_allclose(values, [math.erfc(at / spread) for at in x], atol=0.01)

    def test_a_tracer(self):
        x, values, _ = self.diffuse(SORBING, 0.25)
        self.assert_front(x, values, 1)

    def test_a_solute_that_sorbs(self):
        x, values, _ = self.diffuse(SORBING, 0.125, surface=1)
        self.assert_front(x, values, RETARDATION)

    def test_a_solute_that_sorbs_where_water_creeps_obliquely(self):
        (self.folder / "chemistry.pqi").write_text(SORBING)
        self.write_input(
            {"dim": 2, "nx": 25, "ny": 3, "xmax": 0.125, "ymax": 0.015},
            TIME,
            1,
            Zones={"clay": {"porosity": 0.4, "solution": 1, "surface": 1}},
            Flow={"model": "uniform", "darcy_velocity": [1e-12, 1e-12, 0]},
            Boundaries={
                "lake": {"boundary": "left", "solution": 2, "fixed": True},
                "below": {"boundary": "bottom", "solution": 1},
            },
            Transport={"diffusion": DIFFUSION, "longitudinal_dispersivity": 1},
        )
        self.start("Outputs/file_base=run")
        run = Run(self.folder / "run")
        self.assert_front(run.centroid[:, 0], run.field("Br") / INFLOW, RETARDATION)

    def test_a_solute_that_decays_in_both_orders(self):
        for splitting in ("first_order", "second_order"):
            x, values, _ = self.diffuse(
                DECAYING,
                0.125,
                f"Coupling/splitting={splitting}",
                "Cache/mode=tolerance",
                kinetics=1,
            )
            np.testing.assert_allclose(values, np.exp(-x * math.sqrt(2e-6 / DIFFUSION)), atol=0.03)

    def test_too_few_mixings_get_a_warning(self):
        *_, messages = self.diffuse(SORBING, 0.125, "Coupling/max_mixings=4", surface=1)
        self.assertRegex(" ".join(messages.split()), r"should react 3\d\d times .* allows 4")
