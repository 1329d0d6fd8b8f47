// The start of a solve, and its iterations
#include "reactor/equations/Equilibrium.h"

#include "model/StateLayout.h"
#include "reactor/equations/Constants.h"

#include <algorithm>
#include <utility>

namespace poet
{
using namespace constants;
using System = ChemicalSystem;

namespace
{
/// A residual from which on Newton's method is not trusted
constexpr double far = 1.5;
constexpr double deciding_accuracy = 1e-9;
} // namespace

Equilibrium::Equilibrium(const ChemicalSystem & of)
  : system(of),
    bases(of),
    inventory(of),
    guess(of),
    speciation(of),
    balances(speciation),
    _step(speciation.x.size()),
    _changes(of.conserved),
    _departures(of.phases.size() + of.mixtures.size())
{
}

Basis *
Equilibrium::firstBasis()
{
  _chosen.clear();
  for (int p = 0; p < static_cast<int>(system.phases.size()); ++p)
  {
    inventory.withheld[p] = false;
    if (inventory.leastChange(p) < 0)
      _chosen.push_back(p);
  }
  const auto rank = [this](int p)
  { return std::tuple(!system.phases[p].substitute, -inventory.initial(p), p); };
  std::sort(_chosen.begin(), _chosen.end(), [&](int p, int q) { return rank(p) < rank(q); });
  for (int & entry : _chosen)
    entry = system.phases[entry].species;
  std::copy_if(guess.species.begin(),
               guess.species.end(),
               std::back_inserter(_chosen),
               [this](int i)
               { return system.species[i].hasAmount() && system.species[i].balanced; });
  return bases.select(bases.subsystem(inventory.presence), _chosen);
}

void
Equilibrium::startAuxiliaries(const double * numbers)
{
  const double * state = inventory.state;
  const bool guessed = !guess.species.empty();
  const auto lnOf = [](double moles) { return std::log(std::max(moles, ghost)); };
  if (guessed)
    std::copy_n(numbers, system.solved, &speciation.auxiliary(0));
  else
    speciation.auxiliary(System::ionic_strength) = std::log(0.01);
  speciation.auxiliary(System::water_mass) = lnOf(state[StateLayout::water] * system.molar_mass);
  for (const auto & site : system.sites)
    speciation.auxiliary(site.unknown) = lnOf(inventory.conserved[site.conserved]);
  for (std::size_t i = 0; i < system.surfaces.size(); ++i)
  {
    const auto & surface = system.surfaces[i];
    balances.grams[i] = state[surface.grams];
    if (!guessed && surface.layer_water >= 0)
      speciation.auxiliary(surface.layer_water) = std::log(0.01);
  }

  for (std::size_t m = 0; m < system.mixtures.size(); ++m)
  {
    const auto & mixture = system.mixtures[m];
    double & ln_moles = speciation.auxiliary(mixture.unknown);
    if (mixture.volume >= 0)
    {
      ln_moles = lnOf(state[mixture.volume] / (gas_constant_litre * speciation.kelvin));
      continue;
    }
    double held = 0;
    for (const int member : mixture.members)
      if (speciation.basis->subsystem.local[member] >= 0)
        held += state[system.species[member].holdings[0].index];
    const bool unmixes = mixture.branch > 0 &&
                         speciation.non_ideal.possible(static_cast<int>(m) + 2 - mixture.branch);
    if (!(held > least_element) || (mixture.branch == 2 && !(unmixes && guessed)))
      ln_moles = absent_mixture;
    else if (!(unmixes && guessed))
      ln_moles = std::log(held);
    balances.pinned[mixture.unknown] = ln_moles <= absent_mixture;
  }
}

/// The guess gives the basis species' amounts, and the state those of the mixtures' members
void
Equilibrium::startNonIdeal()
{
  const Basis & basis = *speciation.basis;
  const auto end = basis.species.begin() + basis.free;
  for (const bool first : {true, false})
  {
    speciation.evaluate();
    for (int i = 0; first && i < basis.subsystem.solutes; ++i)
      if (std::find(basis.species.begin(), end, i) == end)
        speciation.moles[i] = 0;
    for (const auto & mixture : system.mixtures)
      for (const int member : mixture.members)
        if (const int i = basis.subsystem.local[member];
            i >= 0 && isPresent(mixture) && !mixture.branch)
          speciation.moles[i] =
              std::max(inventory.state[system.species[member].holdings[0].index], ghost);
    speciation.non_ideal.settle(speciation);
    if (system.gas_pressure >= 0 && guess.species.empty())
      speciation.auxiliary(system.gas_pressure) = speciation.non_ideal.lnGasPressure();
    speciation.renewPressure();
    if (!system.interaction || regime_changes > 0)
      break;
  }
}

bool
Equilibrium::start(double celsius, const double * state, const double * numbers)
{
  bases.trim();
  _first_guess = numbers;
  inventory.load(state);
  Basis * basis = guess.read(numbers, inventory, bases);
  regime_changes = !basis;
  if (!basis && !(basis = firstBasis()))
    return false;
  speciation.setTemperature(celsius);
  speciation.reset(*basis);
  constexpr double trace = -16;
  for (int row = 0; row < basis->free; ++row)
  {
    std::size_t at = row;
    if (regime_changes > 0)
      at = std::find(guess.species.begin(),
                     guess.species.end(),
                     basis->subsystem.species[basis->species[row]]) -
           guess.species.begin();
    speciation.x[row] = at < guess.columns.size() ? guess.columns[at] : trace;
  }
  startAuxiliaries(numbers);
  speciation.renewPressure();
  if (speciation.non_ideal.any())
    startNonIdeal();
  _evaluated = false;
  _drift = HUGE_VAL;
  return true;
}

bool
Equilibrium::restart()
{
  const bool solved = start(speciation.celsius, inventory.state, _first_guess) && solve();
  ++regime_changes;
  return solved;
}

double
Equilibrium::relaxRow(int row)
{
  const Basis & basis = *speciation.basis;
  const double * linear = &basis.linear[static_cast<std::size_t>(row) * basis.subsystem.height];
  const auto slopeOf = [&](SparseRows::Row terms)
  {
    double sum = 0;
    for (const auto & [i, coefficient] : terms)
      sum += coefficient * speciation.moles[i] * linear[i];
    return sum;
  };
  constexpr double close_enough = 0.2, longest = 100, least_slope = 0.2;
  // The amounts are cut off at a huge value, but their logarithms are not
  const auto sum = [&]
  {
    const double residual = balances.sumOne(row);
    if (constexpr double huge = 1e200; std::max(balances.gains[row], balances.losses[row]) < huge)
      return residual;
    const auto highest = [&](SparseRows::Row terms)
    {
      double most = 0;
      for (const Term & term : terms)
        most = std::max(most, speciation.ln_moles[term.index]);
      return most;
    };
    return highest(basis.gains[row]) - highest(basis.losses[row]);
  };
  const double first = sum();
  double residual = first;
  for (int tries = 0; tries < 6 && std::abs(residual) > close_enough; ++tries)
  {
    const double slope = slopeOf(basis.gains[row]) / balances.gains[row] -
                         slopeOf(basis.losses[row]) / balances.losses[row];
    speciation.shift(row, std::clamp(-residual / std::max(slope, least_slope), -longest, longest));
    residual = sum();
  }
  return std::abs(first);
}

void
Equilibrium::relax()
{
  _drift = HUGE_VAL;
  const auto relaxScale = [this](int unknown, double most)
  {
    const int column = speciation.basis->auxiliary(unknown);
    const double residual = balances.sumOne(balances.balanceOf(column));
    const double change = std::min(residual, most - speciation.x[column]);
    if (std::abs(change) > far / 2)
      speciation.x[column] += change;
    return std::abs(change) > far / 2;
  };
  int unsettled = 0;
  for (int sweep = 0; sweep < 40 && !_stuck; ++sweep)
  {
    ++iterations;
    double worst = 0;
    for (int row = 0; row < speciation.basis->free; ++row)
      worst = std::max(worst, relaxRow(row));
    bool changed = false;
    for (int swaps = 0; swaps < system.conserved && (balances.sum(), improveBasis()); ++swaps)
      changed = true;
    constexpr int patience = 6;
    const bool settled = !changed && (worst < far || balances.sum() < far / 2);
    if (!settled && ++unsettled < patience)
      continue;
    unsettled = 0;
    if (dropPhase(true))
      continue;
    if (!settled)
      continue;
    const double most_strength = std::log(system.interaction ? 10. : 2.);
    changed = relaxScale(System::ionic_strength, most_strength);
    for (const auto & site : system.sites)
      changed |= site.tied() && relaxScale(site.unknown, HUGE_VAL);
    if (!changed)
      return;
    speciation.evaluate();
  }
}

Equilibrium::Step
Equilibrium::newton(double residual)
{
  const Basis & basis = *speciation.basis;
  NonIdeal & non_ideal = speciation.non_ideal;
  // Old factors serve for a first step after the totals have changed, and for a last small one
  const bool chord =
      !non_ideal.any() && _drift < 0.1 && (_evaluated || _drift * residual < accuracy / 2);
  if (!chord)
  {
    if (!balances.factor(negligible()))
      return Step::Failed;
    _drift = 0;
  }
  double * const step = _step.data();
  balances.step(step);

  double size = non_ideal.owed;
  for (int j = 0; j < basis.unknowns; ++j)
    size += std::isnan(step[j]) ? step[j] : std::max(std::abs(step[j]) - size, 0.);
  if (!std::isfinite(size))
    return Step::Failed;

  double * const auxiliary = step + basis.free;
  double part = 1;
  if (constexpr double small = 0.05; size > small)
  {
    constexpr double longest = 2.5;
    const auto limit = [&](double change, double most)
    { part = std::min(part, most / std::abs(change)); };
    for (std::size_t m = 0; m < system.mixtures.size(); ++m)
      if (const auto & mixture = system.mixtures[m]; mixture.volume < 0)
      {
        // A mixture that is wanted to lose many times its moles cannot be there
        double & change = auxiliary[mixture.unknown];
        if (int & departures = _departures[system.phases.size() + m];
            change < -std::pow(20., 1 + departures))
        {
          ++departures;
          leave(mixture);
          return Step::Taken;
        }
        if (change > 0)
          change = std::log1p(change);
      }
    for (int j = 0; j < basis.unknowns; ++j)
      limit(step[j], longest);
    limit(non_ideal.owed, longest);
    limit(auxiliary[System::water_activity], 0.2);
    limit(auxiliary[System::water_mass], 0.4);
    if (system.gas_pressure >= 0 && speciation.water.pressure > 50)
      limit(auxiliary[system.gas_pressure], 0.5);
    limit(auxiliary[System::ionic_strength],
          speciation.auxiliary(System::ionic_strength) > -1 ? 0.5 : longest);
    for (int j = 0; j < basis.width; ++j)
      step[j] *= part;
  }
  for (int j = 0; j < basis.unknowns; ++j)
    speciation.x[j] += step[j];
  if (non_ideal.any())
    non_ideal.advance(basis, step);

  _drift += size;
  const double lag = speciation.pressureLag();
  if (lag > accuracy / 4)
    speciation.renewPressure();
  _evaluated = size * _drift < accuracy && lag < accuracy;
  if (!_evaluated)
    return Step::Taken;
  dense::applyStep(
      speciation.slopes(), basis.subsystem.counted, basis.width, step, speciation.moles.data());
  return Step::Last;
}

void
Equilibrium::close()
{
  const Basis & basis = *speciation.basis;
  double * moles = speciation.moles.data();
  for (int row = 0; row < basis.rows(); ++row)
  {
    const double lack =
        balances.totals[row] - (basis.gains.dot(row, moles) - basis.losses.dot(row, moles));
    if (row < basis.free || row == basis.waterRow())
      moles[basis.species[row]] = std::max(moles[basis.species[row]] + lack, 1e-200);
    else
      _changes[row] = lack;
  }
}

bool
Equilibrium::solve()
{
  const double usual = accuracy;
  const bool solved = iterate();
  accuracy = usual;
  return solved;
}

bool
Equilibrium::iterate()
{
  std::fill(_departures.begin(), _departures.end(), 0);
  _stuck = false;
  inventory.rowTotals(*speciation.basis, speciation.x.data(), balances.totals.data());
  const int most = 150 + 10 * static_cast<int>(_departures.size());
  for (int iteration = 0; iteration < most && !_stuck; ++iteration)
  {
    ++iterations;
    _patience = 1 + iteration / 25;
    // Whether a phase that has left comes back hangs on a small difference of large amounts
    if (std::any_of(_departures.begin(), _departures.end(), [](int times) { return times > 0; }))
      accuracy = std::min(accuracy, deciding_accuracy);
    if (!_evaluated)
      speciation.evaluate();
    double residual = balances.sum();
    if (!(residual < far))
    {
      if (std::isnan(residual))
        break;
      if (std::exchange(_evaluated, false))
        speciation.evaluate();
      relax();
      residual = balances.sum();
    }
    for (int swaps = 0; swaps < system.conserved && improveBasis(); ++swaps)
      residual = balances.sum();
    // A phase that cannot be saturated would keep the iterations from ever ending
    if (constexpr int patience = 8; iteration % patience == patience - 1 && dropPhase(true))
      continue;

    const Step step = newton(residual);
    if (step == Step::Failed && !dropMixture())
      break;
    if (step != Step::Last)
      continue;
    close();
    if (!dropPhase(false) && !admitPhase())
      return !_stuck && isRegular();
  }
  _evaluated = false;
  _drift = HUGE_VAL;
  return false;
}

bool
Equilibrium::sharpen(double wanted)
{
  if (_drift <= wanted)
    return true;
  _drift = 0;
  balances.sum();
  return balances.factor(wanted > 0 ? negligible() : 0);
}
} // namespace poet
