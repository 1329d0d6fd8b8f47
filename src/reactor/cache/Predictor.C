#include "reactor/cache/Predictor.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
using Reported = StateLayout::Reported;

/// The doubt where there is nothing to judge by
constexpr double hopeless = 1e9;
/// How steeply the answer is taken to change in a direction that no sample has tried
constexpr double stray_slope = 0.7;
/// The difference of two solves of nearly one state, over the integrator's tolerance
constexpr double scatter_range = 3;
/// The most electrons, and about as many protons, that an atom trades between two valence states
constexpr double widest_couple = 8;
/**
 * When a mineral runs out, all its errors so far spill into the water. So one that would be gone in
 * `short_life` steps is judged against `spill` times what the water holds of it, if that is less
 * than its own size, but against no less than `least_spill` of that size.
 */
constexpr double short_life = 300, spill = 6, least_spill = 0.1;
/// Steps of unlike lengths add a direction in which every reaction curves, so a fit takes more
constexpr std::size_t step_neighbours = 12;
} // namespace

Predictor::Predictor(const StateSpace & space, const Scales & scales, NeighbourIndex & index)
  : _space(space),
    _scales(scales),
    _index(index),
    _positivity(space),
    _neighbours(std::min<std::size_t>(space.dimensions() + 12, 40)),
    _slopes(space.dimensions()),
    _centre(space.dimensions()),
    _outcomes(space.record().answer),
    _errors(space.record().answer),
    _change(space.record().state),
    _applied(space.record().state),
    _testimony(space.record().answer),
    _testimony_errors(space.record().answer)
{
  for (const std::size_t v : space.phases())
  {
    std::vector<double> change(_change.size()), effect(_change.size());
    change[v] = 1;
    space.balance(change.data());
    space.rebase(change.data(), effect.data());
    _effects.push_back(std::move(effect));
  }
  for (const std::size_t v : space.phases())
    if (const double resolution = space.layout().variables[v].resolution;
        resolution > 0 && _scatters.size() < 64)
    {
      std::vector<double> change(_change.size()), errors(_change.size());
      change[v] = scatter_range * resolution;
      space.balance(change.data());
      space.rebase(change.data(), errors.data());
      _scatters.push_back({v, std::move(errors)});
    }
}

void
Predictor::prepare(const Allowance & allowance)
{
  _allowance = allowance;
  // Curvature spoils a fit at distances that go with the root of the error
  _box_size = 0.8 * std::sqrt(allowance.absolute);
  _shared.centre.clear();

  const std::size_t width = _space.record().state;
  _slopes = _scales.weights();
  _columns.clear();
  for (std::size_t v = 0; v < width; ++v)
  {
    _slopes[v] = 1 / _scales.reaches()[v];
    if (v != StateLayout::water)
      _columns.push_back(v);
  }
  _leverage = 1;
  for (std::size_t c = StateLayout::first_element; c < _space.layout().components; ++c)
    _leverage = std::max(_leverage, _scales.reaches()[c] / _scales.sizes()[c]);
  const std::vector<Reported> & reported = _space.layout().reported;
  for (std::size_t r = 0; r < reported.size(); ++r)
    if (reported[r].isHint() || allowance.reported > 0)
      _columns.push_back(width + r);
}

void
Predictor::centreOfBox(const double * point)
{
  // Adding and taking away 1.5 * 2^52 rounds to a whole number
  constexpr double rounder = 6755399441055744.0;
  const std::vector<double> & weights = _scales.weights();
  for (std::size_t axis = 0; axis < _centre.size(); ++axis)
  {
    const double density = weights[axis] / _box_size;
    _centre[axis] = ((point[axis] * density + rounder) - rounder) / density;
  }
}

std::uint64_t
Predictor::box(const double * question, const double * point)
{
  centreOfBox(point);
  return keyOf(_centre.data(), _centre.size(), _space.family(question).low).low;
}

double
Predictor::predict(const double * question, const double * point, double * answer)
{
  const Key family = _space.family(question);
  centreOfBox(point);
  if (_shared.centre != _centre || _shared.family != family)
    aim(_shared, family, _centre.data());
  if (!_shared.mixed.fit.informed() && _shared.mixed.samples.size() < _neighbours)
    return hopeless;
  const double * state = question + Record::State;
  const double doubt = predictFrom(_shared, state, point, answer);
  if (doubt <= 1)
    return doubt;
  aim(_own, family, point);
  return predictFrom(_own, state, point, answer);
}

