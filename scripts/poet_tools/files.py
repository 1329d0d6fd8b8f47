"""What all readers and writers of files share."""

import csv
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
from bs4.dammit import UnicodeDammit
from numpy.typing import NDArray

from poet_tools.errors import PoetError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
PathLike = str | os.PathLike[str]

FORMAT_VERSION = 1


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """Open a mesh or a snapshot, of a format that this package knows."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            if (version := file.attrs["format_version"]) > FORMAT_VERSION:
                raise PoetError(f"{path} has format version {version}; update poet-tools.")
            yield file
    except (OSError, KeyError) as error:
        reason = error if path.exists() else "there is no such file"
        raise PoetError(f"Cannot read {path}: {reason}.") from error


def read_text(path: Path) -> str:
    """A text file saved as UTF-8, UTF-16 or Latin-1."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "latin-1"]).unicode_markup
    if text is None or "\0" in text:
        raise PoetError(f"{path} is not a text file.")
    return text


def read_table(path: Path, *, growing: bool = False) -> dict[str, Floats]:
    """Read a CSV file of numbers; of one that is `growing`, only the lines that have ended."""
    text = read_text(path)
    if growing:
        text = text[: text.rfind("\n") + 1]
    lines = csv.reader(io.StringIO(text, newline=""))
    names = [name.strip().removeprefix("'") for name in next(lines, [])]
    rows = []
    for cells in lines:
        if not "".join(cells).strip():
            continue
        if len(cells) != len(names):
            raise PoetError(f"{path}:{lines.line_num}: {len(cells)} values, {len(names)} columns.")
        try:
            rows.append([float(cell) for cell in cells])
        except ValueError as error:
            raise PoetError(f"{path}:{lines.line_num}: {error}.") from error
    values = np.array(rows, dtype=np.float64).reshape(len(rows), len(names))
    return dict(zip(names, values.T, strict=True))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden name to write to, which becomes `path` only if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield part
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
