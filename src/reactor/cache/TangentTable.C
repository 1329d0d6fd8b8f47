#include "reactor/cache/TangentTable.h"

#include "reactor/equations/Constants.h"

#include <algorithm>
#include <cstring>

namespace poet
{
namespace
{
/// Keys read at once
constexpr std::size_t keys_at_once = 128;
/// The width of a first box, in K
constexpr double temperature_box = 10;

/// The binary exponent, without a call
int
exponentOf(double value)
{
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return static_cast<int>(bits >> 52 & 0x7ff) - 1023;
}

/// Equal within a factor of 4
double
coarseBox(double value)
{
  constexpr int positive = 2000;
  return std::copysign((exponentOf(value) + positive) >> 1, value);
}
} // namespace

std::size_t
TangentTable::tailLength(const StateLayout & layout)
{
  return layout.guesses + Record(layout).question;
}

TangentTable::TangentTable(MPI_Comm comm,
                           const CacheSettings & settings,
                           double share,
                           const StateLayout & layout,
                           std::size_t numbers)
  : _layout(layout),
    _numbers(numbers),
    _table(comm, settings, share / 2, numbers * sizeof(double)),
    _copies(settings.memory_per_rank * 1e6 * share / 2),
    _totals(numbers),
    _inputs(numbers),
    _offsets(numbers),
    _amounts(numbers)
{
}

const Basis *
TangentTable::locate(Equations & equations,
                     double celsius,
                     const double * state,
                     const double * guess)
{
  Equilibrium & equilibrium = equations.equilibrium;
  equilibrium.bases.trim();
  equilibrium.inventory.load(state);
  Basis * basis = equilibrium.guess.read(guess, equilibrium.inventory, equilibrium.bases);
  if (!basis)
    return nullptr;
  equilibrium.inventory.rowTotals(*basis, equilibrium.guess.columns.data(), _totals.data());
  double * end =
      Linearisation::inputsOf(*basis, equations.system, _totals.data(), state, _inputs.data());
  if (thermal)
    *end++ = celsius + constants::zero_celsius;
  _input_count = end - _inputs.data();
  std::fill_n(end, dense::lanes, 0.);
  return basis;
}

Key
TangentTable::rootKey(const Equations & equations, const Basis & basis, double regime)
{
  _box.clear();
  for (int row = 0; row < basis.free; ++row)
  {
    // A total that is a small difference of larger amounts has no box of its own
    const bool slight =
        basis.species[row] < basis.subsystem.solutes && !basis.losses[row].empty() &&
        exponentOf(_inputs[row]) + 1 < equations.equilibrium.guess.columns[row] * M_LOG2E;
    _box.push_back(slight ? 0 : coarseBox(_inputs[row]));
  }
  for (int k = 0; k < equations.rates.reactants; ++k)
    _box.push_back(equations.rates.weighs[k] ? coarseBox(_inputs[basis.free + 1 + k]) : 0);
  if (thermal)
    _box.push_back(std::floor(_inputs[_input_count - 1] / temperature_box));
  return shortKeyOf(_box.data(), _box.size(), static_cast<std::uint64_t>(regime));
}

double
TangentTable::regimeOf(const Equations & equations,
                       const Basis & basis,
                       const Conditions & conditions)
{
  const ChemicalSystem & system = equations.system;
  const Inventory & inventory = equations.equilibrium.inventory;
  RunningDigest digest(basis.digest + conditions.zone);
  digest.add(thermal ? HUGE_VAL : conditions.temperature);
  digest.add(equations.rates.reactants > 0 ? conditions.dt : 0);
  for (int k = 0; k < equations.rates.reactants; ++k)
    digest.add(_inputs[basis.free + 1 + k] > 0);
  for (int p = 0; p < static_cast<int>(system.phases.size()); ++p)
    if (inventory.mostChange(p) == 0)
      digest.add(inventory.withheld[p] + 2 * (inventory.leastChange(p) < 0));
  for (const auto & mixture : system.mixtures)
  {
    digest.add(mixture.volume < 0 ? 0 : inventory.state[mixture.volume]);
    digest.add(std::any_of(mixture.members.begin(),
                           mixture.members.end(),
                           [&](int i)
                           { return inventory.state[system.species[i].holdings[0].index] > 0; }));
  }
  for (const auto & site : system.sites)
    digest.add(site.tied() ? 0 : inventory.state[site.variable]);
  for (const auto & surface : system.surfaces)
    digest.add(system.sites[surface.site].tied() ? 0 : inventory.state[surface.grams]);
  return digest.asNumber();
}

bool
TangentTable::serve(Equations & equations,
                    const Basis & basis,
                    const Tangent & entry,
                    const Demand & demand,
                    double * next)
{
  const double distance = entry.distance(_inputs.data(), _offsets.data());
  const double room = entry.reach() * demand.trust;
  if (!(distance <= room) || !entry.predict(_offsets.data(), _amounts.data()))
    return false;

  // A mineral's error counts against the most that any cell has had of it
  int i = static_cast<int>(basis.subsystem.outputs.size());
  const auto withinScale = [&](int amount, int variable)
  {
    return equations.equilibrium.inventory.state[variable] <= 0 ||
           distance * entry.variation(amount) <= room * demand.largest[variable];
  };
  for (int row = basis.free; row < basis.waterRow(); ++row, ++i)
  {
    _amounts[i] += _totals[row];
    if (!withinScale(i, equations.system.phases[basis.phases[row - basis.free]].variable))
      return false;
  }
  for (const auto & reactant : equations.system.reactants)
    if (!withinScale(i++, reactant.variable))
      return false;
  return equations.write(basis, _amounts.data(), next);
}

TangentTable::Search
TangentTable::search(Equations & equations,
                     const Conditions & conditions,
                     const double * state,
                     const double * guess,
                     const Demand & demand,
                     double * next,
                     const double *& next_guess)
{
  Search search;
  const Basis * basis = locate(equations, conditions.temperature, state, guess);
  if (!basis)
    return search;
  const double regime = regimeOf(equations, *basis, conditions);
  const auto serves = [&](const Tangent & entry)
  {
    if (!serve(equations, *basis, entry, demand, next))
      return false;
    next_guess = entry.tail();
    search.outcome = Search::Served;
    return true;
  };
  const auto copyOf = [&](const Key & key, Search::Outcome if_vacant) -> const double *
  {
    const Copies::Slot * slot = _copies.find(key);
    if (slot && slot->numbers)
      return slot->numbers.get();
    search.outcome = slot ? if_vacant : Search::Waiting;
    if (!slot && (_wanted.empty() || _wanted.back() != key))
      _wanted.push_back(key);
    return nullptr;
  };

  // Most cells are served by the entry that served them last
  if (const Key key = lastKey(equations, guess); key != Key())
  {
    if (const double * numbers = copyOf(key, Search::Unserved))
    {
      if (const Tangent entry(numbers); entry.regime() == regime && serves(entry))
        return search;
    }
    else if (search.outcome == Search::Waiting)
      return search;
  }

  search.key = rootKey(equations, *basis, regime);
  for (; search.level < levels; ++search.level)
  {
    const double * numbers = copyOf(search.key, Search::Vacant);
    if (!numbers)
      break;
    simd::prefetch(numbers, Tangent::headLength(static_cast<int>(_input_count)));
    const Tangent entry(search.parent = numbers);
    if (serves(entry))
      break;
    search.key = entry.child(search.key, _offsets.data());
  }
  return search;
}

bool
TangentTable::fetch()
{
  if (_wanted.empty())
    return false;
  std::sort(_wanted.begin(), _wanted.end());
  _wanted.erase(std::unique(_wanted.begin(), _wanted.end()), _wanted.end());
  for (std::size_t first = 0; first < _wanted.size(); first += keys_at_once)
  {
    const std::size_t count = std::min(keys_at_once, _wanted.size() - first);
    _buffer.resize(std::max(_buffer.size(), count * _numbers));
    const std::vector<bool> found = _table.read(&_wanted[first], count, _buffer.data());
    for (std::size_t i = 0; i < count; ++i)
      if (const double * numbers = &_buffer[i * _numbers]; found[i])
        _copies.add(_wanted[first + i], numbers, Tangent(numbers).tail() + _layout.guesses);
      else
        _copies.addVacant(_wanted[first + i]);
  }
  _wanted.clear();
  return true;
}

bool
TangentTable::solveAndOffer(Equations & equations,
                            const Conditions & conditions,
                            const Search & search,
                            Tangent::Recipe recipe,
                            const double * state,
                            double * next,
                            double * reported)
{
  const double * guess = reported + _layout.firstGuess();
  const Basis & basis = *locate(equations, conditions.temperature, state, guess);
  recipe.regime = regimeOf(equations, basis, conditions);
  _point.assign(_inputs.data(), _inputs.data() + _input_count);
  _scales = _point;
  for (int row = 0; row < basis.free; ++row)
    _scales[row] = std::max(std::abs(_inputs[row]),
                            basis.species[row] < basis.subsystem.solutes
                                ? std::exp(equations.equilibrium.guess.columns[row])
                                : 0);
  if (thermal)
    _scales.back() = Linearisation::temperature_scale;
  _question.clear();
  Record(_layout).ask(
      {conditions.zone, conditions.temperature, 0, conditions.dt}, state, _question);

  // About half the reach of an entry whose amounts change by a factor of e over the scale
  const double warming =
      thermal ? Linearisation::temperature_scale * std::sqrt(recipe.allowed) / 2 : 0;
  const bool solved = _linear.react(equations, conditions, warming, state, next, reported);
  // Even a solve that is of no use takes its key, or which one does would depend on the ranks
  const std::size_t start = _offered.size();
  recipe.parent = search.parent;
  recipe.level = search.level;
  if (_linear.valid)
    Tangent::make(equations, _linear, recipe, _offered);
  else
    Tangent::makeBarren(_point, _scales, recipe, _offered);
  _offered.insert(_offered.end(), guess, guess + _layout.guesses);
  double * notes = equations.equilibrium.guess.notes(&_offered[_offered.size() - _layout.guesses]);
  notes[Guess::Calm] = 1;
  notes[Guess::LastEntry] = static_cast<double>(search.key.high);
  notes[Guess::LastEntry + 1] = static_cast<double>(search.key.low);
  _offered.insert(_offered.end(), _question.begin(), _question.end());
  _offered.resize(start + _numbers);
  _offered_keys.push_back(search.key);
  return solved;
}

void
TangentTable::publish(bool any_offers)
{
  if (any_offers)
    _table.insert(_offered_keys, _offered.data());
  _offered_keys.clear();
  _offered.clear();
  _copies.endTurn();
}

std::vector<double>
TangentTable::questions()
{
  const std::vector<double> entries = _table.values(_numbers);
  std::vector<double> all;
  for (std::size_t at = 0; at < entries.size(); at += _numbers)
    if (const Tangent entry(&entries[at]); entry.reach() > 0)
      all.insert(all.end(), entry.tail() + _layout.guesses, entry.tail() + tailLength(_layout));
  return all;
}
} // namespace poet