void
Predictor::aim(Neighbourhood & around, const Key & family, const double * centre)
{
  around.family = family;
  around.centre.assign(centre, centre + _space.dimensions());
  around.witnesses.resize(_space.phases().size());
  around.mixed.gathered = false;
  for (Branch & side : around.sides)
    side.gathered = false;
  for (Branch & witness : around.witnesses)
    witness.gathered = false;
  gather(around, {}, around.mixed);
}

Predictor::Branch &
Predictor::gather(const Neighbourhood & around, const Sieve & sieve, Branch & branch)
{
  if (branch.gathered)
    return branch;
  branch.gathered = true;
  const auto search = [&](std::size_t count)
  {
    _index.nearest(
        around.family, around.centre.data(), _scales.weights(), count, sieve, branch.samples);
  };
  search(_neighbours);
  const auto step = [this](const Sample * one) { return one->point[_space.stepCoordinate()]; };
  if (std::any_of(branch.samples.begin(),
                  branch.samples.end(),
                  [&](auto one) { return std::abs(step(one) - step(branch.samples[0])) > 1e-6; }))
    search(_neighbours + step_neighbours);
  branch.fit.fit(branch.samples, _scales.weights(), _slopes, _columns);

  const std::vector<std::size_t> & phases = _space.phases();
  branch.nearest_miss.assign(phases.size(), std::nan(""));
  branch.holders.assign(phases.size(), 0);
  branch.reluctant.assign(phases.size(), false);
  for (std::size_t p = 0; p < phases.size(); ++p)
  {
    const int saturation = _space.layout().variables[phases[p]].saturation;
    for (const Sample * sample : branch.samples)
      if (sample->holds[p])
        ++branch.holders[p];
      else if (saturation < 0 || sample->outcome[_space.record().state + saturation] > 1.001)
        branch.reluctant[p] = true;
  }

  branch.resting = 0;
  for (std::size_t k = 0; k < _scatters.size(); ++k)
  {
    bool gained = false, lost = false;
    for (const Sample * sample : branch.samples)
    {
      gained = gained || sample->outcome[_scatters[k].variable] > 0;
      lost = lost || sample->outcome[_scatters[k].variable] < 0;
    }
    branch.resting |= static_cast<std::uint64_t>(gained && lost) << k;
  }
  return branch;
}

double
Predictor::predictFrom(Neighbourhood & around,
                       const double * state,
                       const double * point,
                       double * answer)
{
  double least = judge(around, around.mixed, state, point, answer);
  const std::vector<const Sample *> & samples = around.mixed.samples;
  const auto alike = [](const Sample * one)
  { return [one](const Sample * other) { return one->assemblage == other->assemblage; }; };
  if (least <= 1 || samples.empty() ||
      std::all_of(samples.begin(), samples.end(), alike(samples.front())))
    return least;

  auto side = around.sides.begin();
  for (auto next = samples.begin();
       next != samples.end() && side != around.sides.end() && least > 1;
       ++next)
    if (std::none_of(samples.begin(), next, alike(*next)))
    {
      Branch & branch = gather(around, {(*next)->assemblage, std::nullopt}, *side++);
      least = std::min(least, judge(around, branch, state, point, answer));
    }
  return least;
}

