"""poet-tools from-phreeqc, against PHREEQC's own run of the same file."""

from pathlib import Path

from column_case import ColumnCase

COLUMNS = Path(__file__).parent / "columns"
WATERS = "SOLUTION 0-4; Na 1; Cl 1\nEND\n"
COLUMN = "TRANSPORT\n-cells 3; -shifts 2; -time_step 10\n"


class FromPhreeqc(ColumnCase):
    def written(self):
        return [(self.folder / name).read_text() for name in ("input.i", "input_cells.pqi")]

    def compare(self, name, elements):
        self.check((COLUMNS / f"{name}.pqi").read_text(), elements, 1e-4, "Cache/mode=off")

    def test_zones_and_a_second_inflow(self):
        self.compare("pulse", "Na K Ca Mg Cl Br")

    def test_kinetics_and_saved_solutions(self):
        self.compare("kinetics", "Na K Ca")

    def test_diffusion_on_unequal_cells(self):
        self.compare("diffusion", "Cl Br")

    def test_dispersion_in_backward_flow(self):
        self.compare("backward", "Cl Br")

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

    def test_refuses_what_would_change_the_result(self):
        rate = "RATES; Salt; -start; 10 SAVE DIST; -end\nKINETICS 2; Salt\nEND\n"
        later = COLUMN + "END\n{}\nTRANSPORT\n"
        for text, message in (
            (COLUMN + "-interlayer_d true", ":5: -interlayer_d"),
            (COLUMN + "-dispersivities 1 0 1", "0 in some cells only"),
            (COLUMN + "-lengths 1e-4 2e-4", "unequal -lengths"),
            (
                "SOLUTION 0; pressure 60\nEND\n" + COLUMN,
                "pressure of the solutions is from 1 to 60",
            ),
            ("MIX 2; 1 0.5; 2 0.5\nEND\nADVECTION; -cells 3; -shifts 1", ":3: MIX"),
            (rate + COLUMN, "a rate reads DIST"),
            (later.format("") + "-dispersivities 2", "its -dispersivities differ"),
            (later.format("EXCHANGE 2; NaX 1"), "defined anew"),
            (later.format("SOLUTION_SPECIES; Na+ + Cl- = NaCl; log_k 1"), ":6: SOLUTION_SPECIES"),
        ):
            self.assertIn(message, self.convert(WATERS + text, "--force", status=1))
            self.assertIn(message, self.convert(WATERS + text, "--force", "--partial"))
            self.assertIn("# Not carried over", self.written()[0])

    def test_names_what_only_changes_the_output(self):
        notes = self.convert(
            f"DATABASE C:\\Program Files\\USGS\\wateq4f.dat\n{WATERS}"
            f"USER_GRAPH\nUSER_PUNCH; 10 PUNCH STEP_NO\n{COLUMN}-interlayer_d false\nEND\n"
            f"{WATERS}TRANSPORT; -time_step 20\n"
        )
        for name in ("USER_GRAPH", "STEP_NO", "--column"):
            self.assertIn(name, notes)
            self.assertIn(name, self.written()[0])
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
            (WATERS + COLUMN + "-time_step 2 months", ":5: cannot read '2 months'"),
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
