#include "transport/Undershoots.h"

#include "parallel/Reduce.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Rounding, as a part of a component's largest value and in mol/L
constexpr double of_largest = 1e-13, least_amount = 1e-20;
/// A cell has at most six neighbours, so with this it keeps some of its own water
constexpr double most_exchange = 1. / 7;
/// Filling just to zero would need endless rounds where negative cells adjoin, so each round fills
/// this many times more than the last
constexpr double growth = 1.2;
/// A deeper undershoot than so many rounds can fill needs a shorter step
constexpr int most_rounds = 500;
} // namespace

std::optional<std::size_t>
mendUndershoots(Domain & domain,
                std::vector<double> water,
                const std::vector<bool> & is_signed,
                std::vector<double> & rows)
{
  const auto & grid = domain.grid;
  const std::size_t width = is_signed.size(), size = rows.size();
  std::vector<double> none, largest(width, 0);
  for (std::size_t place = 0; place < size; ++place)
    largest[place % width] = std::max(largest[place % width], rows[place]);
  sumAndMaxOver(domain.comm, none, largest);
  const auto isNegative = [&](std::size_t place)
  {
    const std::size_t k = place % width;
    return !is_signed[k] && rows[place] < -(of_largest * largest[k] + least_amount);
  };
  const auto firstNegative = [&]() -> std::optional<std::size_t>
  {
    for (std::size_t place = 0; place < size; ++place)
      if (isNegative(place))
        return place;
    return {};
  };

  for (int round = 0; round < most_rounds && anyOver(domain.comm, firstNegative().has_value());
       ++round)
  {
    if (round == 0)
      domain.halo.extend(water);
    domain.halo.extend(rows, static_cast<int>(width));
    const auto volumeOf = [&](int a, int b) { return b < 0 ? 0 : std::min(water[a], water[b]); };

    // For each negative value, the part of `volumeOf` to exchange with each richer neighbour
    std::vector<double> parts(size, 0);
    const double overfill = std::pow(growth, round);
    for (std::size_t place = 0; place < size; ++place)
      if (isNegative(place))
      {
        const auto cell = static_cast<int>(place / width);
        double gain = 0;
        for (const auto & link : domain.links.of(cell))
          if (link.other >= 0)
            gain += volumeOf(cell, link.other) *
                    std::max(rows[link.other * width + place % width] - rows[place], 0.);
        parts[place] =
            gain > 0 ? std::min(-overfill * rows[place] * water[cell] / gain, most_exchange) : 0;
      }
    domain.halo.extend(parts, static_cast<int>(width));

    auto mixed = rows;
    for (int cell = 0; cell < grid.owned; ++cell)
      for (const auto & link : domain.links.of(cell))
      {
        if (volumeOf(cell, link.other) == 0)
          continue;
        const std::size_t own = cell * width, other = link.other * width;
        double part = 0;
        for (std::size_t k = 0; k < width; ++k)
          if (rows[own + k] != rows[other + k])
            part = std::max(part, parts[(rows[own + k] < rows[other + k] ? own : other) + k]);
        const double share = part * volumeOf(cell, link.other) / water[cell];
        for (std::size_t k = 0; k < width; ++k)
          mixed[own + k] += share * (rows[other + k] - rows[own + k]);
      }
    rows = std::move(mixed);
  }
  rows.resize(size);
  return firstNegative();
}
} // namespace poet
