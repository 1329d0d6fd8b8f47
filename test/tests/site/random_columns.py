"""Seeded PHREEQC columns that mix what the converter must carry over."""

import random

RATES = """RATES
Decay
-start
10 k = PARM(1)
20 IF SIM_TIME < PARM(2) THEN k = 0
30 SAVE k * TOT("Br") * TOT("water") * TIME
-end
Salt
-start
10 IF M <= 0 THEN GOTO 30
20 moles = PARM(1) * (M / M0)^0.67 * TIME
30 SAVE moles
-end
Dry
-start
10 SAVE PARM(1) * TIME
-end
END
"""
LATER_RATE = """RATES
Decay
-start
10 SAVE 3 * PARM(1) * TOTMOLE("Br") * TIME
-end
"""


class Column:
    """`text` is the PHREEQC file."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        pick = self.random.choice
        self.cells = pick([3, 5, 8, 12])
        self.keyword = pick(["ADVECTION", "TRANSPORT", "TRANSPORT"])
        self.direction = pick([1, 1, 1, -1, 0]) if self.keyword == "TRANSPORT" else 1
        self.dt = pick([100, 3600, 86400])
        self.shifts = pick([1, 3, self.cells, self.cells + 7])
        self.water = pick([1, 1, 0.2, 0.25, 3])
        self.salt = pick([0, 0, 0, 0, 2500])
        self.temperature = pick([25, 25, 10])
        self.inlet = self.cells + 1 if self.direction < 0 else 0
        self.text = RATES + self.waters() + self.reactants() + self.transport()
        if self.sometimes(0.4):
            self.text += self.later_period()

    def sometimes(self, chance):
        return self.random.random() < chance

    def amount(self, low, high):
        return float(f"{low * (high / low) ** self.random.random():.3g}")

    def solution(self, numbers, cation, anion):
        amount = self.amount(0.3, 5)
        charge = 2 if cation in ("Ca", "Mg") else 1
        totals = {"Na": self.salt, "Cl": self.salt, "K": 0.1, "Br": 0.1, "Ni": 0.001}
        totals[cation] = totals.get(cation, 0) + amount
        totals[anion] += charge * amount
        if self.sometimes(0.8):
            del totals["Ni"]  # which the database lacks
        lines = "".join(f"  {name} {value}\n" for name, value in totals.items())
        lines += f"  temp {self.temperature}\n"
        form = self.random.choice(["plain", "plain", "spread", "mix"])
        if form == "spread":
            table = "\t".join(["Number", *totals]) + "\n"
            table += "\t".join(map(str, [numbers, *totals.values()]))
            return f"SOLUTION_SPREAD\n-water {self.water}\n-temp {self.temperature}\n{table}\nEND\n"
        if form == "mix":
            mixture = f"MIX 100\n  100 {self.water}\nSAVE solution {numbers}\nEND\n"
            return f"SOLUTION 100\n{lines}END\n{mixture}"
        return f"SOLUTION {numbers}\n{lines}  -water {self.water}\nEND\n"

    def waters(self):
        text = self.solution(self.inlet, self.random.choice(["Ca", "Mg", "K"]), "Br")
        text += self.solution(f"1-{self.cells}", "Na", "Cl")
        if self.sometimes(0.25):
            text += self.solution(self.cells // 2 + 1, "K", "Cl")
        if self.sometimes(0.25):
            gas = f"CO2(g) {-self.amount(1, 3)} 10"
            text += f"EQUILIBRIUM_PHASES {self.inlet}\n  {gas}\nEND\n"
        return text

    def some_cells(self):
        first = self.random.choice([1, 1, 1, 2, self.cells // 2 + 1])
        return f"{first}-{self.cells}"

    def reactants(self):
        water, duration = self.water, self.dt * self.shifts
        text = ""
        if self.sometimes(0.4):
            sites = water * self.amount(5e-4, 1e-2)
            text += f"EXCHANGE {self.some_cells()}\n  X {sites}\n  -equilibrate 1\nEND\n"
        if self.sometimes(0.4):
            mineral = self.random.choice(["Calcite", "Gypsum", "Dolomite"])
            moles = water * self.amount(1e-4, 5e-2)
            text += f"EQUILIBRIUM_PHASES {self.some_cells()}\n  {mineral} 0 {moles}\nEND\n"
        if self.sometimes(0.15):
            options = self.random.choice(["-equilibrate 1", "-equilibrate 1; -donnan", "-donnan"])
            surface = f"Hfo_wOH {1e-3 * water} 600 {water}; {options}"
            text += f"SURFACE {self.some_cells()}\n  {surface}\nEND\n"
        if self.sometimes(0.4):
            # PHREEQC's integrator may miss a rate that starts within a shift
            lag = self.random.choice([0, round(0.4 * self.shifts) * self.dt])
            rate = self.random.choice(
                [
                    f"Decay; -formula Br -1 Cl 1; -parms {1 / duration} {lag}",
                    f"Salt; -formula KCl; -m {2e-3 * water}; -parms {1e-3 * water / duration}",
                    f"Dry; -formula H2O -1; -m 1000; -parms {4 * water / duration}",
                ]
            )
            text += f"KINETICS {self.some_cells()}\n  {rate}\nEND\n"
        if self.sometimes(0.25):
            text += self.reaction()
        if self.sometimes(0.1):
            text += f"REACTION_TEMPERATURE 1-{self.cells}\n  40\nEND\n"
        return text

    def reaction(self):
        steps = self.random.choice(["{} mmol", "{} mmol in 2 steps", "{}e-3 1"])
        steps = steps.format(round(self.water * self.amount(0.05, 0.5), 4))
        return f"REACTION {self.some_cells()}\n  LiCl 1 NaBr 0.5\n  {steps}\nEND\n"

    def transport(self):
        text = f"{self.keyword}\n  -cells {self.cells}\n  -shifts {self.shifts}\n"
        text += f"  -time_step {self.dt}\n"
        if self.keyword == "ADVECTION":
            return text + "END\n"
        pick = self.random.choice
        length = pick([0.01, 1])
        number = pick([0, 0, 0.1, 1] if self.direction else [0.05, 0.4, 4])
        lengths = f"{length}"
        if (number == 0 or not self.direction) and self.sometimes(0.3):
            lengths = f"2*{length} {2 * length}"
        ends = [pick(["flux", "flux", "constant", "closed"]) for _ in range(2)]
        text += (
            f"  -flow_direction {['diffusion_only', 'forward', 'back'][self.direction]}\n"
            f"  -lengths {lengths}\n"
            f"  -dispersivities {length * pick([0, 0.1, 0.5, 3])}\n"
            f"  -diffusion_coefficient {number * length**2 / self.dt:.4g}\n"
            f"  -boundary_conditions {' '.join(ends)}\n"
        )
        if self.sometimes(0.2):
            text += "  -correct_disp true\n"
        if self.sometimes(0.04):
            text += "  -multi_d true\n" if length == 1 else "  -stagnant 1 1e-6 0.3 0.1\n"
        return text + "END\n"

    def later_period(self):
        text = self.solution(self.inlet, "Na", "Cl") if self.sometimes(0.7) else ""
        if self.sometimes(0.4):
            text += LATER_RATE
        if self.sometimes(0.2):
            text += self.reaction()
        if self.sometimes(0.05):
            text += f"EQUILIBRIUM_PHASES 1-{self.cells}\n  Quartz 0 1\nEND\n"
        text += f"{self.keyword}\n  -cells {self.cells}\n  -shifts {self.random.choice([1, 4])}\n"
        if self.sometimes(0.3):
            text += f"  -time_step {self.dt / 2}\n"
        if self.keyword == "TRANSPORT" and self.direction and self.sometimes(0.3):
            text += f"  -flow_direction {'back' if self.direction > 0 else 'forward'}\n"
        return text + "END\n"
