"""Solutions and amounts for each cell give the results of a zone for each cell."""

from numpy.testing import assert_allclose
from site_case import SiteCase

ROCK = "Zones/rock/"
TABLE = {
    "phi": [0.2, 0.4, 0.1, 0.25],
    "water": [1, 3, 2, 3],
    "calcite": [1e-4, 0, 0.3, 2e-3],
    "gypsum": [0.02, 0.5, 0, 1e-3],
    "cec": [0.01, 0.002, 0.05, 0],
    "sites": [1e-3, 0, 4e-4, 5e-3],
}
COMMON = """
EXCHANGE_MASTER_SPECIES; Y Y-
EXCHANGE_SPECIES; Y- = Y-; log_k 0; Ca+2 + 2Y- = CaY2; log_k 1; K+ + Y- = KY; log_k 0.5
RATES; Gypsum; -start
10 IF M <= 0 THEN GOTO 30
20 moles = 1e-7 * M0 * (M / M0)^0.5 * TIME
30 SAVE moles
-end
SOLUTION 1; Na 1; K 1; Cl 2 charge; Zn 0.01
SOLUTION 2; Ca 3; Cl 6 charge
SOLUTION 3; temp 60; pH 6; Na 10; Cl 10 charge
END
"""


def reactants(number, calcite, gypsum, cec, sites):
    """Y is tied to the calcite."""
    text = f"""
EQUILIBRIUM_PHASES {number}; Calcite 0 {calcite or 1e-20}
KINETICS {number}; Gypsum; -m {gypsum}; -m0 {2 * gypsum}; -tol 1e-12
EXCHANGE {number}; CaY2 Calcite equilibrium_phase 0.01
"""
    if cec:
        text += f"KX {cec}\n"
    if sites:
        text += f"SURFACE {number}; Hfo_w {sites} 600 {400 * sites}; Hfo_s {sites / 40}\n"
        text += "-equilibrate 1\n"
    return text + "END\n"


class InitialFields(SiteCase):
    def setUp(self):
        super().setUp()
        self.rows = list(zip(*TABLE.values(), strict=True))
        text = COMMON + reactants(9, 1, 1, 1, 1e-3)
        text += "".join(reactants(cell + 1, *row[2:]) for cell, row in enumerate(self.rows))
        (self.folder / "chemistry.pqi").write_text(text)
        lines = [",".join(map(str, row)) for row in [TABLE, *self.rows]]
        (self.folder / "rock.csv").write_text("\n".join(lines))
        self.write_fields("per_litre_of_water")

    def write(self, zones):
        self.write_input(
            {"dim": 1, "nx": 4, "xmax": 4, "subdomain_ids": "0 1 2 3"},
            1e4,
            3,
            Zones=zones,
            Flow={"model": "uniform", "darcy_velocity": "5e-6 0 0"},
            Boundaries={"in": {"boundary": "left", "solution": 2}},
        )

    def write_fields(self, amounts):
        rock = dict.fromkeys(("equilibrium_phases", "kinetics", "exchange", "surface"), 9)
        rock |= {"field_file": "rock.csv", "porosity_field": "phi", "amounts": amounts}
        rock |= {"solution": 1, "solution_field": "water"}
        rock |= {"reactants": "Calcite gypsum X Hfo_w", "amount_fields": "calcite gypsum cec sites"}
        self.write({"rock": rock})

    def write_zones(self, amounts):
        zones = {}
        for cell, (porosity, water, *_, sites) in enumerate(self.rows):
            kinds = ["equilibrium_phases", "kinetics", "exchange", *(["surface"] if sites else [])]
            zone = {"block": cell, "porosity": porosity, "solution": water, "amounts": amounts}
            zones[f"cell_{cell}"] = zone | dict.fromkeys(kinds, cell + 1)
        self.write(zones)

    def test_fields_are_as_zones(self):
        for amounts, ranks in (("per_litre_of_water", 1), ("per_litre_of_rock", 2)):
            self.write_fields(amounts)
            fields = self.simulate(ranks=ranks, base="fields")
            self.write_zones(amounts)
            zones = self.simulate(base="zones")
            for name in ("Calcite", "Gypsum", "Ca", "S", "K", "Zn", "KX", "CaY2", "Hfo_wOH", "pH"):
                assert_allclose(fields.field(name), zones.field(name), 1e-5, 1e-12, err_msg=name)

    def test_what_makes_no_sense_is_refused(self):
        for pattern, setting in [
            ("no mineral or site 'Calcit'.* Did you mean 'Calcite'", "reactants=Calcit X Y Hfo_w"),
            ("Y is tied to equilibrium_phases:Calcite", "reactants=Gypsum X Y Hfo_w"),
            ("Hfo_s and Hfo_w keep their proportion", "reactants=Gypsum X Hfo_s Hfo_w"),
            ("4 'amount_fields' for 1 'reactants'", "reactants=X"),
            ("rock.csv:2: 'phi' is 0.2 in cell 0 .* number of a SOLUTION", "solution_field=phi"),
        ]:
            self.refused(pattern, ROCK + setting)
        table = self.folder / "rock.csv"
        text = table.read_text()
        table.write_text(text.replace("0.05", "-0.05"))
        self.refused("rock.csv:4: 'cec' is -0.05 in cell 2 .* at least 0", ranks=2)
        table.write_text(text.replace("cec", "cec (meq/100 g)"))
        self.refused(r"is in \(meq/100 g\). The amount must be in mol/L")
