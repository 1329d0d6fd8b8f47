// All cuts of one level are found together, digit by digit, from counts. No centre leaves its rank.

#include "standalone/mesh/Partition.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "parallel/Shares.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace poet
{
namespace
{
constexpr int digit_bits = 4, digit_values = 1 << digit_bits, digits_in_word = 64 / digit_bits;

/// Some ranks, and how many cells they get
struct Group
{
  int first_rank = 0, ranks = 1;
  std::int64_t cells = 0;

  Group lower() const { return {first_rank, ranks / 2, cells * (ranks / 2) / ranks}; }
  Group upper() const { return {first_rank + ranks / 2, ranks - ranks / 2, cells - lower().cells}; }
};

/// A whole number that sorts as the real one does
std::uint64_t
sortable(double coordinate)
{
  coordinate += 0.; // -0 becomes 0
  std::uint64_t bits = 0;
  std::memcpy(&bits, &coordinate, sizeof(bits));
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  return (bits & sign) != 0 ? ~bits : bits | sign;
}

using Axes = std::array<std::size_t, 3>;

/// Of each group, the axes by how far its centres spread along them, the longest first
std::vector<Axes>
sortedAxes(MPI_Comm comm,
           const std::vector<Point> & centres,
           const std::vector<int> & group_of,
           std::size_t groups)
{
  std::vector<double> none, extremes(6 * groups, -std::numeric_limits<double>::infinity());
  for (std::size_t cell = 0; cell < centres.size(); ++cell)
    for (std::size_t axis = 0; axis < 3; ++axis)
    {
      double * pair = &extremes[6 * static_cast<std::size_t>(group_of[cell]) + 2 * axis];
      pair[0] = std::max(pair[0], centres[cell][axis]);
      pair[1] = std::max(pair[1], -centres[cell][axis]);
    }
  sumAndMaxOver(comm, none, extremes);
  std::vector<Axes> axes;
  for (const double * of = extremes.data(); axes.size() < groups; of += 6)
  {
    const Point extent{of[0] + of[1], of[2] + of[3], of[4] + of[5]};
    Axes & order = axes.emplace_back(Axes{0, 1, 2});
    std::stable_sort(
        order.begin(), order.end(), [&](auto a, auto b) { return extent[a] > extent[b]; });
  }
  return axes;
}

/**
 * Whether each cell is among the `wanted` least of its group.
 * @param digit_of  gives a digit of a cell's key, counted from the highest. No two keys are equal.
 */
template <typename DigitOf>
std::vector<bool>
selectLeast(MPI_Comm comm,
            const std::vector<int> & group_of,
            std::vector<double> wanted,
            const DigitOf & digit_of)
{
  std::vector<bool> is_chosen(group_of.size(), false);
  std::vector<int> open(group_of.size());
  std::iota(open.begin(), open.end(), 0);
  for (int place = 0; *std::max_element(wanted.begin(), wanted.end()) > 0; ++place)
  {
    std::vector<double> counts(wanted.size() * digit_values, 0);
    for (const int cell : open)
      ++counts[group_of[cell] * digit_values + digit_of(cell, place)];
    sumOver(comm, counts);
    std::vector<int> cuts(wanted.size(), 0);
    for (std::size_t group = 0; group < wanted.size(); ++group)
      for (const double * count = &counts[group * digit_values];
           wanted[group] > 0 && *count <= wanted[group];
           ++cuts[group])
        wanted[group] -= *count++;

    const auto settle = [&](int cell)
    {
      const int digit = digit_of(cell, place), group = group_of[cell];
      is_chosen[cell] = digit < cuts[group];
      return digit != cuts[group] || wanted[group] == 0;
    };
    open.erase(std::remove_if(open.begin(), open.end(), settle), open.end());
  }
  return is_chosen;
}
} // namespace

std::vector<int>
ownersOf(MPI_Comm comm, const std::vector<Point> & centres)
{
  const Shares shares(comm, centres.size());
  std::vector<Group> groups{{0, sizeOf(comm), shares.total()}};
  std::vector<int> group_of(centres.size(), 0);
  // The last group is the largest. The lower half of a single rank is empty, and is never split.
  while (groups.back().ranks > 1)
  {
    const auto axes = sortedAxes(comm, centres, group_of, groups.size());
    const auto digit_of = [&](int cell, int place)
    {
      const int turn = place / digits_in_word;
      const std::uint64_t word = turn < 3 ? sortable(centres[cell][axes[group_of[cell]][turn]])
                                          : static_cast<std::uint64_t>(shares.first() + cell);
      return static_cast<int>((word << digit_bits * (place % digits_in_word)) >> (64 - digit_bits));
    };
    std::vector<double> wanted;
    std::vector<Group> halves;
    for (const Group & group : groups)
    {
      wanted.push_back(static_cast<double>(group.lower().cells));
      halves.insert(halves.end(), {group.lower(), group.upper()});
    }
    const auto is_lower = selectLeast(comm, group_of, wanted, digit_of);
    for (std::size_t cell = 0; cell < centres.size(); ++cell)
      group_of[cell] = 2 * group_of[cell] + (is_lower[cell] ? 0 : 1);
    groups = std::move(halves);
  }
  for (int & group : group_of)
    group = groups[group].first_rank;
  return group_of;
}
} // namespace poet
