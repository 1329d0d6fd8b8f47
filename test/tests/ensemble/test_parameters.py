"""Tables of parameters, as people save them."""

import tempfile
import unittest
from pathlib import Path

from poet_tools import PoetError
from poet_tools.parameters import read_rows
from poet_tools.sharing import near_another


def read(text, encoding="utf-8"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.csv").write_bytes(text.encode(encoding))
        return read_rows(Path(folder, "table.csv"))


class Tables(unittest.TestCase):
    def test_all_spellings_give_the_same_values(self):
        expected = [{"k": "-1.25", "Mesh/nx": "20"}, {"k": "2e-09", "Mesh/nx": "40"}]
        for text, encoding in (
            ("k,Mesh/nx\n-1.25,20\n2e-9,40", "utf-8"),
            ('"k","Mesh/nx",\r\n"-1.25", 20.0,\r\n,,\r\n2.00E-09,40,\r\n', "utf-8-sig"),
            ("sep=;\nk;Mesh/nx\n\u22121,25;20\n2,0E-09;40\n", "utf-8"),
            ("Säule\t\r\rk\tMesh/nx\r-1.25\t20\r2D-9\t40\r", "utf-16"),
            ('# made by hand\n,k,Mesh/nx\n0,"-1,25",20\n1,2e-9,40\n', "utf-8"),
        ):
            with self.subTest(text):
                self.assertEqual([row.values for row in read(text, encoding)], expected)

    def test_labels_words_and_lists_stay_as_they_are(self):
        (row,) = read("real_name,case,velocity\nbase,007,1e-6 0 0\n")
        self.assertEqual((row.label, row.values), ("base", {"case": "007", "velocity": "1e-6 0 0"}))

    def test_what_is_unclear_is_refused_with_its_line(self):
        for text, message in (
            ("a,b\n1,\n", ":2: b has no value"),
            ("a,b\n1,#N/A\n", ":2: b has no value"),
            ("a,b\n#N/A,1\n", ":2: a has no value"),
            ("a\n0,3\n", ":2: '3' is in a column with no name"),
            ("a;b\n1.500;2\n", ":2: a is '1.500', which may have a separator"),
            ('a,b\n"1,500",2\n', ":2: a is '1,500', which may have a separator"),
            ("a\n25%\n", ":2: a is '25%'"),
            ("a,a\n1,2\n", ":1: There are two columns"),
            ("member,a\nx,1\nx,2\n", ":3: Line 2 is member 'x' too"),
            ("1,2\n3,4\n", "no line of names"),
            ("a,b\n", "no row"),
        ):
            with self.subTest(text), self.assertRaisesRegex(PoetError, message):
                read(text)

    def test_which_members_are_near_each_other(self):
        rows = [("1", "0"), ("1.01", "0"), ("1", "1e-8"), ("1", "1e-3"), ("2", "0"), ("x", "0")]
        near = near_another([{"a": a, "b": b} for a, b in rows])
        self.assertEqual(near, [True, True, True, False, False, False])
