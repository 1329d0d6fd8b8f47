#include "reactor/cache/Audits.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
using Kind = StateLayout::Kind;

/// Then two for each value of an answer: the square of its error so far, and the most that has been
enum Memory : std::size_t
{
  Steps,
  Rate,     ///< a prediction's chance of an audit, over its interest
  Expected, ///< the squared doubts of recent audits...
  Found,    ///< ...and what they should have been
  Trust,    ///< the share of the tolerance from which the allowance is made
  MemoryWidth
};

/// Then two for each value of an answer: its squared errors as expected, and as audited
enum Sum : std::size_t
{
  Cells,
  Solves,
  Interest,
  ExpectedNow,
  FoundNow,
  SumWidth
};

/// Errors that add up may pass the tolerance by this factor in a cell, since few cells have them
constexpr double slack = 5;
/// Of a change, at any tolerance: a phase that runs out a step early makes the water jump
constexpr double most_relative = 0.025;
/// Of the tolerance: for a reported value in a cell, and for all cells' root mean square in a step
constexpr double reported_share = 0.7, step_share = 0.15;
constexpr double least_trust = 0.02;

/// Audits a step: one, and this share of the last step's solves
constexpr double audit_share = 0.08;
/// The most predictions that one audit may speak for, so that one outlier cannot speak for all
constexpr double widest_voice = 50;
/// What is left, a step later, of an audit's weight and of the squared error of the water
constexpr double audit_memory = 0.95, water_memory = 0.98;
/// Of the errors that steps make, the share that lasts; the next solve undoes the rest
constexpr double lasting = 0.5;

/// The step of the whole numbers in which sums are kept
constexpr double unit = 1 << 24;

long
whole(double value)
{
  return static_cast<long>(std::min(value, 1e4) * unit);
}
} // namespace

Audits::Audits(const StateSpace & space, const Scales & scales, double tolerance)
  : _space(space),
    _scales(scales),
    _tolerance(tolerance),
    _memory(MemoryWidth + 2 * space.record().answer),
    _sums(SumWidth + 2 * space.record().answer)
{
  _memory[Rate] = 0.1;
  _memory[Trust] = 1;
  const StateLayout & layout = space.layout();
  for (const StateLayout::Field & field : layout.fields)
  {
    for (const std::size_t v : field.variables)
      if (layout.variables[v].kind != Kind::Sorbed && layout.variables[v].kind != Kind::Property)
        _watched.emplace_back(v, field.name);
    if (field.reported >= 0 &&
        layout.reported[field.reported].kind == StateLayout::Reported::Kind::PH)
      _watched.emplace_back(layout.width() + field.reported, field.name);
  }
}

Allowance
Audits::allowance(bool written) const
{
  const double trusted = _memory[Trust] * _tolerance;
  return {trusted,
          std::min(slack * trusted, most_relative),
          slack * trusted / (_memory[Steps] + 20),
          written ? reported_share * trusted : 0};
}

double
Audits::inTolerances(std::size_t value, double error) const
{
  return error / (_scales.sizes()[value] * _tolerance);
}

double
Audits::consider(const Key & key, double doubt, const std::vector<double> & errors, long cells)
{
  for (const auto & watched : _watched)
  {
    const double error = inTolerances(watched.first, errors[watched.first]);
    _sums[SumWidth + 2 * watched.first] += cells * whole(error * error);
  }
  const double interest = 0.02 + doubt * doubt;
  _sums[Interest] += cells * whole(interest);
  const double chance = std::min(_memory[Rate] * interest, 0.25);
  const auto lot = derive(key, static_cast<std::uint64_t>(_memory[Steps])).low >> 11;
  return static_cast<double>(lot) * 0x1p-53 < chance ? chance : 0;
}

void
Audits::compare(const Predictor & predictor, const Audit & audit, bool written)
{
  const Record & widths = _space.record();
  const double * solved = audit.record + widths.question;
  std::vector<double> errors(widths.answer), miss(widths.state), change(widths.state);
  for (std::size_t v = 0; v < widths.state; ++v)
    miss[v] = solved[v] - audit.record[Record::State + v];
  _space.rebase(miss.data(), change.data());
  for (std::size_t v = 0; v < widths.state; ++v)
    miss[v] = audit.predicted[v] - solved[v];
  _space.balance(miss.data());
  _space.rebase(miss.data(), errors.data());
  for (std::size_t v = 0; v < widths.answer; ++v)
    errors[v] = std::abs(v < widths.state ? errors[v]
                         : written        ? audit.predicted[v] - solved[v]
                                          : 0);

  for (const auto & watched : _watched)
  {
    const double error = inTolerances(watched.first, errors[watched.first]);
    _sums[SumWidth + 2 * watched.first + 1] +=
        audit.cells * whole(error * error * std::min(1 / audit.chance, widest_voice));
  }
  const double found = predictor.doubt(change.data(), errors.data(), audit.resting);
  _sums[ExpectedNow] += whole(audit.doubt * audit.doubt) * audit.cells;
  _sums[FoundNow] += whole(std::min(found * found, 100.0)) * audit.cells;
}

void
Audits::endStep(MPI_Comm comm, long cells, long solves)
{
  _sums[Cells] = cells;
  _sums[Solves] = solves;
  MPI_Allreduce(
      MPI_IN_PLACE, _sums.data(), static_cast<int>(_sums.size()), MPI_LONG, MPI_SUM, comm);
  const auto sum = [this](std::size_t place) { return static_cast<double>(_sums[place]) / unit; };

  ++_memory[Steps];
  _memory[Rate] = (1 + audit_share * static_cast<double>(_sums[Solves])) / (sum(Interest) + 1);
  _memory[Expected] = audit_memory * _memory[Expected] + sum(ExpectedNow);
  _memory[Found] = audit_memory * _memory[Found] + sum(FoundNow);
  const double surprise = std::max(1.0, (_memory[Found] + 3) / (_memory[Expected] + 3));

  double largest = 0;
  for (const auto & watched : _watched)
  {
    const std::size_t v = watched.first;
    const double square = std::max(surprise * sum(SumWidth + 2 * v), sum(SumWidth + 2 * v + 1)) /
                          std::max(1.0, static_cast<double>(_sums[Cells]));
    const double scale = _scales.sizes()[v] * _tolerance;
    double & so_far = _memory[MemoryWidth + 2 * v];
    if (v >= _space.record().state)
      so_far = square * scale * scale;
    else
    {
      // Solids keep their errors; the water carries its own away
      so_far *= v < _space.layout().components ? water_memory : 1;
      so_far += lasting * lasting * square * scale * scale;
      largest = std::max(largest, square);
    }
    _memory[MemoryWidth + 2 * v + 1] = std::max(_memory[MemoryWidth + 2 * v + 1], so_far);
  }

  // Trust follows the step's error, which is larger where fronts fill more of the grid, and is
  // never more than the audits bear out
  const double wish = std::clamp(step_share / std::sqrt(largest + 1e-30), 0.25, 1.5);
  _memory[Trust] = std::clamp(_memory[Trust] * std::sqrt(wish),
                              least_trust,
                              std::max(least_trust, 1 / std::sqrt(surprise)));
  std::fill(_sums.begin(), _sums.end(), 0);
}

std::pair<double, std::string>
Audits::estimate() const
{
  std::pair<double, std::string> worst{0, ""};
  for (const auto & [v, field] : _watched)
    if (const double square = _memory[MemoryWidth + 2 * v + 1]; square > 0)
      worst = std::max(worst, {std::sqrt(square) / _scales.sizes()[v], field});
  return worst;
}
} // namespace poet
