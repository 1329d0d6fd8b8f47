"""Columns with heat, stagnant cells and -multi_d, converted and set beside PHREEQC's own runs."""

from column_case import ColumnCase, per_litre, phreeqc_profiles

TRANSPORT = "TRANSPORT; -cells 10; -lengths 0.1; -time_step 3600; -shifts 7; -dispersivities 0.03\n"
WATERS = "SOLUTION 0; Na 1; Cl 1\nSOLUTION 1-31; K 1; Br 1\nEND\n"
EXCHANGERS = "EXCHANGE 1-31; KX 1e-3\nEND\n"
WARM = """
SOLUTION 0; temp 60; Na 1; Cl 1
SOLUTION 1-10; temp 10
END
EQUILIBRIUM_PHASES 1-10; Quartz 0 1
END
"""
ACID = """
SOLUTION 0; temp 40; pH 2 charge; N(5) 10; pe 17 O2(g) -0.7
SOLUTION 1-21; temp 40; pH 7 charge; Na 10; Cl 10; pe 12 O2(g) -0.7
END
"""
HEAT = {"temperature": "TC", **per_litre(["Na", "Si"])}


def mixes(*rows):
    """Each row has a cell's layer, and its fractions by layer."""
    text = ""
    for cell in range(1, 11):
        numbers = [cell, cell + 11, cell + 21]
        for layer, parts in rows:
            text += f"MIX {numbers[layer]}; " + "; ".join(
                f"{numbers[k]} {v}" for k, v in parts.items()
            )
            text += "\nUSE mix none\nEND\n"
    return text


class Physics(ColumnCase):
    def test_stagnant_cells_with_an_exchange_factor_exchangers_and_rates(self):
        rate = "RATES; Salt; -start; 10 SAVE 1e-8 * TIME; -end\n"
        rate += "KINETICS 12-16; Salt; -formula LiCl\nEND\n"
        text = (
            WATERS
            + EXCHANGERS
            + rate
            + TRANSPORT
            + "-stagnant 1 2e-5 0.3 0.1\nEND\nTRANSPORT; -shifts 2"
        )
        run = self.check(text, "Na K Cl Li", 1e-3)
        own = phreeqc_profiles(text, 16, per_litre(["Na"]))["Na"][11:]
        self.assertLess(abs(run.field("stagnant1_Na")[:5] - own).max(), 1e-3 * own.max())

    def test_stagnant_cells_with_their_own_water_and_none_in_some(self):
        less = "SOLUTION 12-18; K 1; Br 1; -water 0.25\nEND\nEXCHANGE 12-18; KX 1e-3\nEND\n"
        text = WATERS.replace("1-31", "1-10") + less + TRANSPORT
        self.check(text + "-stagnant 1 2e-5 0.4 0.1", "Na K Cl", 1e-3)
        pair = mixes((0, {0: 0.95, 1: 0.2}), (1, {0: 0.05, 1: 0.8}))
        text = WATERS + less.replace("12-18", "12-21") + pair + TRANSPORT
        self.check(text + "-stagnant 1", "Na K Cl", 1e-3)

    def test_stagnant_cells_that_no_mix_names_are_left_out(self):
        pair = "MIX 2; 2 0.9; 13 0.1\nMIX 13; 2 0.3; 13 0.7\nUSE mix none\nEND\n"
        run = self.check(WATERS + pair + TRANSPORT + "-stagnant 1", "Na K Cl", 1e-3)
        self.assertEqual(list(run.field("stagnant1_Na").nonzero()[0]), [1])

    def test_a_chain_of_stagnant_cells_from_mix_blocks(self):
        chain = mixes(
            (0, {0: 0.98, 1: 0.02}), (1, {0: 0.06, 1: 0.9, 2: 0.04}), (2, {1: 0.08, 2: 0.92})
        )
        self.check(WATERS + EXCHANGERS + chain + TRANSPORT + "-stagnant 2", "Na K Cl", 0.01)

    def test_heat_with_flow_and_by_diffusion_alone(self):
        self.check(WARM + "ADVECTION; -cells 10; -shifts 4", HEAT, 1e-3)
        self.check(WARM + TRANSPORT + "-thermal_diffusion 2", HEAT, 0.02)
        still = "-flow_direction diffusion_only; -boundary_conditions constant closed; -shifts 2\n"
        self.check(
            WARM + TRANSPORT + still + "-diffusion_coefficient 5e-6; -thermal_diffusion 3",
            HEAT,
            0.02,
        )
        self.check(WARM + TRANSPORT + "-thermal_diffusion 2 1e-6", HEAT, 0.02)

    def test_multi_d_with_porosities_and_with_flow(self):
        column = (
            ACID + "TRANSPORT; -cells 20; -lengths 0.001; -boundary_conditions constant closed\n"
        )
        still = "-shifts 2; -time_step 3600; -flow_direction diffusion_only\n"
        self.check(
            column + still + "-multi_d true 1e-9 0.3 0 1.2; -porosities 5*0.5 0.2", "Na Cl N", 0.01
        )
        flow = "-shifts 8; -time_step 300; -dispersivities 0.0005; -multi_d true"
        self.check(column + flow, "Na Cl N", 0.01)

    def test_refuses_what_poet_lacks(self):
        far = "MIX 1; 1 0.9; 13 0.1\nEND\n"
        for text, message in (
            (
                WATERS + TRANSPORT + "-stagnant 1 1e-6 0.3 0.1; -multi_d true",
                "all species exchange alike",
            ),
            (WATERS + far + TRANSPORT + "-stagnant 1", "reaches beyond"),
            (WATERS + TRANSPORT + "-multi_d true 1e-9 0.3 0 1 true", "ionic strength"),
            (WARM + TRANSPORT + "-multi_d true", "temperature of the solutions is from 10 to 60"),
        ):
            self.assertIn(message, self.convert(text, "--force", status=1))
            self.convert(text, "--force", "--partial")
            self.start("--check-input")
