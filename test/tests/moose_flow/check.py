"""Solutes on MOOSE's flow, against the rates that MOOSE is given or reports: check.py NAME."""

import sys

import numpy as np
from numpy.testing import assert_allclose

from harness import app
from poet_tools import Run

RT = "ReactiveTransport/"


def run(base, *arguments, ranks=1):
    output = app.run("-i", *arguments, f"Outputs/file_base={base}", ranks=ranks).stdout
    assert "In MOOSE's flow, water" not in output, output
    result = Run(base)
    assert max(result.report["mass_balance"].values()) < 1e-10
    return result


def check_uniform(*arguments):
    """Where the same water flows in, nothing may change."""
    result = run("uniform_out", *arguments, ranks=2)
    assert_allclose(result.field("Cl"), result.field("Cl", 0), rtol=1e-10)


def wells():
    for shape, ranks in (("QUAD4", 1), ("TRI3", 2)):
        series = run("wells_out", "wells.i", f"Mesh/grid/elem_type={shape}", ranks=ranks).series
        for name, rate in (("injector", 1e-3), ("producer", -0.6e-3), ("open", -0.4e-3)):
            assert_allclose(series[f"entered_{name}_water"], rate * series["time"], rtol=0.01)
    check_uniform("wells.i", f"{RT}Wells/injector/solution=1")


def recover():
    whole = run("whole_out", "wells.i")
    run("halves_out", "wells.i", "Executioner/num_steps=1", "Outputs/checkpoint=true")
    app.run("-i", "wells.i", "Outputs/file_base=halves_out", "--recover")
    assert (Run("halves_out").field("Br") == whole.field("Br")).all()


def column():
    """PorousFlow's inflow follows from the pressure drop over its first element."""
    for coordinates, area in (("XYZ", 1), ("RZ", 2 * np.pi * 0.15)):
        series = run("column_out", "column.i", f"Mesh/coord_type={coordinates}").series
        rates = area * 1e-13 / 1e-3 * (2.1e6 - series["second_node"][1:]) / 0.1
        assert_allclose(np.diff(series["entered_inlet_water"]), rates * 15000, rtol=0.01)
    check_uniform("column.i", f"{RT}Boundaries/inlet/solution=1")


def soil():
    result = run("soil_out", "soil.i")
    assert_allclose(result.series["entered_rain_water"][-1], 3e-6 * 15000, rtol=0.01)
    profile = "soil_out_profile_0015.csv"
    wetness = np.genfromtxt(profile, delimiter=",", names=True)["S"]
    assert wetness[0] > wetness[-1] + 0.1
    assert_allclose(result.field("saturation"), wetness, rtol=0.01)
    check_uniform("soil.i", f"{RT}Boundaries/rain/solution=1")


def doublet():
    example = app.ROOT / "examples/moose_doublet/input.i"
    steps = ["Executioner/num_steps=10"]
    result = run("doublet_out", example, *steps, ranks=2)
    series = result.series
    density = 1055 * np.exp(2.1e7 / 2e9 - 2.14e-4 * 333.15)
    assert_allclose(series["entered_injector_water"][-1], 0.2 * 2e6 / density, rtol=0.01)
    scale = result.field("Anhydrite")
    assert_allclose(result.centroid[scale.argmax()], [150, 110, 0])
    # With the same heat and no scale, the injection needs less pressure
    clean = run("clean_out", example, *steps, f"{RT}Feedback/molar_volumes=1e-12").series
    assert series["least_porosity"][-1] < 0.0995
    assert series["p_injector"][-1] - 2e7 > 1.0002 * (clean["p_injector"][-1] - 2e7)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
