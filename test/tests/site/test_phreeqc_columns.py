"""What PHREEQC's columns can hold, converted, against PHREEQC's own run of the same file."""

import numpy as np
from column_case import ColumnCase, per_litre

FRESH = "SOLUTION 0; K 2; Br 2\nSOLUTION 1-6; Na 1; Cl 1\nEND\n"
EXCHANGER = "EXCHANGE 1-6; X 0.002; -equilibrate 1\nEND\n"
SHIFTS = "ADVECTION; -cells 6; -shifts 8; -time_step 500\nEND\n"
MIXED = "TRANSPORT; -cells 6; -shifts 8; -time_step 500; -lengths 0.1; -dispersivities 0.04\n"


def decay(rate):
    return f'RATES; Decay; -start\n10 SAVE ({rate}) * TOTMOLE("Br") * TIME\n-end\nEND\n'


DECAYING = "KINETICS 1-6; Decay; -formula Br -1 Cl 1\nEND\n"


class PhreeqcColumns(ColumnCase):
    def test_cells_of_any_size(self):
        table = "SOLUTION_SPREAD\n-water 0.3\nNumber\tK\tNa\tCl\n0\t2\t0\t2\n1-6\t0\t1\t1\nEND\n"
        mixed = FRESH + "MIX 50; 0 4\nSAVE solution 0\nEND\nMIX 50; 1 4\nSAVE solution 1-6\nEND\n"
        unequal = "SOLUTION 0; K 2; Cl 2; -water 0.5\nSOLUTION 1-6; Na 1; Cl 1; -water 2\nEND\n"
        for waters in (table, mixed, unequal):
            self.check(waters + EXCHANGER + MIXED, "K Na Cl", 2e-3)

    def test_a_brine_dissolves_the_moles_of_its_cell(self):
        text = (
            "SOLUTION 0-6; units mol/kgw; Na 4; Cl 4\nEND\n"
            "EQUILIBRIUM_PHASES 1-6; Anhydrite 0 0.13\nEND\n" + SHIFTS
        )
        # The first cell's solution fills 1.083 litres
        columns = {**per_litre(["Ca", "S"]), "Anhydrite": 'EQUI("Anhydrite") / 1.083'}
        self.check(text, columns, 2e-3, database="pitzer.dat")

    def test_the_ends_react_with_the_reactants_of_their_numbers(self):
        ends = "EQUILIBRIUM_PHASES 0; Calcite 0 1\nEQUILIBRIUM_PHASES 7; Gypsum 0 1\nEND\n"
        run = self.check(FRESH + ends + MIXED + "-bc flux constant\n", "Ca C S", 1e-3)
        self.assertGreater(run.field("S")[-1], 1e-3)

    def test_a_held_end_without_a_solution_takes_that_of_its_cell(self):
        options = "-flow diffusion_only; -bc constant constant; -diffc 1e-5\n"
        self.check(FRESH + MIXED + options, "K Na", 1e-3)

    def test_advection_starts_without_a_reaction(self):
        text = FRESH + "EQUILIBRIUM_PHASES 1-6; Gypsum 0 0.05\nEND\n" + SHIFTS
        self.check(text, {**per_litre(["Ca"]), "Gypsum": 'EQUI("Gypsum") / 1.003'}, 1e-3)

    def test_reaction_in_the_cells(self):
        added = "REACTION 1-4; LiCl 2 MgCl2\n0.3 mmol in 3 steps\nEND\n"
        self.check(FRESH + added + SHIFTS, "Li Mg Cl", 1e-3)
        self.check(decay(1e-4) + FRESH + DECAYING + added + MIXED, "Li Mg Br", 2e-3)
        self.check(FRESH + added + MIXED + "-bc constant flux; -correct_disp\n", "Li K", 1e-3)

    def test_reaction_comes_before_the_rates(self):
        added = "REACTION 1-6; NaBr; 2 mmol\nEND\n"
        # CVODE gives a rate the time of its last step, and so adds a little more
        for integrator, limit in (("", 0.02), ("; -cvode true", 0.04)):
            kinetics = DECAYING.replace("\nEND", integrator + "\nEND")
            for mode in ("Cache/mode=off", "Cache/mode=tolerance"):
                self.check(decay(1e-3) + FRESH + kinetics + added + SHIFTS, "Na Br", limit, mode)

    def test_reaction_temperature_in_the_cells(self):
        warm = "EQUILIBRIUM_PHASES 1-6; Quartz\nREACTION_TEMPERATURE 1-6; 70\nEND\n"
        self.check(FRESH + warm + SHIFTS, "Si", 1e-3)

    def test_sim_time_counts_from_the_start_of_each_period(self):
        text = decay("(SIM_TIME >= 3000) * 4e-4") + FRESH + DECAYING + SHIFTS
        run = self.check(text + SHIFTS, "Br", 2e-3)
        self.assertAlmostEqual(run.field("Br")[3] / 1.994e-3, np.exp(-0.4), delta=2e-3)

    def test_a_rate_that_is_defined_anew_acts_from_then_on(self):
        later = decay(2e-4) + "ADVECTION; -cells 6; -shifts 2\nEND\n"
        run = self.check(decay(0) + FRESH + DECAYING + SHIFTS + later, "Br", 1e-3)
        self.assertAlmostEqual(run.field("Br")[-1] / 1.994e-3, np.exp(-0.2), delta=1e-3)

    def test_the_flow_slows_stops_and_turns(self):
        later = (
            "END\nTRANSPORT; -shifts 2; -time_step 2000\nEND\n"
            "TRANSPORT; -shifts 1; -flow diffusion_only\nEND\nTRANSPORT; -shifts 3; -flow back\n"
        )
        text = decay(1e-4) + FRESH + EXCHANGER + DECAYING + MIXED + later
        self.check(text, "K Na Br", 2e-3, ranks=2)

    def test_an_element_that_the_database_lacks(self):
        run = self.check(FRESH.replace("K 2", "K 2; Co 0.01") + SHIFTS, "K", 1e-6)
        self.assertIn("cell6_K", run.series)

    def test_a_long_shift(self):
        diffusion = "-shifts 1; -flow diffusion_only; -bc constant closed; -diffc 2e-4\n"
        self.check(FRESH + EXCHANGER + MIXED + diffusion, "K Na Br", 2e-3)
        self.check(FRESH + EXCHANGER + MIXED.replace("0.04", "0.8"), "K Na Br", 2e-3)

    def test_a_list_that_is_given_twice_goes_on(self):
        self.check(FRESH + MIXED + "-dispersivities 0.1 0.2\n", "K Na", 2e-3)

    def test_concentrations_rise_as_water_is_taken_up(self):
        text = FRESH + "REACTION 1-6; H2O -1; 4 moles\nEND\n" + SHIFTS
        run = self.check(text, "Br", 1e-4)
        self.assertGreater(run.field("Br")[-1], 3.5e-3)
        for units, name, expression in (
            ("mol_per_kgw", "mol/kgw", 'TOT("Br")'),
            ("mg_per_litre", "mg/L", 'TOTMOLE("Br") * GFW("Br") * 1000 / SOLN_VOL'),
        ):
            run = self.check(text, {"Br": expression}, 1e-4, f"Chemistry/output_units={units}")
            self.assertEqual(run.describe("Br").units, name)
            self.assertAlmostEqual(run.series["cell6_Br"][-1], run.field("Br")[-1])
