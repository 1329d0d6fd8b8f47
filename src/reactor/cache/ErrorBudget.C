#include "reactor/cache/ErrorBudget.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Squares of errors, in tolerances, are pooled as multiples of this
constexpr double quantum = 0x1p-24, most_quanta = 0x1p38;
/// The part of a dissolved error's square that is still there a step later
constexpr double water_memory = 0.95;
/// The part of that square of its scarcest element that a phase gets
constexpr double taken_up = 0.25;
/// Between these parts of the tolerance the table's trust falls to none
constexpr double alarm = 0.3, stop = 0.6;
} // namespace

ErrorBudget::ErrorBudget(const StateLayout & layout, double tolerance)
  : _width(layout.width() + 1),
    _tolerance(tolerance),
    _fields{{layout.width(), "pH"}},
    _components(layout.components),
    _seen(_width),
    _squares(Sources * _width),
    _memory((1 + 2 * Sources) * _width)
{
  for (const auto & field : layout.fields)
    for (const std::size_t v : field.variables)
      _fields.emplace_back(v, field.name);
  for (std::size_t v = layout.components; v < layout.width(); ++v)
    if (layout.variables[v].kind == StateLayout::Kind::EquilibriumPhase)
      _phases.emplace_back(v, layout.variables[v].content);
}

double
ErrorBudget::scale(std::size_t v) const
{
  return std::max(_memory[v], 1e-9);
}

void
ErrorBudget::see(const double * state, double ph)
{
  for (std::size_t v = 0; v + 1 < _width; ++v)
    _seen[v] = std::max(_seen[v], state[v]);
  _seen.back() = std::max(_seen.back(), ph);
}

void
ErrorBudget::compare(Source source,
                     const double * state,
                     double ph,
                     const double * true_state,
                     double true_ph,
                     double weight,
                     long cells)
{
  for (const auto & field : _fields)
  {
    const std::size_t v = field.first;
    const double error =
        (v + 1 < _width ? state[v] - true_state[v] : ph - true_ph) / (scale(v) * _tolerance);
    _squares[source * _width + v] +=
        static_cast<double>(cells) *
        std::min(std::round(error * error * weight / quantum), most_quanta);
  }
}

void
ErrorBudget::share(std::vector<double> & sums, std::vector<double> & maxima) const
{
  sums.insert(sums.end(), _squares.begin(), _squares.end());
  maxima.insert(maxima.end(), _seen.begin(), _seen.end());
}

void
ErrorBudget::endStep(const double * sums, const double * maxima, double cells)
{
  for (std::size_t v = 0; v < _width; ++v)
  {
    const double unit = scale(v) * _tolerance;
    for (int source = 0; source < Sources; ++source)
    {
      double & present = _memory[place(0, source, v)];
      present *= v < _components || v + 1 == _width ? water_memory : 1;
      present += sums[source * _width + v] * quantum * unit * unit / std::max(cells, 1.);
      _memory[place(1, source, v)] = std::max(_memory[place(1, source, v)], present);
    }
    _memory[v] = std::max(_memory[v], maxima[v]);
  }
  // A phase takes up the errors that the water brings, which may be large against a little of it
  for (const auto & [v, content] : _phases)
  {
    double least = HUGE_VAL;
    for (std::size_t c = StateLayout::first_element; c < _components; ++c)
      if (content[c] != 0)
        least = std::min(least, _memory[place(0, Table, c)] / (content[c] * content[c]));
    if (double & peak = _memory[place(1, Table, v)]; maxima[v] > 0 && least < HUGE_VAL)
      peak = std::max(peak, taken_up * least);
  }
  std::fill(_squares.begin(), _squares.end(), 0.);
  std::fill(_seen.begin(), _seen.end(), 0.);
  recall(_memory);
}

void
ErrorBudget::recall(const std::vector<double> & memory)
{
  _memory = memory;
  const double left =
      std::clamp((stop - estimate(true).first / _tolerance) / (stop - alarm), 0., 1.);
  _trust = left * left;
  _strained = estimate().first > stop * _tolerance;
}

std::pair<double, std::string>
ErrorBudget::estimate(bool of_table_only) const
{
  double worst = 0;
  const std::string * where = nullptr;
  for (const auto & [v, name] : _fields)
  {
    const double square =
        _memory[place(1, Table, v)] + (of_table_only ? 0 : _memory[place(1, Solver, v)]);
    if (const double error = std::sqrt(square) / scale(v); error > worst)
    {
      worst = error;
      where = &name;
    }
  }
  return {worst, where ? *where : ""};
}
} // namespace poet
