"""What the tests of heat, stagnant water, species and wells share."""

import math

import numpy as np

from poet_tools.run import Run
from tests.site.site_case import SiteCase

erfc = np.vectorize(math.erfc)


class PhysicsCase(SiteCase):
    def write_model(self, chemistry, mesh, dt, steps, **blocks):
        (self.folder / "chemistry.pqi").write_text(chemistry + "\nEND\n")
        self.write_input(mesh, dt, steps, **{"Cache": {}, **blocks})

    def assert_balanced(self, run):
        self.assertLess(max(run.report["mass_balance"].values()), 1e-10)
        self.assertLess(run.report.get("energy_balance", 0), 1e-10)

    def assert_recovers(self, *settings):
        """A run that is stopped half-way and recovered has the bits of a whole one."""
        settings += ("Snapshots/interval=1",)  # the stop writes one, which the cache notices
        whole = self.simulate(*settings, base="whole")
        self.simulate(*settings, "Outputs/checkpoint=true", "--half-transient", base="parts")
        self.start(*settings, "Outputs/checkpoint=true", "Outputs/file_base=parts", "--recover")
        parts = Run(self.folder / "parts")
        for name in whole.fields:
            np.testing.assert_array_equal(parts.field(name), whole.field(name), name)
        for key in ("moles", "entered", "heat"):
            self.assertEqual(parts.report.get(key), whole.report.get(key))
        return whole

    def assert_same_on_three_ranks(self, run, names, *settings):
        other = self.simulate(*settings, "Snapshots/interval=1", ranks=3, base="three")
        self.assert_balanced(other)
        for name in names:
            values = run.field(name)
            np.testing.assert_allclose(other.field(name), values, 0, 1e-6 * abs(values).max())
