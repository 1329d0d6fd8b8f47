"""PHREEQC files in poet-opt: they run as in PHREEQC, or the reason is named."""

import numpy as np
from column_case import phreeqc_profiles
from site_case import SiteCase

WATERS = "SOLUTION 0; Mg 3; Cl 6\nSOLUTION 1-3; K 5; Cl 5\nEND\n"
MODES = ("Cache/mode=off", "Cache/mode=tolerance")


def rate(program, reactant="-formula LiBr; -m 0.02"):
    return f"RATES; Salt; -start\n{program}\n-end\n{WATERS}KINETICS 1; Salt; {reactant}\nEND\n"


class PhreeqcFiles(SiteCase):
    def column(self, chemistry, velocity=0.025, steps=2, blocks=(), **zone):
        """Three cells, of which the water passes one in a step."""
        (self.folder / "chemistry.pqi").write_text(chemistry, encoding="utf-8")
        self.write_input(
            {"dim": 1, "nx": 3, "xmax": 3},
            10,
            steps,
            Zones={"rock": {"porosity": 0.25, "solution": 1, **zone}},
            Flow={"model": "uniform", "darcy_velocity": [velocity, 0, 0]},
            Boundaries={"inlet": {"boundary": "left", "solution": 0}},
            **dict(blocks),
        )

    def test_a_diffuse_layer_that_is_not_equilibrated(self):
        for layer in ("-donnan 2e-8", "-diffuse_layer 1e-8", "-donnan debye_lengths 1"):
            text = WATERS + f"SURFACE 1-3; Hfo_wOH 1e-3 300 2; {layer}\nEND\n"
            self.column(text, surface=1)
            shifts = "TRANSPORT; -cells 3; -shifts 2\n"
            theirs = phreeqc_profiles(text + shifts, 3, {"Mg": 'TOT("Mg")'})["Mg"]
            for mode in MODES:
                run = self.simulate(mode, "Chemistry/output_units=mol_per_kgw")
                np.testing.assert_allclose(run.field("Mg"), theirs, atol=1e-5, err_msg=layer)

    def test_a_solution_of_much_water(self):
        self.column("SOLUTION 0; -water 3e5; pH 8 charge; K 700; Cl 700\nSOLUTION 1\nEND\n")
        run = self.simulate("Chemistry/output_units=mol_per_kgw")
        np.testing.assert_allclose(run.field("K"), [0.7, 0.7, 0], atol=1e-7)

    def test_initial_moles_scale_with_the_porosity_of_each_cell(self):
        (self.folder / "rock.csv").write_text("phi\n0.1\n0.2\n0.5\n")
        called = "CALCULATE_VALUES; Left; -start\n10 SAVE M / m0\n-end\n"
        for text in (
            rate("10 SAVE 2e-6 * M / M0 * TIME"),
            called + rate('10 SAVE 2e-6 * CALC_VALUE("Left") * TIME'),
        ):
            field = {"porosity": None, "porosity_field": "phi", "field_file": "rock.csv"}
            self.column(text, 0, kinetics=1, amounts="per_litre_of_rock", **field)
            for mode in MODES:
                np.testing.assert_allclose(self.simulate(mode).field("Li"), 4e-5, rtol=1e-3)

    def test_initial_moles_follow_a_porosity_that_changes(self):
        # Half of the pores fill in the first step, and the salt in a litre of water doubles
        text = rate("10 SAVE 2e-6 * M / M0 * TIME", "-formula LiBr; -m 0.02\nFill; -formula H2O 0")
        fill = "RATES; Fill; -start\n10 SAVE -0.1 * TIME * (TOTAL_TIME - SIM_TIME < 1)\n-end\n"
        feedback = {"Feedback": {"minerals": "Fill", "molar_volumes": 5e-4}}
        self.column(fill + text, 0, kinetics=1, blocks=feedback)
        for mode in MODES:
            run = self.simulate(mode)
            np.testing.assert_allclose(run.field("porosity"), 0.125, rtol=1e-4)
            np.testing.assert_allclose(run.field("Li"), 2 * 2e-5 + 2e-5, rtol=2e-3)

    def test_a_memory_between_steps_is_refused(self):
        use = "\n90 SAVE 1e-9 * GET(4) * TIME"
        for text, name in (
            (rate("10 IF EXISTS(4) = 0 THEN PUT(M, 4)" + use), r"EXISTS\(4\)"),
            (rate("10 IF TOTAL_TIME < 1 THEN PUT(M, 4)" + use), r"GET\(4\)"),
            (rate("10 IF M < M0 THEN GOTO 90\n20 PUT(TC, 4)" + use), r"GET\(4\)"),
            (rate("10 i = 4\n20 x = GET(i)\n30 PUT(x + 1, 4)" + use), r"GET\(\.\.\.\)"),
            (rate(use) + 'USER_PUNCH; 10 PUT(TOT("K"), 4)\n', "before USER_PUNCH"),
            (rate(use) + "USER_PRINT; 10 PUT(2, 4)\n", "USER_PRINT is not run"),
        ):
            self.column(text, kinetics=1)
            self.refused(name, "--check-input")

    def test_values_that_are_stored_on_every_path_are_passed_on(self):
        program = "10 IF TC > 30 THEN PUT(1, 4) ELSE PUT(2, 4)\n20 SAVE 1e-6 * GET(4) * TIME"
        self.column(rate(program), 0, kinetics=1)
        np.testing.assert_allclose(self.simulate().field("Li"), 4e-5, rtol=1e-6)

    def test_a_column_of_text_is_no_field(self):
        self.column(WATERS + "USER_PUNCH; -headings label half\n10 PUNCH STR$(TC), TC / 2\n")
        for mode in MODES:
            run = self.simulate(mode)
            self.assertNotIn("label", run.fields)
            np.testing.assert_allclose(run.field("half"), 12.5)
        result = self.start()
        self.assertIn("label holds text", result.stdout + result.stderr)

    def test_numbers_that_phreeqc_would_misread(self):
        lines = [
            "SOLUTION 5; Mg 1,5",
            "Na 2mg/L",
            "pe \N{MINUS SIGN}3",
            "EQUILIBRIUM_PHASES 5; Gypsum 0 2e\N{EN DASH}2",
            "EXCHANGE 5; X 1.0D-3",
            "KINETICS 5; Calcite; -parms 1.2.3",
            "PHASES; Salt; NaCl = Na+ + Cl-; log_k 1,57",
            "SOLUTION_SPREAD; Number\tDescription\tCa; 8\tWell 3,4\t0,25",
        ]
        self.column(WATERS + "\n".join(lines))
        places = ".*".join(f"chemistry.pqi:{4 + n}: '" for n in range(len(lines)))
        self.refused(f"misread.*{places}0,25'", "--check-input")

    def test_words_that_only_look_like_misread_numbers(self):
        self.column(
            WATERS + "TITLE 1,2-dichloroethane\nSOLUTION 5 well 3,4\nC 1.; -isotope 13C -12\nEND\n"
            "REACTION 5; NaCl; 2*0.5 1e-3, 2\n"
            "PHASES; Hydrate; CaCl2:2H2O = Ca+2 + 2Cl- + 2H2O; log_k -0.1\nEND\n"
        )
        self.start("--check-input")

    def test_the_reason_of_phreeqc_reaches_the_user(self):
        for text, reactants, reason in (
            (rate("10 SAVE TIME", "-formula Zz"), {"kinetics": 1}, "master species for Zz"),
            (rate("10 SAVE PARM(3) * TIME"), {"kinetics": 1}, "Parameter subscript out of range"),
            (WATERS + "EQUILIBRIUM_PHASES 1; Rock", {"equilibrium_phases": 1}, "not found.*Rock"),
        ):
            self.column(text, **reactants)
            for mode in MODES:
                self.refused(reason, mode)
