"""Reads and writes one mesh and its field on several numbers of ranks.

Without an argument, the mesh has fewer cells than the most ranks. With `large`, it is so large that
the memory of each rank shows whether it held more than its share.
"""

import sys
from pathlib import Path

import numpy as np

from harness import app
from poet_tools.run import Run

# Starts a rank, and leaves its peak memory in kB in a file
MEASURE = """import os, resource, subprocess, sys
status = subprocess.call(sys.argv[1:], close_fds=False)
with open(f"peak_{os.getpid()}.txt", "w") as file:
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=file)
sys.exit(status)"""


def write(nx: int, ny: int) -> np.ndarray:
    """Squares in a random order, whose nodes have scattered tags. Returns their porosities."""
    random = np.random.default_rng(1)
    y, x = np.divmod(np.arange((nx + 1) * (ny + 1)), nx + 1)
    tags = 3 * random.permutation(len(x)) + 1
    first = random.permutation(np.flatnonzero((x < nx) & (y < ny)))
    left = np.flatnonzero((x == 0) & (y < ny))
    porosity = random.uniform(0.2, 0.4, len(first)).round(4)
    with Path("shares_out.msh").open("w") as file:
        file.write('$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n1 9 "left"\n')
        file.write(f"$EndPhysicalNames\n$Nodes\n{len(x)}\n")
        np.savetxt(file, np.c_[tags, x, y], "%d %d %d 0")
        file.write(f"$EndNodes\n$Elements\n{len(left) + len(first)}\n")
        np.savetxt(file, np.c_[left + 1, tags[left], tags[left + nx + 1]], "%d 1 2 9 9 %d %d")
        corners = tags[first[:, None] + [0, 1, nx + 2, nx + 1]]
        np.savetxt(file, np.c_[first + len(x) + 1, corners], "%d 3 2 1 1 %d %d %d %d")
        file.write("$EndElements\n")
    rows = random.permutation(np.c_[x[first] + 0.5, y[first] + 0.5, porosity])
    np.savetxt("shares_out.csv", rows, "%g", ",", header="x,y,porosity", comments="")
    return porosity


def arguments(mesh: str) -> list[str]:
    return ["-i", "../input/tracer.i", "shares.i", f"Mesh/file={mesh}"]


def peaks(ranks: int, *given: str) -> np.ndarray:
    """Of each rank, in MB."""
    command = app.command("-c", MEASURE, app.PROGRAM, *given, ranks=ranks, program=sys.executable)
    result = app.execute(command)
    assert result.returncode == 0, app.transcript(result)
    files = list(Path().glob("peak_*.txt"))
    megabytes = np.array([int(file.read_text()) / 1e3 for file in files])
    for file in files:
        file.unlink()
    assert len(megabytes) == ranks
    return megabytes


def check_results(porosity: np.ndarray, counts: tuple[int, ...]) -> None:
    written = set()
    for ranks in counts:
        app.run(*arguments("shares_out.msh"), "Outputs/file_base=shares_run_out", ranks=ranks)
        np.testing.assert_array_equal(Run("shares_run_out").field("porosity"), porosity)
        written.add(Path("shares_run_out.e").read_bytes())
    assert len(written) == 1
    app.run(*arguments("shares_run_out.e"), "Outputs/file_base=shares_again_out", ranks=counts[-1])
    np.testing.assert_array_equal(
        Run("shares_again_out").field("Cl"), Run("shares_run_out").field("Cl")
    )


def check_memory() -> None:
    """No rank of seven needs half of what one needs alone. Shuffled cells share few nodes."""
    ways = {
        "from Gmsh to Exodus": [*arguments("shares_out.msh"), "--mesh-only", "shares_out.e"],
        "from Exodus to Exodus": [*arguments("shares_out.e"), "--mesh-only", "shares_again_out.e"],
        "a run": [
            *arguments("shares_out.e"),
            "Outputs/checkpoint=true",
            "Outputs/file_base=shares_run_out",
        ],
    }
    used = []
    for size in ((4, 4), (600, 500)):
        write(*size)
        used.append({way: (peaks(1, *given), peaks(7, *given)) for way, given in ways.items()})
    for way in ways:
        (idle, idle_of_seven), (alone, of_seven) = (of_size[way] for of_size in used)
        whole, shares = alone[0] - idle[0], of_seven - idle_of_seven.mean()
        print(
            f"{way}: {whole:.0f} MB on one rank, {shares.min():.0f} to {shares.max():.0f} on seven"
        )
        assert shares.max() < whole / 2, way


if sys.argv[1:] == ["large"]:
    check_results(write(60, 50), (1, 2, 3, 7))
    check_memory()
else:
    check_results(write(3, 2), (1, 7))
