#include "reactor/cache/Thrift.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Costs, in iterations
constexpr double lookup = 0.7, solve_overhead = 0.7, entry = 12;
/// The part of a frugal step's work that is put by for the next trial
constexpr double saving = 0.04;
/// In steps of solving all: the credit with which a trial starts, and the most that is kept
constexpr double trial = 5, most_credit = 30;
} // namespace

void
Thrift::grant(double entries)
{
  memory[Credit] += entries * entry;
}

double
Thrift::admission(int level) const
{
  constexpr int sure_levels = 2;
  constexpr double few_entries = 4000;
  if (level < sure_levels || memory[Entries] < few_entries || is_for_later_runs)
    return 1;
  return std::max(few_entries * few_entries / (memory[Entries] * memory[Entries]),
                  (memory[Work] + solve_overhead) / entry / (2 << (level - sure_levels)));
}

double
Thrift::expectedCost(bool served) const
{
  const double solve = memory[Work] + solve_overhead;
  // One served cell in about twenty misses next, and many misses make an entry
  return served ? lookup + (solve + entry / 2) / 20 : solve;
}

void
Thrift::share(std::vector<double> & maxima) const
{
  maxima.insert(maxima.end(), _registers.begin(), _registers.end());
}

void
Thrift::endStep(const double * maxima, double work)
{
  std::array<double, Events> counts{};
  for (double & count : counts)
  {
    constexpr double size = registers, bias = 0.697;
    double sum = 0, empty = 0;
    for (std::size_t i = 0; i < registers; ++i, ++maxima)
    {
      sum += 1 / static_cast<double>(std::uint64_t{1} << std::min(static_cast<int>(*maxima), 63));
      empty += *maxima == 0;
    }
    count = bias * size * size / sum;
    if (count < 2.5 * size && empty > 0)
      count = size * std::log(size / empty);
  }
  _registers.fill(0);
  memory[Entries] += counts[Entry];

  if (work > 0)
    memory[Work] += (work - memory[Work]) / 8;
  const double solve = memory[Work] + solve_overhead, all = (counts[Hit] + counts[Solve]) * solve;
  double & credit = memory[Credit];
  if (++memory[Steps] <= trial)
    credit += all;
  if (frugal())
  {
    credit += saving * all;
    memory[Frugal] = credit < trial * all;
    return;
  }
  credit += counts[Hit] * solve - (counts[Hit] + counts[Solve]) * lookup - counts[Entry] * entry;
  credit = std::min(credit, first_credit + most_credit * all);
  memory[Frugal] = credit < 0;
}
} // namespace poet
