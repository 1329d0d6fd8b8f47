"""Runs a column with Reaktoro 1.2. Reads the job that table.py writes, and saves the results.

Reaktoro gets its own aqueous model, which has the derivatives that its learning solver needs, with
the species and the Gibbs energies of the PHREEQC database. Its activity coefficients are those of
Davies, so its results differ a little from PHREEQC's.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import reaktoro as rk

from peers.column import Array, Column


def chemical_system(job: dict[str, Any]) -> tuple[Any, float, float]:
    """With its temperature in K and its pressure in Pa."""
    source = rk.Phreeqc(job["database"])
    source.execute(job["script"])
    temperature, pressure = source.temperature(), source.pressure()
    # PHREEQC's elements have valences, as in O(0); Reaktoro keeps the charge as the element Z
    names = [source.elementName(j).partition("(")[0] for j in range(source.numElements())]
    database, elements = rk.Database(), {}
    for j, name in enumerate(names):
        if name not in elements and name != "e":
            elements[name] = rk.Element()
            elements[name].setName(name)
            elements[name].setMolarMass(0 if name == "Z" else source.elementMolarMass(j))
            database.addElement(elements[name])

    solutes, energies, parameters = [], source.standardMolarGibbsEnergies(), rk.DebyeHuckelParams()
    for i in range(source.numSpecies()):
        name, dissolved = source.speciesName(i), i < source.numSpeciesInPhase(0)
        if name == "e-":
            continue
        counts = dict.fromkeys(names, 0.0)
        for j, element in enumerate(names):
            counts[element] += source.elementStoichiometry(i, j)
        species = rk.AqueousSpecies() if dissolved else rk.MineralSpecies()
        species.setName("H2O(l)" if name == "H2O" else name)
        species.setElements({element: counts[e] for e, element in elements.items() if counts[e]})
        data = rk.AqueousSpeciesThermoData() if dissolved else rk.MineralSpeciesThermoData()
        data.properties = constant_properties(energies[i], temperature, pressure)
        species.setThermoData(data)
        if dissolved:
            species.setCharge(counts["Z"])
            database.addAqueousSpecies(species)
            solutes.append(species.name())
            if counts["Z"]:  # with these values, the Debye-Hueckel equation is that of Davies
                parameters.aion(name, 3.04)
                parameters.bion(name, 0.153 * counts["Z"] ** 2)
        else:
            database.addMineralSpecies(species)

    editor = rk.ChemicalEditor(database)
    editor.setTemperatures([temperature], "kelvin")
    editor.setPressures([pressure], "pascal")
    editor.addAqueousPhase(solutes).setChemicalModelDebyeHuckel(parameters)
    for mineral in job["minerals"]:
        editor.addMineralPhase([mineral])
    return rk.ChemicalSystem(editor), temperature, pressure


def constant_properties(gibbs_energy: float, temperature: float, pressure: float) -> Any:
    def constant(value: float) -> Any:
        axes = rk.VectorDouble([temperature]), rk.VectorDouble([pressure])
        return rk.BilinearInterpolator(*axes, rk.VectorDouble([value]))

    properties = rk.SpeciesThermoInterpolatedProperties()
    for name in ("enthalpy", "entropy", "heat_capacity_cp", "heat_capacity_cv"):
        setattr(properties, name, constant(0))
    for name in ("gibbs_energy", "helmholtz_energy", "internal_energy"):
        setattr(properties, name, constant(gibbs_energy))
    properties.volume = constant(1e-5)  # m3/mol; the equilibrium does not depend on it
    return properties


def run(job: dict[str, Any], reltol: float) -> dict[str, Any]:
    """With the learning solver at this tolerance, or at 0 with the full one."""
    column, (system, *conditions) = Column(**job["column"]), chemical_system(job)
    elements = [element.name() for element in system.elements()]
    minerals = [system.indexSpecies(name) for name in job["minerals"]]
    formulas = np.array(system.formulaMatrix())[:, minerals]
    inflow, start = (np.array([job[key][e] for e in elements]) for key in ("inflow", "water"))

    first = rk.ChemicalState(system)
    totals = start + formulas @ np.array(list(job["minerals"].values()))
    if not rk.EquilibriumSolver(system).solve(first, *conditions, totals).optimum.succeeded:
        sys.exit("Reaktoro finds no equilibrium for the initial water.")
    states = [first.clone() for _ in range(column.cells)]
    solids = np.tile(first.speciesAmounts()[minerals], (column.cells, 1))

    solver = (rk.SmartEquilibriumSolver if reltol else rk.EquilibriumSolver)(system)
    options = rk.EquilibriumOptions()
    options.smart.reltol = reltol
    solver.setOptions(options)
    result: dict[str, Any] = {"seconds": 0.0, "hits": 0, "failures": 0}
    fields: dict[str, list[list[float]]] = {}

    def react(water: Array, written: bool) -> Array:
        totals = water + solids @ formulas.T
        for cell, state in enumerate(states):
            amounts = totals[cell]
            began = time.process_time()
            solved = solver.solve(state, *conditions, amounts)
            result["seconds"] += time.process_time() - began
            result["hits"] += solved.smart.succeeded
            if not (solved.smart.succeeded or solved.optimum.succeeded):
                # The state may be anything now. A second try from nothing is not timed.
                result["failures"] += 1
                states[cell] = rk.ChemicalState(system)
                again = rk.EquilibriumSolver(system).solve(states[cell], *conditions, amounts)
                if not again.optimum.succeeded:
                    states[cell] = first.clone()
                    continue
            solids[cell] = states[cell].speciesAmounts()[minerals]
        water = totals - solids @ formulas.T
        if written:
            proton = system.indexSpecies("H+")
            ph = [-state.properties().lnActivities().val[proton] / np.log(10) for state in states]
            now: dict[str, Any] = {"pH": ph}
            now |= {name: solids[:, k] for k, name in enumerate(job["minerals"])}
            now |= {e: water[:, k] for k, e in enumerate(elements) if e not in ("H", "O", "Z")}
            for name, values in now.items():
                fields.setdefault(name, []).append(list(map(float, values)))
        return np.asarray(water)

    column.run(totals - solids @ formulas.T, inflow, react)
    return {**result, "fields": fields}


if __name__ == "__main__":
    job_file, tolerance, result_file = sys.argv[1:]
    found = run(json.loads(Path(job_file).read_text()), float(tolerance))
    Path(result_file).write_text(json.dumps(found))
