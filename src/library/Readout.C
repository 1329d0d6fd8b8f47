#include "library/Readout.h"

#include "model/Text.h"
#include "reactor/equations/QuantityBinder.h"

#include <algorithm>

namespace poet
{
Readout::Readout(ChemicalSystem system, std::size_t width, std::vector<Quantity> quantities)
  : _system(std::move(system)),
    _quantities(_system, screen(quantities), Quantities::Use::Columns),
    _equilibrium(_system),
    _solved(width + 2, NAN),
    _moles(_system.reactants.size())
{
  _system.catalogue.clear();
  constexpr double accuracy = 1e-9;
  _equilibrium.accuracy = accuracy;
}

const std::vector<Quantity> &
Readout::screen(std::vector<Quantity> & quantities)
{
  const std::size_t species = _system.species.size();
  std::vector<BoundQuantity> operands;
  for (std::size_t i = 0; i < quantities.size(); ++i)
    try
    {
      using Form = BoundQuantity::Form;
      const BoundQuantity bound = QuantityBinder(_system, operands, true).bind(quantities[i]);
      if (bound.form == Form::Unit) // PHREEQC has what its integrator left
        throw BasicUnsupported("only PHREEQC knows TIME outside a rate");
      if (bound.form == Form::Phase || bound.form == Form::PhaseChange)
        _amounts.push_back({i, _system.phases[bound.index].variable, bound.form != Form::Phase});
      _takes_any &= bound.form != Form::Coefficient;
      if (bound.form == Form::ReactantChange)
        _amounts.push_back({i, _system.reactants[bound.index].variable, true});
    }
    catch (const BasicUnsupported & unsupported)
    {
      _obstacle = unsupported.what();
      _unknown.push_back(i);
      quantities[i] = {"TC", {}, {}};
    }
  _takes_any &= _system.species.size() == species;
  _system.species.resize(species);
  return quantities;
}

bool
Readout::evaluate(const ReactedCell & cell, const Quantities::Clock & clock)
{
  const std::size_t width = _solved.size() - 2;
  if (_solved[width] != cell.celsius || _solved[width + 1] != cell.pressure ||
      !std::equal(cell.state, cell.state + width, _solved.begin()))
  {
    std::copy_n(cell.state, width, _solved.begin());
    _solved[width] = _clock.start = NAN;
    _system.pressure = cell.pressure;
    const auto solve = [&](const double * guess)
    { return _equilibrium.start(cell.celsius, _solved.data(), guess) && _equilibrium.solve(); };
    if (!solve(cell.guess) && !solve(std::vector<double>(Guess::length(_system)).data()))
      return false;
    _solved[width] = cell.celsius;
    _solved[width + 1] = cell.pressure;
  }
  if (_clock.start != clock.start || _clock.step != clock.step)
    evaluateQuantities(cell, _clock = clock, _equilibrium);
  takeAmounts(cell);
  return true;
}

void
Readout::evaluate(const ReactedCell & cell,
                  const Quantities::Clock & clock,
                  const Equilibrium & found)
{
  _clock.start = NAN;
  evaluateQuantities(cell, clock, found);
  takeAmounts(cell);
}

void
Readout::recall(const double * kept)
{
  _clock.start = NAN;
  std::copy_n(kept, values().size(), values().begin());
}

void
Readout::evaluateQuantities(const ReactedCell & cell,
                            const Quantities::Clock & clock,
                            const Equilibrium & equilibrium)
{
  for (std::size_t k = 0; k < _moles.size(); ++k)
    _moles[k] = cell.state[_system.reactants[k].variable];
  _quantities.evaluate(equilibrium, _moles.data(), clock);
  for (const std::size_t place : _unknown)
    values()[place] = NAN;
}

void
Readout::takeAmounts(const ReactedCell & cell)
{
  for (const auto & [place, variable, change] : _amounts)
    values()[place] = cell.state[variable] - (change ? cell.before[variable] : 0);
}
} // namespace poet
