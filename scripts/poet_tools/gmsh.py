"""Writing meshes in Gmsh's text format 2.2, which both hosts read."""

from collections.abc import Iterable, Mapping, Sequence

# The element type for a dimension and a number of corners
_TYPES = {(0, 1): 15, (1, 2): 1, (2, 3): 2, (2, 4): 3, (3, 6): 6, (3, 8): 5}


def mesh_text(
    points: Iterable[Sequence[float]], elements: Iterable[tuple[int, str, Sequence[int]]]
) -> str:
    """Each element is a dimension, the name of its block or side, and its points, from 0."""
    groups: dict[tuple[int, str], int] = {}
    rows = []
    for number, (dimension, name, corners) in enumerate(elements, 1):
        group = groups.setdefault((dimension, name), len(groups) + 1)
        nodes = " ".join(str(corner + 1) for corner in corners)
        rows.append(f"{number} {_TYPES[dimension, len(corners)]} 2 {group} {group} {nodes}")
    sections: Mapping[str, list[str]] = {
        "PhysicalNames": [f'{dim} {group} "{name}"' for (dim, name), group in groups.items()],
        "Nodes": [f"{i} {x:.17g} {y:.17g} {z:.17g}" for i, (x, y, z) in enumerate(points, 1)],
        "Elements": rows,
    }
    return "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + "".join(
        "\n".join([f"${name}", str(len(lines)), *lines, f"$End{name}\n"])
        for name, lines in sections.items()
    )
