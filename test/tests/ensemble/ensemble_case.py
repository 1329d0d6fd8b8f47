"""A copy of this folder's model for each test."""

import shutil
import tempfile
import unittest
from pathlib import Path

CACHE = "ReactiveTransport/Cache/"


class EnsembleCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        for name in ("input.i", "chemistry.pqi", "exchanger.pqi"):
            shutil.copy(Path(__file__).with_name(name), self.folder)
        self.input = self.folder / "input.i"

    def edit(self, name, old, new):
        file = self.folder / name
        self.assertIn(old, file.read_text())
        file.write_text(file.read_text().replace(old, new))
