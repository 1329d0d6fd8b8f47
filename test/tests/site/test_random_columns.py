"""Random PHREEQC columns, converted and run with the default cache, against PHREEQC itself."""

import os

from column_case import DATABASES, ColumnCase, per_litre
from random_columns import Column

from poet_tools.verification import run_phreeqc

MINERALS = ("Calcite", "Gypsum", "Dolomite")


class RandomColumns(ColumnCase):
    def difference(self, seed):
        """The largest of any dissolved total, mineral or pH; None if the column is refused."""
        text = Column(seed).text
        database = str(DATABASES / "phreeqc.dat")
        status, messages = self.try_to_convert(text, "--force", "--database", database)
        if status:
            self.assertRegex(messages, r"pqi:\d+: (-multi_d|\w+ cannot follow|with flow)")
            return None
        run = self.simulate(base=f"run{seed}")
        dissolved = [name for name, field in run.fields.items() if field.kind == "dissolved"]
        # Minerals are per litre of the first cell's solution as it was defined
        volume = self.first_volume(text)
        minerals = {m: f'EQUI("{m}") / {volume}' for m in MINERALS if m in run.fields}
        columns = {**per_litre(dissolved), **minerals, "pH": '-LA("H+")'}
        return max(self.differences(text, run, columns).values())

    def first_volume(self, text):
        start = text.replace("ADVECTION", "TRANSPORT").split("TRANSPORT")[0]
        punch = "SELECTED_OUTPUT; -reset false\nUSER_PUNCH; -headings v\n10 PUNCH SOLN_VOL\n"
        return run_phreeqc(f"{start}{punch}MIX 99; 1 1\nEND\n")["v"][-1]

    def test_each_is_within_five_percent_or_refused_by_name(self):
        seeds = range(200 if os.environ.get("POET_VERIFY") else 8)
        refused, worst = 0, 0
        for seed in seeds:
            with self.subTest(seed=seed):
                if (difference := self.difference(seed)) is None:
                    refused += 1
                else:
                    worst = max(worst, difference)
                    self.assertLess(difference, 0.05, Column(seed).text)
        print(f"{len(seeds)} columns: {refused} refused, the worst differs by {worst:.2%}")
        self.assertLessEqual(refused, len(seeds) / 10)
