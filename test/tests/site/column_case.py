"""Converts a PHREEQC column, runs it, and sets it beside PHREEQC's own run of the same file."""

import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import phreeqc
from site_case import SiteCase

from poet_tools.cli import main
from poet_tools.verification import run_phreeqc

DATABASES = Path(phreeqc.__file__).parent / "databases"


def phreeqc_profiles(text, cells, columns, database="phreeqc.dat"):
    """The last value in each cell of some BASIC expressions, by name."""
    punch = (
        f"SELECTED_OUTPUT; -reset false\nUSER_PUNCH; -headings cell {' '.join(columns)}\n"
        f"10 PUNCH CELL_NO, {', '.join(columns.values())}\nEND\n"
    )
    own = run_phreeqc(punch + text, str(DATABASES / database))
    rows = [np.flatnonzero(own["cell"] == cell + 1)[-1] for cell in range(cells)]
    return {name: own[name][rows] for name in columns}


def per_litre(elements):
    return {element: f'TOTMOLE("{element}") / SOLN_VOL' for element in elements}


class ColumnCase(SiteCase):
    def try_to_convert(self, text, *options):
        """Returns the status and the messages."""
        source = self.folder / "my column.pqi"
        source.write_bytes(text if isinstance(text, bytes) else text.encode())
        arguments = ["from-phreeqc", str(source), "-o", str(self.folder / "input.i"), *options]
        with redirect_stderr(io.StringIO()) as messages, redirect_stdout(io.StringIO()):
            return main(arguments), messages.getvalue()

    def convert(self, text, *options, status=0):
        """Returns the messages."""
        result, messages = self.try_to_convert(text, *options)
        self.assertEqual(result, status, messages)
        return messages

    def differences(self, text, run, columns, database="phreeqc.dat"):
        """Of the worst cell at the end, over the field's largest value or else a nanomole."""
        theirs = phreeqc_profiles(text, len(run.centroid), columns, database)
        return {
            name: abs(run.field(name) - values).max() / max(abs(values).max(), 1e-9)
            for name, values in theirs.items()
        }

    def check(self, text, columns, limit, *settings, database="phreeqc.dat", ranks=1):
        """`columns` are BASIC expressions by field, or the names of elements."""
        self.convert(text, "--force", "--database", str(DATABASES / database))
        run = self.simulate(*settings, ranks=ranks)
        columns = per_litre(columns.split()) if isinstance(columns, str) else columns
        for name, difference in self.differences(text, run, columns, database).items():
            self.assertLess(difference, limit, name)
        return run
