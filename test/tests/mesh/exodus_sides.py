"""The side sets of a square of two elements, as Cubit, libMesh and the standard number them."""

import numpy as np
from scipy.io import netcdf_file

from harness.app import run
from harness.chains import has_moose
from poet_tools.run import Run

POINTS = np.array([[0.0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]])
PLAIN = [[1, 2, 3], [1, 3, 4]]
# The left and the right side are the first edge, or the last, of their triangles
FIRST = [[2, 3, 1], [4, 1, 3]]
LAST = [[3, 1, 2], [1, 3, 4]]
QUADS = [[5, 2, 3, 6], [1, 5, 6, 4]]


def write(kind, cells, sets, axes=3, title="square"):
    """Each set is a list of elements and a list of their sides."""
    with netcdf_file("square_out.e", "w") as file:
        file.api_version = file.version = np.float32(6.02)
        file.floating_point_word_size, file.file_size, file.title = np.int32(8), np.int32(1), title
        sizes = {"time_step": None, "len_string": 33, "len_name": 33, "num_dim": axes}
        for name, size in {**sizes, "num_elem": 2}.items():
            file.createDimension(name, size)

        def put(name, values, *dimensions):
            values = np.array(values)
            for dimension, size in zip(dimensions, values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, size)
            variable = file.createVariable(
                name, "i" if values.dtype.kind == "i" else "d", dimensions
            )
            variable[:] = values
            return variable

        put("node_num_map", np.arange(1, 7), "num_nodes")
        for axis in range(axes):
            put("coord" + "xyz"[axis], POINTS[:, axis], "num_nodes")
        for prefix, count, ids in (("eb", "num_el_blk", [1]), ("ss", "num_side_sets", list(sets))):
            put(f"{prefix}_prop1", ids, count).name = "ID"
            put(f"{prefix}_status", [1] * len(ids), count)
        put("connect1", cells, "num_el_in_blk1", "num_nod_per_el1").elem_type = kind
        for i, (elements, sides) in enumerate(sets.values(), 1):
            put(f"elem_ss{i}", elements, f"num_side_ss{i}")
            put(f"side_ss{i}", sides, f"num_side_ss{i}")


def ends(left, right):
    return {10: ([2], [left]), 20: ([1], [right])}


# MOOSE of 2023 takes every path as relative to the last input
ARGUMENTS = ["-i", "../input/tracer.i", "square.i"]
ARGUMENTS += ["ReactiveTransport/Chemistry/input=../input/tracer.pqi"]

CASES = [
    ("TRI3", PLAIN, ends(5, 4), {}),
    ("TRI3", FIRST, ends(3, 3), {}),
    ("TRI3", FIRST, {**ends(3, 3), 30: ([1, 2], [1, 1])}, {"title": "cubit(a.e): 01/02/2024"}),
    ("TRI3", PLAIN, ends(3, 2), {}),
    ("TRI3", LAST, ends(3, 3), {"title": "mesh_in.e"}),
    ("TRI3", LAST, ends(3, 3), {"axes": 2}),
    ("TRISHELL3", PLAIN, ends(5, 4), {}),
    ("SHELL", PLAIN, ends(5, 4), {}),
    ("SHELL4", QUADS, ends(6, 4), {}),
    ("QUAD4", QUADS, ends(4, 2), {}),
]
# The first three are Cubit's. libMesh has no triangles named SHELL.
if has_moose():
    for kind, cells, sets, options in CASES[:3]:
        write(kind, cells, sets, **options)
        assert "TRISHELL3" in run(*ARGUMENTS, expect_status=1).stderr
    CASES = [case for case in CASES[3:] if case[0] != "SHELL"]

for kind, cells, sets, options in CASES:
    write(kind, cells, sets, **options)
    run(*ARGUMENTS)
    x = POINTS[np.array(cells) - 1, 0].mean(axis=1)
    pressure = Run("square_out").field("pressure")
    np.testing.assert_allclose(pressure, 2e5 - 0.5e5 * x, rtol=1e-9, err_msg=f"{kind} {sets}")

if not has_moose():
    write("SHELL4", QUADS, {**ends(6, 4), 30: ([1, 1], [1, 3])})
    assert "Side set 30 has both faces and edges" in run(*ARGUMENTS, expect_status=1).stderr
