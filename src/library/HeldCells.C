#include "library/HeldCells.h"

#include "reactor/phreeqc/Binding.h"

#include <IPhreeqcPhast.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace poet
{
namespace
{
using Layout = StateLayout;

/// Describes a solution that lacks what only PHREEQC computes. It lasts through StateSave.
const char * const incomplete = "From the equations";
/// The moles of oxygen that PhreeqcRM takes for a kg of water, until the cell has reacted
constexpr double oxygen_in_a_kg = 55.5;

enum Property : std::size_t
{
  Volume,
  Pressure,
  Strength,
  LogOfWater
};

/// PHREEQC renews a bubble's volume only where it writes the gases to the selected output
void
copyAnalysis(Cell & from, cxxSolution & solution, cxxGasPhase * gas)
{
  solution.Set_viscosity(from.solution.Get_viscosity());
  solution.Set_viscos_0(from.solution.Get_viscos_0());
  if (!gas || !from.gas)
    return;
  if (gas->Get_type() == cxxGasPhase::GP_PRESSURE)
    gas->Set_volume(from.gas->Get_volume());
  for (cxxGasComp & own : gas->Get_gas_comps())
  {
    own.Set_p(from.gas->Get_component_p(own.Get_phase_name()));
    own.Set_phi(from.gas->Get_component_phi(own.Get_phase_name()));
  }
}
} // namespace

HeldCells::HeldCells(const Module & module, CellKinds & kinds)
  : _module(module),
    _kinds(kinds),
    _layout(kinds.chemistry->layout()),
    _first(module.first()),
    _water_mass(kinds.chemistry->pattern(0).solution.waterMass()),
    _entries(module.demands.size()),
    _before(_entries.size() * _layout.width()),
    _given(_entries.size() * _layout.components)
{
  states.width = _layout.width();
  states.reported_width = _layout.reported.size();
  states.state = _before;
  states.reported.resize(_entries.size() * states.reported_width);
  states.zone.resize(_entries.size());
  states.temperature.resize(_entries.size());
  states.reacts.resize(_entries.size());
  const auto massOf = [&](const std::string & element)
  { return module.parts[0].worker->Get_PhreeqcPtr()->element_store(element.c_str())->gfw / 1000; };
  _masses = {2 * massOf("H") + massOf("O"), massOf("H"), massOf("O"), 0};
  for (std::size_t i = Layout::first_element; i < _layout.components; ++i)
    _masses.push_back(massOf(_layout.variables[i].name));
  for (const std::string & element : module.elements)
    _places.push_back(std::find_if(_layout.variables.begin(),
                                   _layout.variables.end(),
                                   [&](const auto & one) { return one.name == element; }) -
                      _layout.variables.begin());
}

void
HeldCells::hold(int cell, Cell & objects, CellKind & kind)
{
  Entry & entry = (*this)[cell];
  if (entry.kind != &kind)
    std::fill_n(states.reportedOf(row(cell)), states.reported_width, 0.);
  Phreeqc & phreeqc = *_module.partOf(cell).worker->Get_PhreeqcPtr();
  entry = {&kind, cellConstants(objects), &phreeqc.Rxn_solution_map.at(cell)};
  if (objects.gas)
    entry.gas = &phreeqc.Rxn_gas_phase_map.at(cell);
  states.zone[row(cell)] = kind.firstZone();
  double * state = states.stateOf(row(cell));
  std::fill_n(state, states.width, 0.);
  pattern(cell).solution.read(objects.solution, state);
  pattern(cell).reactants.read(objects, state);
}

bool
HeldCells::hasChanged(int cell)
{
  const cxxGasPhase * gas = (*this)[cell].gas;
  constexpr double same = 1e-13;
  return gas && gas->Get_type() == cxxGasPhase::GP_PRESSURE &&
         std::abs(gas->Get_total_p() - pattern(cell).defined.gas->Get_total_p()) >
             same * gas->Get_total_p();
}

void
HeldCells::begin(int cell)
{
  Entry & entry = (*this)[cell];
  double * state = states.stateOf(row(cell));
  if (std::exchange(entry.given, false))
  {
    // The water is a guess. With the last excess, a cell that is given back keeps its numbers.
    const double * totals = given(cell);
    const double oxygen = totals[Layout::oxygen], excess = state[Layout::oxygen];
    const double water = std::abs(excess) < 0.3 * oxygen ? oxygen - excess : oxygen;
    std::copy_n(totals, _layout.components, state);
    state[Layout::water] = water;
    state[Layout::hydrogen] -= 2 * water;
    state[Layout::oxygen] -= water;
  }
  std::copy_n(state, states.width, &_before[row(cell) * states.width]);
  states.temperature[row(cell)] = entry.solution->Get_tc();
  entry.constants[0] = entry.solution->Get_patm();
  const int zone = entry.kind->zoneWith(entry.constants);
  states.reacts[row(cell)] = zone >= 0;
  states.zone[row(cell)] = zone >= 0 ? zone : entry.kind->firstZone();
}

void
HeldCells::abandon(int cell)
{
  Phreeqc & phreeqc = *_module.partOf(cell).worker->Get_PhreeqcPtr();
  Cell own = cellOf(phreeqc, cell);
  write(cell, &_before[row(cell) * states.width], own);
  putCell(std::move(own), phreeqc, cell);
  discard(cell);
}

void
HeldCells::finish(int cell)
{
  Entry & entry = (*this)[cell];
  entry.solved = true;
  entry.measured = entry.analysed = false;
  entry.has_gases = !entry.gas;
  entry.speciated = !_module.species;
  // A gas or the vapour changes the pressure, which the next step starts from
  constexpr double near_boiling = 95;
  if (entry.gas || states.temperature[row(cell)] > near_boiling || entry.constants[0] < 1)
    measure(cell);
}

void
HeldCells::take(int cell, const double * moles)
{
  double * totals = &_given[row(cell) * _layout.components];
  std::fill_n(totals, _layout.components, 0.);
  std::copy_n(moles, 3, totals + Layout::hydrogen);
  moles += 3;
  for (const std::size_t place : _places)
    if (const double amount = *moles++; !(amount < Cell::least_amount))
      totals[place] = amount;
  (*this)[cell].given = true;
}

void
HeldCells::give(int cell, std::vector<double> & moles, double & kg_of_water) const
{
  const bool is_given = _entries[row(cell)].given;
  const double * from = is_given ? given(cell) : states.stateOf(row(cell));
  const double water = is_given ? 0 : from[Layout::water];
  moles.assign(
      {from[Layout::hydrogen] + 2 * water, from[Layout::oxygen] + water, from[Layout::charge]});
  for (const std::size_t place : _places)
    moles.push_back(from[place] > Cell::least_amount ? from[place] : 0);
  kg_of_water = is_given ? from[Layout::oxygen] / oxygen_in_a_kg : water * _water_mass;
}

ReactedCell
HeldCells::reacted(int cell)
{
  const Entry & entry = (*this)[cell];
  return {&_before[row(cell) * states.width],
          states.stateOf(row(cell)),
          states.reportedOf(row(cell)) + _layout.firstGuess(),
          states.temperature[row(cell)],
          entry.kind->has_gas ? _kinds.system(*entry.kind).pressure : entry.constants[0]};
}

Quantities::Clock
HeldCells::clockOf(const CellKind & kind) const
{
  // Without kinetics, PHREEQC's clock stands at zero
  const double dt = kind.has_kinetics ? _module.dt : 0;
  return {kind.has_kinetics ? _module.time : 0, dt, dt, dt};
}

std::vector<std::size_t>
HeldCells::expectReads()
{
  std::set<const CellKind *> kinds;
  _observed.assign(_entries.size(), false);
  for (auto & [readout, expected] : _expected)
  {
    expected.is_kept = std::exchange(expected.is_read, false) && readout->takesAnyEquilibrium();
    expected.values.resize(expected.is_kept ? _entries.size() * readout->values().size() : 0);
    if (expected.is_kept && !expected.kind->has_kinetics)
      kinds.insert(expected.kind);
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < _entries.size() && !kinds.empty(); ++row)
    if (kinds.count(_entries[row].kind))
      rows.push_back(row);
  return rows;
}

void
HeldCells::observe(std::size_t row, const Equilibrium & equilibrium)
{
  _observed[row] = true;
  for (auto & [readout, expected] : _expected)
    if (expected.is_kept && expected.kind == _entries[row].kind)
    {
      readout->evaluate(
          reacted(_first + static_cast<int>(row)), clockOf(*expected.kind), equilibrium);
      const std::vector<double> & values = readout->values();
      std::copy(values.begin(), values.end(), expected.values.data() + row * values.size());
    }
}

bool
HeldCells::read(Readout & readout, int cell)
{
  Expectation & expected = _expected[&readout];
  expected.kind = (*this)[cell].kind;
  expected.is_read = true;
  if (!expected.is_kept || !_observed[row(cell)])
    return readout.evaluate(reacted(cell), clockOf(*expected.kind));
  readout.recall(expected.values.data() + row(cell) * readout.values().size());
  return true;
}

Readout &
HeldCells::properties(int cell)
{
  CellKind & kind = *(*this)[cell].kind;
  if (!kind.properties)
    kind.properties = std::make_unique<Readout>(
        _kinds.system(kind),
        states.width,
        std::vector<Quantity>{
            {"SOLN_VOL", {}, {}}, {"PRESSURE", {}, {}}, {"MU", {}, {}}, {"LA", {"H2O"}, {}}});
  return *kind.properties;
}

void
HeldCells::write(int cell, const double * state, Cell & objects)
{
  // Until they have reacted, several of their components may share a site
  const Chemistry::Pattern from = pattern(cell);
  objects.exchange = from.reacted.exchange;
  objects.surface = from.reacted.surface;
  from.solution.write(state, objects.solution);
  from.reactants.write(state, objects);
  objects.solution.Set_description(incomplete);
  if (Readout * readout = &properties(cell); readout->evaluate(reacted(cell), {}))
  {
    SolutionBinding::suggest(*_module.parts[0].worker->Get_PhreeqcPtr(),
                             readout->speciation().activities(),
                             objects.solution);
    objects.solution.Set_mu(readout->values()[Strength]);
    objects.solution.Set_ah2o(std::pow(10, readout->values()[LogOfWater]));
  }
}

Cell
HeldCells::objects(int cell, bool before)
{
  const ReactedCell last = reacted(cell);
  Cell objects = pattern(cell).reacted;
  setConstants((*this)[cell].constants, objects);
  objects.solution.Set_tc(last.celsius);
  write(cell, before ? last.before : last.state, objects);
  return objects;
}

void
HeldCells::renew(int cell, bool complete)
{
  Entry & entry = (*this)[cell];
  measure(cell);
  speciate(cell);
  IPhreeqcPhast & worker = *_module.partOf(cell).worker;
  Cell own = cellOf(*worker.Get_PhreeqcPtr(), cell);
  write(cell, states.stateOf(row(cell)), own);
  if (complete)
  {
    ++extra_solves;
    const bool punch = own.gas && _module.selected_output;
    if (auto solved = runAside(worker, cell, objects(cell, false), 0, 0, punch))
    {
      // What the program may have set since
      solved->solution.Set_tc(own.solution.Get_tc());
      solved->solution.Set_patm(own.solution.Get_patm());
      if (own.gas && own.gas->Get_type() == cxxGasPhase::GP_PRESSURE)
        solved->gas->Set_total_p(own.gas->Get_total_p());
      solved->kinetics = own.kinetics;
      own = std::move(*solved);
      own.solution.Get_totals() = own.solution.Get_totals().Simplify_redox();
    }
  }
  if (entry.given)
  {
    const double * totals = given(cell);
    cxxNameDouble elements;
    for (const std::size_t place : _places)
      elements[_layout.variables[place].name] = totals[place];
    own.solution.Update(
        totals[Layout::hydrogen], totals[Layout::oxygen], totals[Layout::charge], elements);
  }
  putCell(std::move(own), *worker.Get_PhreeqcPtr(), cell);
}

void
HeldCells::measure(int cell)
{
  Entry & entry = (*this)[cell];
  if (std::exchange(entry.measured, true))
    return;
  cxxSolution & solution = *entry.solution;
  const auto set = [&](double volume, double density, double pressure)
  {
    solution.Set_soln_vol(volume);
    solution.Set_density(density);
    // Rounding must not set a cell apart from its zone
    constexpr double same = 1e-9;
    if (solution.Get_patm() == entry.constants[0] && std::abs(pressure - entry.constants[0]) > same)
      solution.Set_patm(pressure);
  };
  if (Readout * readout = &properties(cell); readout->obstacle().empty() && read(*readout, cell))
  {
    const double litres = readout->values()[Volume], *state = states.stateOf(row(cell));
    const double kg = std::inner_product(_masses.begin(), _masses.end(), state, 0.);
    return set(litres, kg / litres, readout->values()[Pressure]);
  }
  ++extra_solves;
  if (auto solved = runAside(*_module.partOf(cell).worker, cell, objects(cell, false), 0, 0, false))
    set(solved->solution.Get_soln_vol(),
        solved->solution.Get_density(),
        solved->solution.Get_patm());
}

void
HeldCells::speciate(int cell)
{
  Entry & entry = (*this)[cell];
  if (std::exchange(entry.speciated, true))
    return;
  CellKind & kind = *entry.kind;
  IPhreeqcPhast & worker = *_module.partOf(cell).worker;
  if (!kind.species)
  {
    std::vector<Quantity> quantities{{"TOTMOLE", {"water"}, {}}};
    for (const Species & one : _kinds.system(kind).species)
      if (one.kind == Species::Kind::Solute)
      {
        kind.species_numbers.push_back(worker.Get_PhreeqcPtr()->s_search(one.name.c_str())->number);
        quantities.insert(quantities.end(), {{"LA", {one.name}, {}}, {"LG", {one.name}, {}}});
      }
    kind.species = std::make_unique<Readout>(_kinds.system(kind), states.width, quantities);
  }
  auto & concentrations = entry.solution->Get_species_map();
  auto & molalities = entry.solution->Get_log_molalities_map();
  auto & coefficients = entry.solution->Get_log_gamma_map();
  if (!kind.species->obstacle().empty() || !read(*kind.species, cell))
  {
    ++extra_solves;
    if (auto solved = runAside(worker, cell, objects(cell, false), 0, 0, false))
    {
      concentrations = solved->solution.Get_species_map();
      molalities = solved->solution.Get_log_molalities_map();
      coefficients = solved->solution.Get_log_gamma_map();
    }
    return;
  }
  const std::vector<double> & values = kind.species->values();
  measure(cell);
  const double litres = entry.solution->Get_soln_vol(), kg = values[0] * _water_mass;
  const int water = worker.Get_PhreeqcPtr()->s_h2o->number;
  concentrations[water] = values[0] / litres;
  molalities[water] = worker.Get_PhreeqcPtr()->LOG_ZERO_MOLALITY; // as PHREEQC has them
  coefficients[water] = 0;
  std::size_t at = 1;
  for (const int number : kind.species_numbers)
  {
    if (kind.species->isAbsent(at))
      for (auto * map : {&concentrations, &molalities, &coefficients})
        map->erase(number);
    else
    {
      constexpr double least = -40; // PHREEQC takes less for none
      const double log_molality = molalities[number] = values[at] - values[at + 1];
      concentrations[number] = log_molality < least ? 0 : std::pow(10, log_molality) * kg / litres;
      coefficients[number] = values[at + 1];
    }
    at += 2;
  }
}

void
HeldCells::countGases(int cell)
{
  if (cxxGasPhase * gas = (*this)[cell].gas)
  {
    auto variable = pattern(cell).reactants.gases.begin();
    for (cxxGasComp & one : gas->Get_gas_comps())
      one.Set_moles(states.stateOf(row(cell))[*variable++]);
  }
}

void
HeldCells::measureGases(int cell)
{
  Entry & entry = (*this)[cell];
  if (std::exchange(entry.has_gases, true))
    return;
  CellKind & kind = *entry.kind;
  auto & gases = entry.gas->Get_gas_comps();
  if (!kind.gases)
  {
    std::vector<Quantity> quantities{{"-gases", {"volume"}, {}}};
    for (const cxxGasComp & gas : gases)
      for (const char * function : {"PR_P", "PR_PHI"})
        quantities.push_back({function, {gas.Get_phase_name()}, {}});
    kind.gases = std::make_unique<Readout>(_kinds.system(kind), states.width, quantities);
  }
  // Of a gas that has no moles, PHREEQC gives what the water would be in equilibrium with
  if (!kind.gases->obstacle().empty() || !read(*kind.gases, cell) ||
      !(*std::min_element(kind.gases->values().begin(), kind.gases->values().end()) > 0))
    return analyse(cell);
  auto value = kind.gases->values().begin();
  const auto & blocks = _module.parts[0].worker->Get_PhreeqcPtr()->SelectedOutput_map;
  if (_module.selected_output && entry.gas->Get_type() == cxxGasPhase::GP_PRESSURE)
    for (const auto & block : blocks)
      if (block.second.Get_active() && !block.second.Get_gases().empty())
        entry.gas->Set_volume(*value);
  for (cxxGasComp & gas : gases)
  {
    gas.Set_p(*++value);
    gas.Set_phi(*++value);
  }
}

void
HeldCells::analyse(int cell)
{
  Entry & entry = (*this)[cell];
  entry.has_gases = true;
  if (std::exchange(entry.analysed, true))
    return;
  ++extra_solves;
  const bool punch = entry.gas && _module.selected_output;
  if (auto solved = runAside(*_module.partOf(cell).worker, cell, objects(cell, false), 0, 0, punch))
    copyAnalysis(*solved, *entry.solution, entry.gas);
}

bool
completeReleased(const Module & module, int cell, bool all)
{
  IPhreeqcPhast & worker = *module.partOf(cell).worker;
  cxxSolution * solution = worker.Get_solution(cell);
  if (!solution || solution->Get_description() != incomplete)
    return false;
  Phreeqc & phreeqc = *worker.Get_PhreeqcPtr();
  const bool punch = worker.Get_gas_phase(cell) && module.selected_output;
  if (auto solved = runAside(worker, cell, cellOf(phreeqc, cell), 0, 0, punch))
  {
    copyAnalysis(*solved, *solution, worker.Get_gas_phase(cell));
    solved->solution.Get_totals() = solved->solution.Get_totals().Simplify_redox();
    // A cell that has been changed since its step must not react yet
    constexpr double same = 1e-3;
    if (all && std::abs(solved->solution.Get_ph() - solution->Get_ph()) < same)
      putCell(std::move(*solved), phreeqc, cell);
  }
  return true;
}
} // namespace poet