double
Predictor::judge(Neighbourhood & around,
                 Branch & branch,
                 const double * state,
                 const double * point,
                 double * answer)
{
  if (!branch.fit.informed())
    return hopeless;
  const double stray = branch.fit.evaluate(point, _outcomes.data(), _errors.data());

  const StateLayout & layout = _space.layout();
  const std::vector<std::size_t> & phases = _space.phases();
  const std::size_t width = layout.width();
  std::copy_n(_outcomes.begin(), width, _change.begin());
  for (std::size_t p = 0; p < phases.size(); ++p)
  {
    const std::size_t v = phases[p];
    const double amount = state[v] + _change[v];
    if (branch.holders[p] == 0 || (!branch.samples.front()->holds[p] && amount < _errors[v]))
      _change[v] = -state[v];
  }
  if (!_positivity.apply(state, _change.data(), answer))
    return hopeless;

  // Each correction counts as an error, and so does each phase that may have been overlooked
  _space.rebase(_change.data(), _applied.data());
  for (std::size_t v = 0; v < width; ++v)
    _errors[v] += std::abs(_applied[v] - _outcomes[v]);
  for (std::size_t p = 0; p < phases.size(); ++p)
  {
    double amount = 0;
    if (branch.holders[p] == 0)
      amount = overlooked(around, branch, p, state, point, answer);
    // A few samples that keep the phase hardly bend a fit through many that lose it all
    else if (branch.holders[p] < branch.samples.size() && !branch.reluctant[p] &&
             layout.variables[phases[p]].kind != StateLayout::Kind::Kinetic)
      amount = precipitable(p, answer, -1);
    if (amount == 0)
      continue;
    if (amount == infinity)
      return hopeless;
    const std::vector<double> & content = layout.variables[phases[p]].content;
    _errors[phases[p]] += amount;
    for (std::size_t c = StateLayout::first_element; c < content.size(); ++c)
      _errors[c] += amount * std::abs(content[c]);
  }

  for (std::size_t r = 0; r < layout.reported.size() && _allowance.reported > 0; ++r)
    if (layout.reported[r].kind == Reported::Kind::PH)
      _errors[width + r] += unseenPH(branch, point, width + r);

  _resting = branch.resting;
  const double worst = std::max({doubt(_applied.data(), _errors.data(), _resting),
                                 stray_slope * _leverage * stray / _allowance.absolute,
                                 overdrawn() / _allowance.absolute});
  if (worst <= 1)
    report(branch, answer + width);
  return worst < hopeless ? worst : hopeless;
}

double
Predictor::precipitable(std::size_t phase, const double * next, double margin) const
{
  const StateLayout::Variable & variable = _space.layout().variables[_space.phases()[phase]];
  const std::size_t column = _space.record().state + variable.saturation;
  const double excess = std::min(_outcomes[column] + margin * _errors[column] - 1, 1.0);
  double supply = infinity;
  for (std::size_t c = StateLayout::first_element; c < variable.content.size(); ++c)
    if (variable.content[c] > 0)
      supply = std::min(supply, next[c] / variable.content[c]);
  return excess > 0 ? excess * supply : 0;
}

double
Predictor::overlooked(Neighbourhood & around,
                      Branch & branch,
                      std::size_t phase,
                      const double * state,
                      const double * point,
                      const double * next)
{
  const std::size_t v = _space.phases()[phase];

  // What was there may not all have gone: that a phase runs out is linear, and leaves no hint in a
  // fit of where it stops being so. More can form only in water that is saturated.
  double most = state[v];
  if (!branch.reluctant[phase])
    most += precipitable(phase, next, 2);
  else if (around.mixed.holders[phase] > 0)
    most = infinity;
  const bool may_form = most > state[v];
  if (most <= 0.1 * _allowance.negligible * std::min(_scales.sizes()[v], _scales.reaches()[v]))
    return most;

  LocalFit & witness = gather(around, {std::nullopt, phase}, around.witnesses[phase]).fit;
  double left = state[v];
  if (witness.informed())
  {
    const double stray = witness.evaluate(point, _testimony.data(), _testimony_errors.data());
    left += _testimony[v];
    most = std::clamp(left + 3 * _testimony_errors[v] + stray * _scales.reaches()[v], 0.0, most);
  }
  if (most == 0 || may_form || &branch != &around.mixed)
    return most;

  // Witnesses may be far, or none be found. But where all neighbours end without the phase, so does
  // a state among them that is no nearer to keeping it than they are.
  double & nearest_miss = branch.nearest_miss[phase];
  if (std::isnan(nearest_miss))
  {
    nearest_miss = -infinity;
    _testimony[v] = 0;
    for (const Sample * sample : branch.samples)
    {
      if (witness.informed())
        witness.evaluate(sample->point.data(), _testimony.data(), _testimony_errors.data());
      nearest_miss = std::max(nearest_miss, sample->point[v] + _testimony[v]);
    }
  }
  return std::clamp(left - nearest_miss + beyond(branch, point) * _scales.reaches()[v], 0.0, most);
}

double
Predictor::beyond(const Branch & branch, const double * point) const
{
  double sum = 0;
  for (std::size_t axis = 0; axis < _slopes.size(); ++axis)
  {
    double low = infinity, high = -infinity;
    for (const Sample * sample : branch.samples)
    {
      low = std::min(low, sample->point[axis]);
      high = std::max(high, sample->point[axis]);
    }
    sum += std::max({0.0, low - point[axis], point[axis] - high}) * _slopes[axis];
  }
  return sum;
}

