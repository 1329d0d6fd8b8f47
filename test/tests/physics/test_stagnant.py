"""Stagnant water against closed forms."""

import numpy as np
from physics_case import PhysicsCase

WATERS = """
EXCHANGE_SPECIES; K+ + X- = KX; log_k 0; -gamma 4.08 0.082
SOLUTION 1; K 1; Cl 1
SOLUTION 2; Na 1; Br 1
END
EXCHANGE 1; KX 0.009
EQUILIBRIUM_PHASES 1; Calcite 0 0.002
"""
TRACER = 0.997e-3  # mol/L in solution 2


class Stagnant(PhysicsCase):
    def batch(self, dt, steps, domains):
        zones = {"rock": {"porosity": 0.2, "solution": 2}}
        self.write_model(WATERS, {"dim": 1, "nx": 2}, dt, steps, Zones=zones, Stagnant=domains)

    def column(self, dt, steps, **domain):
        self.write_model(
            WATERS,
            {"dim": 1, "nx": 40, "xmax": 40, "subdomain_ids": [0] * 30 + [1] * 10},
            dt,
            steps,
            Zones={n: {"block": b, "porosity": 0.1, "solution": 1} for b, n in enumerate("ab")},
            Flow={"model": "uniform", "darcy_velocity": [0.1, 0, 0]},
            Boundaries={"inlet": {"boundary": "left", "solution": 2}},
            Stagnant={"matrix": {"porosity": 0.2, "exchange_rate": 0.01, "solution": 1, **domain}},
        )

    def test_several_domains_exchange_exactly_at_any_step(self):
        pores, rates, partners = [0.2, 0.1, 0.3, 0.001], [0, 1e-3, 2e-3, 5], [0, 0, 1, 0]
        domains = {
            f"d{w}": {
                "porosity": pores[w],
                "exchange_rate": rates[w],
                "solution": 1,
                "exchanges_with": f"d{partners[w]}" if partners[w] else None,
            }
            for w in (1, 2, 3)
        }
        self.batch(150, 1, domains)
        run = self.simulate()
        links = np.eye(4) - np.eye(4)[partners]
        values, vectors = np.linalg.eig(-(links.T * rates) @ links / np.c_[pores])
        exact = (vectors * np.exp(150 * values)) @ np.linalg.inv(vectors)[:, 0]
        found = [run.field(prefix + "Br")[0] for prefix in ("", "d1_", "d2_", "d3_")]
        np.testing.assert_allclose(found, exact * run.field("Br", 0)[0], rtol=1e-8)
        self.assert_balanced(run)

    def test_a_sorbing_domain_takes_up_its_share_within_one_long_step(self):
        domain = {"porosity": 0.02, "exchange_rate": 0.02, "solution": 1, "exchange": 1}
        self.batch(5, 1, {"clay": domain})
        run = self.simulate()
        # The exchanger makes the domain hold as much Na as the mobile water does
        exact = TRACER * (1 + np.exp(-2 * 0.02 * 5 / 0.2)) / 2
        np.testing.assert_allclose(run.field("Na"), exact, rtol=0.04)
        self.assert_balanced(run)

    def test_a_front_is_as_goldsteins_also_in_one_step_of_thirty_cells(self):
        self.column(30, 1)
        run = self.simulate()
        x = run.centroid[:28, 0]
        # J(a, b) is the chance that a Poisson number of mean a is at most one of mean b
        n = np.arange(60)[:, None]
        factorials = np.cumprod(np.maximum(n, 1.0), axis=0)
        first, second = (np.exp(-m) * m**n / factorials for m in (0.1 * x, 0.05 * (30 - x)))
        exact = TRACER * (np.cumsum(first, axis=0) * second).sum(axis=0)
        np.testing.assert_allclose(run.field("Br")[:28], exact, atol=0.01 * TRACER)

    def test_reactants_in_some_zones_recover_and_run_on_any_ranks(self):
        self.column(3, 6, zones="a", equilibrium_phases=1, exchange=1, amounts="per_litre_of_rock")
        settings = ("Transport/longitudinal_dispersivity=1", "Cache/mode=equations")
        run = self.assert_recovers(*settings)
        self.assert_balanced(run)
        self.assert_same_on_three_ranks(run, ["Na", "matrix_Calcite", "matrix_pH"], *settings)
        calcium = run.field("matrix_Calcite", 0) + run.field("matrix_Ca", 0)
        np.testing.assert_allclose(calcium + run.field("matrix_CaX2", 0), [0.01] * 30 + [0] * 10)
        cached, reference = self.simulate(), self.simulate("Cache/mode=off", base="off")
        for name in ("Na", "Ca", "matrix_Ca", "matrix_pH"):
            values = reference.field(name)
            np.testing.assert_allclose(cached.field(name), values, atol=1e-3 * values.max())

    def test_a_new_run_may_add_a_domain_but_not_drop_one(self):
        self.column(3, 2)
        first = self.simulate("Outputs/checkpoint=true", base="first")
        more = [f"Stagnant/more/{s}" for s in ("porosity=0.1", "exchange_rate=1", "solution=2")]
        later = self.simulate("Checkpoints/start_from=first", *more)
        np.testing.assert_allclose(later.field("matrix_Br", 0), first.field("matrix_Br"), 1e-12)
        np.testing.assert_allclose(later.field("more_Br", 0), TRACER, 1e-3)
        self.assert_balanced(later)
        dropped = ("Checkpoints/start_from=first", *more, "Stagnant/inactive=matrix")
        self.refused("stagnant domain that this run lacks", *dropped)

    def test_each_cell_may_have_its_own_porosity_and_rate(self):
        (self.folder / "cells.csv").write_text("n,k\n0.2,0.01\n0,0.01\n")
        fields = {"field_file": "cells.csv", "porosity_field": "n", "exchange_rate_field": "k"}
        self.batch(10, 1, {"matrix": {**fields, "solution": 1}})
        run = self.simulate()
        left = run.field("Br") / run.field("Br", 0)
        np.testing.assert_allclose(left, [(1 + np.exp(-1)) / 2, 1], rtol=1e-10)

    def test_refuses_domains_that_do_not_fit(self):
        self.column(3, 2, zones="a")
        self.refused("no zone 'c'", "Stagnant/matrix/zones=c")
        self.refused("1.05 with its .Stagnant. water", "Stagnant/matrix/porosity=0.95", ranks=2)
        self.refused("stands before this one", "Stagnant/matrix/exchanges_with=matrix")
        core = ("porosity=0.1", "exchange_rate=1", "solution=1", "exchanges_with=matrix")
        self.refused("but not 'matrix'", *(f"Stagnant/core/{setting}" for setting in core))
