"""Makes the calls that Peacock makes, and reads the Exodus files without the Exodus library."""

import json

import numpy as np
from scipy.io import netcdf_file

from harness.app import run
from poet_tools.run import Run


def check_parameters(node):
    for key, child in node.items():
        if key == "parameters":
            for name, parameter in child.items():
                assert parameter["name"] == name and parameter["description"], parameter
                assert {"cpp_type", "group_name", "required"} <= parameter.keys()
                # HIT keeps these names for lists of sub-blocks
                assert (
                    name not in ("active", "inactive") or "sub-blocks" in parameter["description"]
                )
                kind = parameter["basic_type"].removeprefix("Array:")
                read = {"Integer": int, "Real": float, "Boolean": str, "String": str}[kind]
                for word in parameter.get("default", "").split():
                    read(word)
        elif isinstance(child, dict):
            check_parameters(child)


def variables(file):
    with netcdf_file(file, mmap=False) as exodus:
        return {name: variable.data for name, variable in exodus.variables.items()}


def names(characters):
    return [b"".join(row).decode() for row in characters]


shown = run("-options_left", "0", "--json").stdout
blocks = json.loads(shown.split("**START JSON DATA**\n")[1].split("**END JSON DATA**")[0])["blocks"]
check_parameters(blocks)
assert "file" in blocks["Mesh"]["types"]["FileMesh"]["parameters"]
cache = blocks["ReactiveTransport"]["subblocks"]["Cache"]["actions"]["Read"]["parameters"]
assert (cache["mode"]["default"], cache["mode"]["options"]) == (
    "tolerance",
    "tolerance equations digits off",
)

run("-i", "tracer.i", "--mesh-only", "peacock_out_mesh.e", "Executioner/dt=unfinished")
mesh = variables("peacock_out_mesh.e")
assert mesh["coordx"].tolist() == [0, 1, 2, 3, 4]
assert names(mesh["ss_names"]) == ["left", "right"]

arguments = ["-i", "tracer.i", "Outputs/file_base=peacock_out", "Executioner/num_steps=3"]
arguments += ["Outputs/out/type=Exodus", "Outputs/out/elemental_as_nodal=true"]
assert "Time Step 2" not in run(*arguments, "--half-transient", ranks=3).stdout
assert "Time Step 1" not in run(*arguments, "--recover", ranks=2).stdout
result = variables("peacock_out.e")
assert result["time_whole"].tolist() == [0, 10, 20, 30]
number = names(result["name_elem_var"]).index("Cl") + 1
cells, salt = result[f"vals_elem_var{number}eb1"], Run("peacock_out").field("Cl")
np.testing.assert_array_equal(cells[-1], salt)
np.testing.assert_allclose(cells / salt[0], np.tri(4, k=-1), atol=1e-9)
number = names(result["name_nod_var"]).index("Cl") + 1
nodes = result[f"vals_nod_var{number}"][-1]
np.testing.assert_allclose(nodes / salt[0], [1, 1, 1, 0.5, 0], atol=1e-9)
