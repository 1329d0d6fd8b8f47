#include "reactor/equations/Basis.h"

#include "reactor/equations/Constants.h"
#include "reactor/equations/Dense.h"

#include <algorithm>
#include <numeric>

#include <xxhash.h>

namespace poet
{
namespace
{
using System = ChemicalSystem;

double
cleaned(double value)
{
  return std::abs(value) < constants::zero_coefficient ? 0 : value;
}

bool
has(const Terms & terms, int index)
{
  return std::any_of(
      terms.begin(), terms.end(), [index](const Term & term) { return term.index == index; });
}

/// Gauss-Jordan elimination on n rows of 2 n entries, whose right half becomes the inverse
bool
invert(std::size_t n, std::vector<double> & matrix)
{
  const auto row = [&](std::size_t i) { return &matrix[2 * n * i]; };
  for (std::size_t i = 0; i < n; ++i)
    row(i)[n + i] = 1;
  std::vector<std::size_t> filled, reached;
  for (std::size_t k = 0; k < n; ++k)
  {
    std::size_t best = k;
    reached.clear();
    for (std::size_t i = 0; i < n; ++i)
      if (row(i)[k] != 0)
      {
        reached.push_back(i);
        best = i > k && std::abs(row(i)[k]) > std::abs(row(best)[k]) ? i : best;
      }
    if (best != k)
      std::swap_ranges(row(k) + k, row(k + 1), row(best) + k);
    const double pivot = row(k)[k];
    if (cleaned(pivot) == 0)
      return false;
    filled.clear();
    for (std::size_t j = k; j < 2 * n; ++j)
      if (row(k)[j] != 0)
      {
        row(k)[j] /= pivot;
        filled.push_back(j);
      }
    for (const std::size_t i : reached)
      if (const double factor = row(i)[k]; i != k && factor != 0)
        for (const std::size_t j : filled)
          row(i)[j] = cleaned(row(i)[j] - factor * row(k)[j]);
  }
  return true;
}

/// The entries of `terms` at the subsystem's rows
std::vector<double>
restricted(const Terms & terms, const Subsystem & subsystem)
{
  const auto & rows = subsystem.rows;
  std::vector<double> values(rows.size());
  for (const auto & [index, coefficient] : terms)
    if (const auto at = std::lower_bound(rows.begin(), rows.end(), index);
        at != rows.end() && *at == index)
      values[at - rows.begin()] = coefficient;
  return values;
}

/// Independent vectors in echelon form
class Span
{
public:
  std::size_t size() const { return _rows.size(); }

  /// Takes from a vector what the others span. Returns whether anything is left.
  bool reduce(std::vector<double> & rest) const
  {
    for (const auto & [pivot, row] : _rows)
      if (const double factor = rest[pivot] / row[pivot]; factor != 0)
        for (std::size_t q = 0; q < rest.size(); ++q)
          rest[q] = cleaned(rest[q] - factor * row[q]);
    return std::any_of(rest.begin(), rest.end(), [](double v) { return v != 0; });
  }
  /// What reduce() has left
  void add(std::vector<double> rest)
  {
    const auto last = std::find_if(rest.rbegin(), rest.rend(), [](double v) { return v != 0; });
    const std::size_t pivot = rest.rend() - last - 1;
    _rows.emplace_back(pivot, std::move(rest));
  }

private:
  std::vector<std::pair<std::size_t, std::vector<double>>> _rows;
};

/// Writes a vector, given by conserved quantities or masters, in the rows of a basis
class Rewriter
{
public:
  Rewriter(const System & system,
           const Subsystem & subsystem,
           const std::vector<int> & local,
           Terms Species::*member)
  {
    const std::size_t n = local.size();
    std::vector<int> place(system.conserved, -1);
    for (std::size_t q = 0; q < n; ++q)
      place[subsystem.rows[q]] = static_cast<int>(q);
    std::vector<double> matrix(2 * n * n);
    for (std::size_t row = 0; row < n; ++row)
      for (const auto & [q, coefficient] : system.species[subsystem.species[local[row]]].*member)
        if (place[q] >= 0)
          matrix[2 * n * row + place[q]] = coefficient;
    singular = !invert(n, matrix);
    for (const int q : place)
    {
      for (std::size_t row = 0; q >= 0 && row < n; ++row)
        if (const double entry = matrix[2 * n * q + n + row]; entry != 0)
          _parts.add(static_cast<int>(row), entry);
      _parts.endRow();
    }
  }

  /// In the order of the rows
  const Terms & operator()(const Terms & terms)
  {
    _result.clear();
    for (const Term & term : terms)
      for (const Term & part : _parts[term.index])
        addTerm(_result, part.index, term.coefficient * part.coefficient);
    std::sort(_result.begin(), _result.end(), [](auto & a, auto & b) { return a.index < b.index; });
    return _result;
  }

  /// For each conserved quantity or master
  const SparseRows & parts() const { return _parts; }

