"""Reads HIT, MOOSE's input language, with ORNL's WASP."""

import re
from pathlib import Path
from typing import Any

import wasp

Block = dict[str, Any]
"""By name, the text of each parameter and the Block of each sub-block."""

_QUOTED = re.compile(r"""(['"])((?:\\\1|(?!\1).)*)\1""", re.DOTALL)


def _unquoted(value: str) -> str:
    """WASP splits a value at its blanks, but those of a command or a pattern matter."""
    if value[0] not in "'\"":
        return value
    return "".join(text.replace("\\" + quote, quote) for quote, text in _QUOTED.findall(value))


def _block(node: Any, file: Path) -> Block:
    found: Block = {}
    for child in node:
        if child.isDecorative():
            continue
        if child.name() in found:
            raise ValueError(f"{file}:{child.line()}: '{child.name()}' is there twice")
        if any(part.name() == "[" for part in child):
            found[child.name()] = _block(child, file)
        else:
            found[child.name()] = _unquoted(child.data().partition("=")[2].strip())
    return found


def read_hit(file: Path) -> Block:
    """The file's top level. Expressions in braces stay as they are."""
    interpreter = wasp.Interpreter(wasp.Syntax.HIT, path=str(file))
    if not interpreter:
        raise ValueError(f"{file} is not HIT: {interpreter.errors()}")
    return _block(interpreter.root(), file)
