#include "reactor/equations/OutputColumns.h"

#include <algorithm>

namespace poet
{
OutputColumns::OutputColumns(ChemicalSystem & system)
  : _sources(system.columns),
    _any(!_sources.plain.empty() || !_sources.programs.empty() || !_sources.obstacle.empty()),
    _obstacle(_sources.obstacle),
    _moles(system.reactants.size())
{
  if (!_any || !_obstacle.empty())
    return;
  std::vector<BasicSource> programs;
  for (const auto & program : _sources.programs)
    programs.push_back(program.source);
  try
  {
    std::vector<Quantity> quantities = _programs.emplace(programs, system.context).inputs();
    for (const auto & column : _sources.plain)
      quantities.push_back(column.quantity);
    _quantities.emplace(system, quantities, Quantities::Use::Columns);
  }
  catch (const BasicUnsupported & unsupported)
  {
    _obstacle = unsupported.what();
  }
}

bool
OutputColumns::write(const Equilibrium & equilibrium,
                     const Conditions & conditions,
                     double * reported)
{
  not_finite.clear();
  if (!_programs || !_quantities)
    return !_any;
  const Inventory & inventory = equilibrium.inventory;
  for (std::size_t k = 0; k < _moles.size(); ++k)
    _moles[k] = std::max(
        inventory.state[equilibrium.system.reactants[k].variable] - inventory.extents[k], 0.);
  const double dt = conditions.dt;
  _quantities->evaluate(equilibrium, _moles.data(), {conditions.time, dt, dt, dt});
  if (_programs->run(_quantities->values.data(), false) != Basic::Status::Done)
    return false;

  const auto put = [&](int place, const std::string & heading, double value)
  {
    if (!std::isfinite(value))
      not_finite.push_back(heading);
    reported[place] = std::isfinite(value) ? value : no_column_value;
  };
  std::size_t i = _programs->inputs().size();
  for (const auto & [place, heading, quantity, absent] : _sources.plain)
  {
    put(place, heading, absent && _quantities->isAbsent(i) ? *absent : _quantities->values[i]);
    ++i;
  }
  for (std::size_t p = 0; p < _sources.programs.size(); ++p)
  {
    const std::vector<double> & punched = _programs->punched(p);
    const auto & columns = _sources.programs[p].places_and_headings;
    for (std::size_t c = 0; c < columns.size(); ++c)
      if (const auto & [place, heading] = columns[c]; place >= 0)
        put(place, heading, c < punched.size() ? punched[c] : 0);
  }
  return true;
}
} // namespace poet