  bool singular = false;

private:
  SparseRows _parts;
  Terms _result;
};

std::uint64_t
digestOf(const Subsystem & subsystem, const std::vector<int> & species)
{
  return XXH3_64bits_withSeed(species.data(),
                              species.size() * sizeof(int),
                              XXH3_64bits(subsystem.presence.data(), subsystem.presence.size()));
}
} // namespace

Subsystem::Subsystem(const System & system, const Presence & present)
  : presence(present), local(system.species.size(), -1)
{
  const auto allPresent = [&](const Terms & terms)
  {
    return std::all_of(
        terms.begin(), terms.end(), [&](const Term & t) { return present[t.index]; });
  };
  for (const bool with_amount : {true, false})
  {
    counted = static_cast<int>(species.size());
    for (std::size_t i = 0; i < system.species.size(); ++i)
      if (const Species & one = system.species[i]; one.hasAmount() == with_amount &&
                                                   allPresent(one.reaction) &&
                                                   (!with_amount || allPresent(one.content)))
      {
        local[i] = static_cast<int>(species.size());
        species.push_back(static_cast<int>(i));
        solutes += one.kind == Species::Kind::Solute;
        redox |= with_amount && has(one.reaction, System::electron);
        if (one.law.form == ActivityLaw::Form::CarbonDioxide)
          carbon_dioxide.push_back(local[i]);
      }
  }
  height = dense::padded(counted);
  for (int q = 0; q < system.conserved; ++q)
    if (present[q] && (redox || q != System::electron))
      rows.push_back(q);

  const auto localised = [this](const Terms & terms)
  {
    Terms kept;
    for (const Term & term : terms)
      if (local[term.index] >= 0)
        kept.push_back({local[term.index], term.coefficient});
    return kept;
  };
  for (const auto & relation : system.relations)
    relations.push_back({relation.unknown, localised(relation.species)});
  for (const auto & surface : system.surfaces)
    charges.push_back({localised(surface.charges[0]),
                       localised(surface.charges[1]),
                       localised(surface.charges[2])});
  std::map<int, Terms> held;
  for (int i = 0; i < counted; ++i)
    for (const auto & [variable, coefficient] : system.species[species[i]].holdings)
      held[variable].push_back({i, coefficient});
  for (const auto & [variable, terms] : held)
  {
    outputs.push_back(variable);
    for (const Term & term : terms)
      holdings.add(term.index, term.coefficient);
    holdings.endRow();
  }
  if (!system.interaction)
    return;
  interaction = system.interaction->restrictedTo({species.begin(), species.begin() + solutes});
  for (int i = solutes; i < counted; ++i)
    if (const Terms & borrowed = system.species[species[i]].borrowed; !borrowed.empty())
      borrowers.emplace_back(i, localised(borrowed));
}

SparseRows
SparseRows::transposed(int columns, int rows) const
{
  SparseRows result;
  result._starts.assign(columns + 2, 0);
  result._terms.resize(_starts[rows]);
  for (int at = 0; at < _starts[rows]; ++at)
    ++result._starts[_terms[at].index + 2];
  std::partial_sum(result._starts.begin(), result._starts.end(), result._starts.begin());
  for (int row = 0; row < rows; ++row)
    for (const auto & [column, coefficient] : (*this)[row])
      result._terms[result._starts[column + 1]++] = {row, coefficient};
  result._starts.pop_back();
  return result;
}

double
SparseRows::entry(int i, int index) const
{
  for (const Term & term : (*this)[i])
    if (term.index == index)
      return term.coefficient;
  return 0;
}

Basis::Basis(const System & system, Subsystem & within, const std::vector<int> & chosen)
  : subsystem(within), digest(digestOf(within, chosen)), row_of_phase(system.phases.size(), -1)
{
  for (const int i : chosen)
    if (system.species[i].hasAmount())
      species.push_back(subsystem.local[i]);
  free = rows();
  for (std::size_t p = 0; p < system.phases.size(); ++p)
    if (std::binary_search(chosen.begin(), chosen.end(), system.phases[p].species))
    {
      row_of_phase[p] = rows();
      phases.push_back(static_cast<int>(p));
      species.push_back(subsystem.local[system.phases[p].species]);
    }
  species.push_back(subsystem.local[system.h2o]);
  singular = species.size() != subsystem.rows.size() ||
             *std::min_element(species.begin(), species.end()) < 0;
  if (singular)
    return;
  Rewriter reactionOf(system, subsystem, species, &Species::reaction);
  Rewriter contentOf(system, subsystem, species, &Species::content);
  singular = reactionOf.singular || contentOf.singular;
  if (singular)
    return;

  unknowns = free + system.solved;
  columns = free + system.auxiliaries + static_cast<int>(phases.size());
  width = dense::padded(unknowns + 1);
  const std::size_t height = subsystem.height;
  linear.resize(height * columns);
  slopes.resize(height * width);
  const auto addSlope = [&](std::size_t i, int column, double value)
  {
    linear[column * height + i] += value;
    if (column < unknowns)
      slopes[i * width + column] += value;
  };

  for (int i = 0; i < static_cast<int>(subsystem.species.size()); ++i)
  {
    const Species & one = system.species[subsystem.species[i]];
    for (const auto & [row, coefficient] : reactionOf(one.reaction))
      reactions.add(columnOf(row), coefficient);
    for (const auto & [row, coefficient] : contentOf(one.content))
      contents.add(row, coefficient);
    reactions.endRow();
    contents.endRow();
    if (!one.hasAmount())
      continue;
    for (const Term & term : reactions[i])
      addSlope(i, term.index, term.coefficient);
    for (const Term & term : one.scaling)
      addSlope(i, auxiliary(term.index), term.coefficient);
    _factors.push_back(one.ln_factor);
  }

  const SparseRows balances = contents.transposed(rows(), subsystem.counted);
  const auto addBalance = [this](const auto & balance)
  {
    for (const Term & term : balance)
      (term.coefficient > 0 ? gains : losses).add(term.index, std::abs(term.coefficient));
    gains.endRow();
    losses.endRow();
  };
  for (int row = 0; row < rows(); ++row)
    addBalance(balances[row]);
  for (const auto & relation : subsystem.relations)
    addBalance(relation.species);

  totals = contentOf.parts().transposed(rows(), system.conserved);
  hydrogen.resize(rows());
  for (const auto & [row, coefficient] : contentOf.parts()[System::electron])
    hydrogen[row] = coefficient;
  _apart.resize(free);
}

void
Basis::setTemperature(double temperature, const std::vector<double> & ln_k)
{
  kelvin = temperature;
  constants.assign(subsystem.species.size() + columns, 0);
  double * own = &constants[subsystem.species.size()]; // of the columns
  for (int row = 0; row < rows(); ++row)
    own[columnOf(row)] = ln_k[subsystem.species[species[row]]];
  intercepts.resize(subsystem.height);
  for (int i = 0; i < reactions.size(); ++i)
  {
    constants[i] = ln_k[subsystem.species[i]] - reactions.dot(i, own);
    if (i < subsystem.counted)
      intercepts[i] = constants[i] + _factors[i];
  }
}

const SparseRows &
Basis::totalsApartFrom(int redox)
{
  auto & apart = _apart[redox];
  if (apart)
    return *apart;
  apart = std::make_unique<SparseRows>();
  Terms terms;
  for (int row = 0; row < rows(); ++row)
  {
    terms.assign(totals[row].begin(), totals[row].end());
    if (hydrogen[row] != 0)
      for (const Term & term : totals[redox])
        addTerm(terms, term.index, -redoxShare(row, redox) * term.coefficient);
    for (const Term & term : terms)
      apart->add(term.index, term.coefficient);
    apart->endRow();
  }
  return *apart;
}

Subsystem &
Bases::subsystem(const Presence & presence)
{
  if (_last && _last->presence == presence)
    return *_last;
  for (const auto & known : _subsystems)
    if (known->presence == presence)
      return *(_last = known.get());
  _last = _subsystems.emplace_back(std::make_unique<Subsystem>(_system, presence)).get();
  _numbers += 16 * _last->species.size();
  return *_last;
}

Basis *
Bases::find(Subsystem & subsystem, const std::vector<int> & chosen)
{
  if (_last_found && &_last_found->subsystem == &subsystem && chosen == _last_chosen)
    return _last_found;
  auto & basis = _bases[digestOf(subsystem, chosen)];
  if (!basis)
  {
    basis = std::make_unique<Basis>(_system, subsystem, chosen);
    _numbers += 3 * basis->linear.size() + 100;
  }
  _last_chosen = chosen;
  return _last_found = basis->singular ? nullptr : basis.get();
}

Basis *
Bases::select(Subsystem & subsystem, const std::vector<int> & candidates)
{
  const auto [known, is_new] = _selections.emplace(digestOf(subsystem, candidates), nullptr);
  if (!is_new)
    return known->second;
  _numbers += 8;

  std::vector<int> chosen;
  // Both count: a phase for which another formula dissolves holds other things than it is made of
  Span reactions, contents;
  const auto offer = [&](int i)
  {
    if (subsystem.local[i] < 0 || reactions.size() == subsystem.rows.size())
      return;
    auto reaction = restricted(_system.species[i].reaction, subsystem),
         content = restricted(_system.species[i].content, subsystem);
    if (!reactions.reduce(reaction) || !contents.reduce(content))
      return;
    reactions.add(std::move(reaction));
    contents.add(std::move(content));
    if (i != _system.h2o)
      chosen.push_back(i);
  };
  offer(_system.h2o);
  std::for_each(candidates.begin(), candidates.end(), offer);
  std::for_each(_system.masters.begin(), _system.masters.end(), offer);
  for (const int i : subsystem.species)
    if (_system.species[i].balanced)
      offer(i);
  std::sort(chosen.begin(), chosen.end());
  return known->second = find(subsystem, chosen);
}

bool
Bases::trim()
{
  constexpr std::size_t most_numbers = 4 << 20;
  if (_numbers < most_numbers)
    return false;
  _selections.clear();
  _bases.clear();
  _subsystems.clear();
  _last = nullptr;
  _last_found = nullptr;
  _numbers = 0;
  return true;
}
} // namespace poet
