"""poet-tools from-phreeqc, against PHREEQC's own run of the same file."""

import io
import re
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import phreeqc
from site_case import SiteCase

from poet_tools.cli import main
from poet_tools.verification import run_phreeqc

COLUMNS = Path(__file__).parent / "columns"
DATABASE = Path(phreeqc.__file__).parent / "databases" / "phreeqc.dat"
LITRE = 0.99704  # kg of water, which is what a cell of POET holds
WATERS = "SOLUTION 0-4; Na 1; Cl 1\nEND\n"
COLUMN = "TRANSPORT\n-cells 3; -shifts 2; -time_step 10\n"


class FromPhreeqc(SiteCase):
    def convert(self, text, *options, status=0):
        """Returns the messages."""
        source = self.folder / "my column.pqi"
        source.write_bytes(text if isinstance(text, bytes) else text.encode())
        arguments = ["from-phreeqc", str(source), "-o", str(self.folder / "input.i"), *options]
        with redirect_stderr(io.StringIO()) as messages, redirect_stdout(io.StringIO()):
            self.assertEqual(main(arguments), status, messages.getvalue())
        return messages.getvalue()

    def written(self):
        return [(self.folder / name).read_text() for name in ("input.i", "input_cells.pqi")]

    def check(self, name, elements, limit):
        """The worst cell at the end, relative to the element's largest value."""
        text = (COLUMNS / f"{name}.pqi").read_text()
        self.convert(text, "--database", str(DATABASE))
        run = self.simulate("Cache/mode=off")
        cells = len(run.centroid)
        punch = f"SELECTED_OUTPUT; -reset false; -solution; -totals {elements}\nEND\n"
        own = run_phreeqc(punch + re.sub(r"(?m)^SOLUTION [-\d]+", rf"\g<0>; -water {LITRE}", text))
        rows = [np.flatnonzero(own["soln"] == cell + 1)[-1] for cell in range(cells)]
        for element in elements.split():
            theirs = LITRE * own[element][rows]
            error = abs(run.field(element) - theirs).max() / theirs.max()
            self.assertLess(error, limit, element)

    def test_zones_and_a_second_inflow(self):
        self.check("pulse", "Na K Ca Mg Cl Br", 1e-4)

    def test_kinetics_and_saved_solutions(self):
        self.check("kinetics", "Na K Ca", 1e-4)

    def test_diffusion_on_unequal_cells(self):
        self.check("diffusion", "Cl Br", 0.01)

    def test_dispersion_in_backward_flow(self):
        self.check("backward", "Cl Br", 0.01)

    def test_files_as_people_save_them(self):
        text = "# Köln\n" + (COLUMNS / "pulse.pqi").read_text()
        self.convert(text)
        clean = self.written()
        (self.folder / "part.txt").write_text(text)
        for data in (
            text.replace("\n", "\r\n").encode("utf-8-sig"),
            text.removesuffix("\nEND\n").encode("latin-1"),
            text.encode("utf-16"),
        ):
            self.convert(data, "--force")
            self.assertEqual(self.written(), clean)
        self.convert("INCLUDE$ .\\part.txt", "--force")
        self.assertEqual(self.written()[1], clean[1])

    def test_names_what_is_lost(self):
        notes = self.convert(
            "DATABASE C:\\Program Files\\USGS\\wateq4f.dat\nSOLUTION 0; temp 60; -water 2\n"
            "SOLUTION 1-3\nEND\nREACTION 2; NaCl 1; 0.1\nUSER_GRAPH\nUSER_PUNCH; 10 PUNCH STEP_NO\n"
            f"{COLUMN}-stagnant 1 1e-6 0.3 0.1\n-multi_d true\n-interlayer_d false\nEND\n"
            "TRANSPORT; -time_step 20\n"
        )
        for name in (
            "-water",
            "temperature",
            ":5: REACTION",
            "USER_GRAPH",
            "STEP_NO",
            ":10: -stag",
        ):
            self.assertIn(name, notes)
            self.assertIn(name, self.written()[0])
        self.assertRegex(
            notes, r"-multi_d(.|\n)*\(--column 2\) is left out: its cells, flow or time"
        )
        self.assertNotIn("interlayer", notes)
        self.assertIn("database = wateq4f.dat", self.written()[0])

    def test_a_later_column(self):
        first = WATERS + "COPY cell 1 101\nEND\nADVECTION; -cells 3\nEND\n"
        self.assertIn("results of an earlier", self.convert(first + COLUMN, "--column=2", status=1))
        self.convert(first + "COPY cell 101 1-3\nEND\n" + COLUMN, "--column=2")
        self.assertIn("dt = 10\n", self.written()[0])

    def test_refusals(self):
        for level in range(40):
            (self.folder / f"{level}.inc").write_text(f"INCLUDE$ {level + 1}.inc\n" * 2)
        (self.folder / "40.inc").write_text("")
        for text, message in (
            (WATERS, "has no ADVECTION or TRANSPORT"),
            (WATERS + COLUMN + "-cells 9", "needs SOLUTION 5"),
            (WATERS + COLUMN + "-colour red", ":5: TRANSPORT has no option '-colour'"),
            (WATERS + COLUMN + "-lengths 0,5", ":5: cannot read '0,5' as lengths"),
            (WATERS + COLUMN + "-lengths 0", "longer than 0"),
            (WATERS + COLUMN + "-shifts 0", "needs -shifts"),
            (WATERS + "ADVECTION; -shifts 2", "needs -cells"),
            (WATERS + "TRANSPORT; -flow diffusion_only", "needs a -time_step"),
            ("INCLUDE$ my column.pqi", "includes itself"),
            ("INCLUDE$ none.txt", "cannot find the included file"),
            ("INCLUDE$ 0.inc", "more than 32 deep"),
            ("INCLUDE$ 10.inc", "more than 10000 times"),
            ("SOLUTION 10-100000000\n" + WATERS + COLUMN, "10-100000000 passes the limit"),
            (WATERS + "COPY cell 1 9-2000000000\nEND\n" + COLUMN, "9-2000000000 passes the limit"),
            ("\0", "not a text file"),
        ):
            self.assertIn(message, self.convert(text, status=1))
            self.assertFalse((self.folder / "input.i").exists())
        self.convert(WATERS + COLUMN)
        self.assertIn("give --force", self.convert(WATERS + COLUMN, status=1))