double
Predictor::overdrawn() const
{
  const std::vector<Reported> & reported = _space.layout().reported;
  double most = 0;
  for (std::size_t r = 0; r < reported.size(); ++r)
    if (reported[r].kind == Reported::Kind::Valence)
      most = std::max(most, -_outcomes[_space.record().state + r]);
  return widest_couple * most / _scales.sizes()[StateSpace::oxidant];
}

double
Predictor::unseenPH(const Branch & branch, const double * point, std::size_t column) const
{
  const double pH = _outcomes[column];
  const double protons = std::pow(10.0, -pH);
  const double buffer = std::abs(point[StateSpace::acidity] + _applied[StateSpace::acidity]) +
                        2.3 * (protons + 1e-14 / protons);
  const auto [least, most] = std::minmax_element(
      branch.samples.begin(),
      branch.samples.end(),
      [column](auto a, auto b) { return a->outcome[column] < b->outcome[column]; });
  double error = std::max({0.0, (*least)->outcome[column] - pH, pH - (*most)->outcome[column]}) / 2;
  for (const std::size_t c : _space.acidsAndBases())
  {
    const double own = point[c] + _applied[c];
    double gap = infinity, low = infinity, high = -infinity;
    for (const Sample * sample : branch.samples)
    {
      const double theirs = sample->point[c] + sample->outcome[c];
      gap = std::min(gap, std::abs(own - theirs));
      low = std::min(low, theirs);
      high = std::max(high, theirs);
    }
    const double ratio = gap / (std::abs(own) + buffer);
    error += ratio * (ratio + (gap < high - low ? gap / (high - low) : 1));
  }
  return error;
}

double
Predictor::doubt(const double * change, const double * errors, std::uint64_t resting) const
{
  const std::vector<double> & sizes = _scales.sizes();
  const std::size_t width = _space.record().state;
  double worst = 0;
  for (std::size_t v = StateSpace::acidity; v < width; ++v)
  {
    // The next solve sets right how an element is shared among the sorbents
    if (_space.layout().variables[v].kind == StateLayout::Kind::Sorbed)
      continue;
    double harmless = _allowance.negligible * sizes[v];
    for (std::size_t k = 0; k < _scatters.size(); ++k)
      if (resting >> k & 1)
        harmless = std::max(harmless, std::abs(_scatters[k].errors[v]));
    // What one phase gives the water and another takes is no small change
    double turnover = std::abs(change[v]);
    for (std::size_t p = 0; p < _effects.size(); ++p)
      turnover = std::max(turnover, std::abs(_effects[p][v] * change[_space.phases()[p]]));
    double allowed =
        std::min(_allowance.absolute * sizes[v], _allowance.relative * turnover + harmless);
    if (_space.layout().variables[v].kind == StateLayout::Kind::EquilibriumPhase &&
        -change[v] * short_life > sizes[v])
      allowed *= std::clamp(spill * _scales.reaches()[v] / sizes[v], least_spill, 1.0);
    if (!(errors[v] <= worst * allowed))
      worst = errors[v] / allowed;
  }
  const std::vector<Reported> & reported = _space.layout().reported;
  for (std::size_t r = 0; r < reported.size() && _allowance.reported > 0; ++r)
    if (!reported[r].isHint() && reported[r].kind != Reported::Kind::Pe)
      worst = std::max(worst, errors[width + r] / (_allowance.reported * sizes[width + r]));
  return worst;
}

void
Predictor::report(const Branch & branch, double * reported) const
{
  const std::vector<Reported> & kinds = _space.layout().reported;
  const std::size_t width = _space.record().state;
  for (std::size_t r = 0; r < kinds.size(); ++r)
  {
    const double value = _outcomes[width + r];
    if (kinds[r].isHint())
      reported[r] = 0;
    else if (kinds[r].kind == Reported::Kind::Amount)
      reported[r] = std::max(value, 0.0);
    // Where nothing buffers it, pe jumps by ten units from one state to the next
    else if (kinds[r].kind == Reported::Kind::Pe && _errors[width + r] > 0.1)
      reported[r] = branch.samples.front()->outcome[width + r];
    else
      reported[r] = value;
  }
}
} // namespace poet
