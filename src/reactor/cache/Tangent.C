#include "reactor/cache/Tangent.h"

#include "model/WideVectors.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace poet
{
using simd::at, simd::lanes, simd::Vector;

namespace
{
/// The part by which the total of a balance with terms of both signs may differ from the entry's
constexpr double signed_range = 0.5;
/// And for any input, however linear the step seems in it
constexpr double widest_range = 3;
/// The most by which the temperature may differ, in K
constexpr double temperature_range = 3;
/// A solubility has this curvature, for the square of the temperature's scale, also where it peaks
constexpr double heat_capacity_curvature = 0.1;
/// The true error is taken as at most this times the distance until it is confirmed, and never as
/// less than that
constexpr double unconfirmed_curvature = 16, least_curvature = 0.25;

template <typename T>
T *
row(T * matrix, int i, int width)
{
  return matrix + static_cast<std::ptrdiff_t>(i) * width;
}

/// The error allowed is so many times less where the step magnifies it, as growth from a seed does
constexpr double of_growth = 8;

/// Whether more of some input at the start of the step makes the reactions give more of it
bool
magnifies(const Equations & equations, const Linearisation & linear)
{
  const Basis & basis = *equations.equilibrium.speciation.basis;
  const int inputs = static_cast<int>(linear.point.size()), reactants = equations.rates.reactants;
  const double * extents = linear.gradients.data() + linear.gradients.size() -
                           static_cast<std::size_t>(reactants) * inputs;
  std::vector<double> gains(inputs);
  for (int k = 0; k < reactants; ++k, extents += inputs)
  {
    gains[basis.free + 1 + k] = -extents[basis.free + 1 + k];
    for (const auto & [j, coefficient] :
         basis.contents[basis.subsystem.local[equations.system.reactants[k].species]])
      if (j < basis.free)
        gains[j] += coefficient * extents[j];
  }
  return *std::max_element(gains.begin(), gains.end()) > 0.01;
}

/// For each amount, what its error is measured against; 0 for one that is watched otherwise
std::vector<double>
yardsticks(const Equations & equations,
           const std::vector<double> & variations,
           std::vector<double> & weights)
{
  const Basis & basis = *equations.equilibrium.speciation.basis;
  const std::vector<int> & outputs = basis.subsystem.outputs;
  const std::vector<double> & amounts = equations.amounts();
  const StateLayout & layout = equations.layout;
  std::vector<double> sticks(amounts.size()), of_variable(layout.width());
  const std::size_t first_extent = outputs.size() + basis.phases.size();
  for (std::size_t i = 0; i < amounts.size(); ++i)
  {
    const int v = i < outputs.size() ? outputs[i]
                  : i < first_extent
                      ? equations.system.phases[basis.phases[i - outputs.size()]].variable
                      : equations.system.reactants[i - first_extent].variable;
    of_variable[v] = variations[i];
    if (i >= first_extent)
      sticks[i] = std::max(std::abs(amounts[i]), variations[i] / 2);
    else if (i < outputs.size() && !layout.variables[v].is_signed)
      sticks[i] = amounts[i];
    if (!(sticks[i] > 1e-30))
      sticks[i] = 0;
  }
  // A dissolved total is as far from linear as what takes it from the water
  weights.assign(amounts.size(), 1);
  for (std::size_t i = 0; i < outputs.size() && outputs[i] < static_cast<int>(layout.components);
       ++i)
  {
    double taken = 0;
    for (const auto & [v, content] : equations.closure.holders()[outputs[i]])
      taken += std::abs(content) * of_variable[v];
    weights[i] = sticks[i] > taken ? taken / sticks[i] : 1;
  }
  return sticks;
}
} // namespace

std::size_t
Tangent::length(int inputs, int amounts, int margins)
{
  const std::size_t height = dense::padded(amounts + margins);
  return headLength(inputs) + (2 + inputs) * height;
}

std::size_t
Tangent::mostNumbers(const Equations & equations, std::size_t tail)
{
  const ChemicalSystem & system = equations.system;
  const Subsystem whole(system, Presence(system.conserved, true));
  const int rows = static_cast<int>(whole.rows.size()), reactants = equations.rates.reactants;
  std::size_t most = 0;
  // A phase in the basis is an amount more, and an input less. The temperature may be one too.
  for (int phases = 0; phases < rows && phases <= static_cast<int>(system.phases.size()); ++phases)
    most = std::max(most,
                    length(rows - phases + reactants + 1,
                           whole.holdings.size() + phases + reactants,
                           most_margins));
  return most + tail;
}

POET_WIDEST_VECTORS double
Tangent::distance(const double * inputs, double * offsets, bool limited) const
{
  const std::size_t width = _width;
  double * const parts = offsets + width;
  Vector used{};
  for (std::size_t k = 0; k < width; k += lanes)
  {
    const Vector offset = at(inputs + k) - at(_point + k);
    const Vector part = (offset < 0 ? -offset : offset) * at(_inverse_scales + k), left = 1 - part;
    at(offsets + k) = offset;
    // A total that shrinks is measured against what is left of it
    const Vector whole = (offset * at(_point + k) < 0) & (part > 0.05)
                             ? part / (left < 0.1 ? Vector{} + 0.1 : left)
                             : part;
    at(parts + k) = whole;
    const Vector of_limit = whole * at(_limits + k);
    used = of_limit > used ? of_limit : used;
  }
  if (const auto beyond = used > 1; limited && (beyond[0] | beyond[1] | beyond[2] | beyond[3]))
    return HUGE_VAL;
  Vector sum{};
  for (std::size_t k = 0; k < width; k += lanes)
  {
    Vector products{};
    for (int j = 0; j < _inputs; ++j)
      products += parts[j] * at(row(_metric, j, _width) + k);
    sum += products * at(parts + k);
  }
  return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

POET_WIDEST_VECTORS bool
Tangent::predict(const double * offsets, double * amounts) const
{
  for (int i = 0; i < _height; i += dense::lanes)
    at(amounts + i) = at(_values + i);
  dense::addColumns(_columns, offsets, _inputs, _height, amounts);
  const double * parts = offsets + _width;
  const int end = _amounts + _margins;
  for (int first = _amounts / dense::lanes * dense::lanes; first < end; first += dense::lanes)
  {
    Vector doubt{};
    for (int j = 0; j < _inputs; ++j)
    {
      const Vector change = at(row(_columns, j, _height) + first) * offsets[j];
      doubt += (change < 0 ? -change : change) * parts[j];
    }
    const Vector place = Vector{0, 1, 2, 3} + first;
    const auto holds = (at(amounts + first) > 2 * doubt) | (place < _amounts) | (place >= end);
    if (!(holds[0] & holds[1] & holds[2] & holds[3]))
      return false;
  }
  return true;
}

Key
Tangent::child(const Key & own, const double * offsets) const
{
  constexpr int most_inputs = 128;
  constexpr double rounding = 0x1.8p52; // a sum with this has no fraction
  std::array<double, most_inputs> box;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const int count = std::min(_inputs, most_inputs);
  for (int j = 0; j < count; ++j)
    box[j] = offsets[j] * _boxes[j] + rounding;
  return shortKeyOf(box.data(), count, own.low ^ own.high << 12);
}

void
Tangent::divide(double * numbers, int level)
{
  const Tangent view(numbers);
  for (int j = 0; j < view._inputs; ++j)
  {
    // The first boxes are as wide as each input alone allows; later ones heed all together
    const double * metric = row(view._metric, j, view._width);
    const double curvature =
        level == 0 ? metric[j] : std::accumulate(metric, metric + view._inputs, 0.);
    numbers[view._boxes - numbers + j] =
        std::max(std::sqrt(curvature / numbers[Allowed]), view._limits[j]) *
        (0.5 + 0.25 * level * level) * view._inverse_scales[j];
  }
}

void
Tangent::makeBarren(const std::vector<double> & point,
                    const std::vector<double> & scales,
                    const Recipe & recipe,
                    std::vector<double> & out)
{
  const int inputs = static_cast<int>(point.size()), width = dense::padded(inputs);
  const std::size_t start = out.size();
  out.resize(start + length(inputs, 0, 0));
  double * numbers = &out[start];
  // Positive numbers then compare as their bytes do, from the first
  const auto rank = __builtin_bswap64(static_cast<std::uint64_t>(recipe.priority * 0x1p48) << 16);
  std::memcpy(numbers + Priority, &rank, sizeof rank);
  numbers[Reach] = -1;
  numbers[Allowed] = 1;
  numbers[Inputs] = inputs;
  for (int j = 0; j < inputs; ++j)
  {
    numbers[HeaderLength + j] = point[j];
    numbers[HeaderLength + width + j] = scales[j] > 0 ? 1 / scales[j] : 0;
    numbers[HeaderLength + 2 * width + j] = 4;
  }
  divide(numbers, recipe.level);
}

void
Tangent::make(const Equations & equations,
              const Linearisation & linear,
              const Recipe & recipe,
              std::vector<double> & out)
{
  const Basis & basis = *equations.equilibrium.speciation.basis;
  const int inputs = static_cast<int>(linear.point.size()),
            amounts = static_cast<int>(equations.amounts().size());
  const auto variationOf = [&](const double * gradient)
  {
    double sum = 0;
    for (int j = 0; j < inputs; ++j)
      sum += std::abs(gradient[j] * linear.scales[j]);
    return sum;
  };

  // The nearest margins are kept, and the others turn into limits
  std::vector<std::pair<double, const double *>> margins;
  for (std::size_t m = 0; m < linear.margins.size(); m += inputs + 1)
    margins.emplace_back(-variationOf(&linear.margins[m + 1]) / linear.margins[m],
                         &linear.margins[m]);
  std::sort(margins.begin(), margins.end());
  int kept = 0;
  while (kept < std::min<int>(most_margins, static_cast<int>(margins.size())) &&
         margins[kept].first < -0.1)
    ++kept;

  const std::size_t start = out.size();
  makeBarren(linear.point, linear.scales, recipe, out);
  out.resize(start + length(inputs, amounts, kept));
  double * numbers = &out[start];
  numbers[Allowed] = recipe.allowed / (magnifies(equations, linear) ? of_growth : 1);
  numbers[Regime] = recipe.regime;
  numbers[Amounts] = amounts;
  numbers[Margins] = kept;
  const Tangent view(numbers);
  const auto writable = [numbers](const double * part) { return numbers + (part - numbers); };
  double *const limits = writable(view._limits), *const metric = writable(view._metric),
                *const values = writable(view._values);

  const int temperature = linear.temperature();
  for (int j = 0; j < inputs; ++j)
  {
    limits[j] = linear.steepest[j] * linear.scales[j];
    if (j == temperature)
      limits[j] = linear.scales[j] / temperature_range;
    else if (j <= basis.free || equations.rates.weighs[j - basis.free - 1])
      limits[j] = std::max(limits[j], 1 / widest_range);
    if (j < basis.free && linear.scales[j] > 1.05 * std::abs(linear.point[j]))
      limits[j] = std::max(limits[j], 1 / signed_range);
    for (std::size_t m = kept; m < margins.size(); ++m)
      if (std::abs(margins[m].second[1 + j] * linear.scales[j]) * inputs >
          0.01 * margins[m].second[0])
        limits[j] = std::max(limits[j], -2 * margins[m].first);
  }

  std::vector<double> variations(amounts), weights, powers(inputs);
  const std::size_t first_phase = basis.subsystem.outputs.size();
  for (int i = 0; i < amounts + kept; ++i)
  {
    const double * gradient =
        i < amounts ? row(linear.gradients.data(), i, inputs) : margins[i - amounts].second + 1;
    values[i] = i < amounts ? equations.amounts()[i] : gradient[-1];
    for (int j = 0; j < inputs; ++j)
      row(writable(view._columns), j, view._height)[i] = gradient[j];
    if (i < amounts)
      writable(view._variations)[i] = variations[i] = variationOf(gradient);
  }
  for (std::size_t p = 0; p < linear.phase_totals.size(); ++p)
    values[first_phase + p] -= linear.phase_totals[p];

  const std::vector<double> sticks = yardsticks(equations, variations, weights);
  for (int i = 0; i < amounts; ++i)
  {
    if (sticks[i] == 0 || weights[i] == 0)
      continue;
    for (int j = 0; j < inputs; ++j)
      powers[j] = row(linear.gradients.data(), i, inputs)[j] *
                  std::copysign(linear.scales[j], linear.point[j]) /
                  std::copysign(sticks[i], values[i]);
    for (int j = 0; j < inputs; ++j)
      for (int k = 0; k < inputs; ++k)
      {
        // A power of 1 is linear only in a total that is all of its balance
        const double linear_part =
            j == k && j != temperature ? std::abs(linear.point[j]) * view._inverse_scales[j] : 0;
        const double other =
            std::abs(powers[k] - linear_part) + (j == k ? 1 - std::min(linear_part, 1.) : 0);
        double & entry = row(metric, j, view._width)[k];
        entry = std::max(entry, weights[i] * std::abs(powers[j]) * other / 2);
        if (j == temperature && k == j)
          entry = std::max(entry, weights[i] * heat_capacity_curvature);
      }
  }

  divide(numbers, recipe.level);

  // The parent's answer for this state shows how the error compares with the distance
  double curvature = unconfirmed_curvature;
  if (const Tangent parent(recipe.parent ? recipe.parent : numbers);
      recipe.parent && parent.reach() > 0)
  {
    std::vector<double> offsets(2 * static_cast<std::size_t>(view._width)),
        predicted(parent._height);
    const double distance = parent.distance(view._point, offsets.data(), false);
    if (parent.predict(offsets.data(), predicted.data()) && distance > 0)
    {
      double error = 0;
      for (int i = 0; i < amounts; ++i)
        if (sticks[i] > 0)
          error = std::max(error, std::abs(predicted[i] - values[i]) / sticks[i] - recipe.noise);
      curvature = std::max({2 * error / distance,
                            least_curvature,
                            recipe.allowed / (unconfirmed_curvature * distance)});
      if (error < recipe.allowed)
        curvature = std::min(curvature, unconfirmed_curvature);
    }
  }
  numbers[Reach] = numbers[Allowed] / curvature;
}
} // namespace poet
