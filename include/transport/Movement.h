#pragma once

#include "flow/Flow.h"
#include "state/ChangeLog.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace poet
{
struct Substeps;

/// What transport must know of a component
struct Solute
{
  bool is_signed = false;
  /// Water: its amount in a litre stays when a cell's water shrinks or grows
  bool is_solvent = false;
  /// Whether reactions change it. If not, limiters keep it within the extremes of the domain.
  bool reacts = false;
  /// mol/L: the error that solvers may leave in it, which must not steer a limiter
  double noise = 0;
  /// 2 for excess H and 1 for excess O
  double atoms_in_water = 0;
  /// A solvent that loadings bring, and that is booked where the flow does not conserve water
  bool is_temperature = false;
};

/**
 * A solver may count the same atoms as water, or as excess H and O. That choice must not steer a
 * limiter, which therefore judges rows in which all excess H, with half as much O, counts as water.
 */
class WaterFolding
{
public:
  explicit WaterFolding(const std::vector<Solute> & solutes);

  void apply(double * row) const
  {
    const double hydrogen = row[_lead];
    for (std::size_t k = 0; k < _end; ++k)
      row[k] -= _factors[k] * hydrogen;
  }
  /// Each component gives up its factor times the leading one. The factors are padded.
  std::size_t lead() const { return _lead; }
  const double * factors() const { return _factors.data(); }

private:
  std::size_t _lead = 0, _end = 0;
  std::vector<double> _factors;
};

/// Less than this, in mol/L, becomes 0: far less than an atom, and slow to compute with
constexpr double negligible_concentration = 1e-35;

/// What carries the solutes during a step
struct Movement
{
  const FlowField & flow;
  double dt; ///< s
  /// m3 of water in each owned cell, which changes at an even rate; 0 in an inactive cell
  const std::vector<double> &water_before, &water_after;
  /// False if all of the above are as at the last call. The same on every rank.
  bool differs;
  /// If set, hears of newly chosen substeps before they are taken
  std::function<void(const Substeps &)> announce = {};
};

/**
 * The components of all cells, a row each: the owned cells, the ghosts, the solution that flows in
 * through each opening, and then rows for scratch. Rows are padded for vector instructions.
 */
class Concentrations
{
public:
  static constexpr int lanes = 4;

  Concentrations(const Grid & grid, int openings, int components)
    : changes(grid.owned),
      _cells(static_cast<int>(grid.cells.size())),
      _openings(openings),
      _stride((components + lanes - 1) / lanes * lanes)
  {
    reserveScratch(0);
  }

  void reserveScratch(int rows)
  {
    _blocks.resize(static_cast<std::size_t>(scratchRow(rows)) * _stride / lanes + 1);
  }

  int stride() const { return _stride; }
  int inflowRow(int opening) const { return _cells + opening; }
  int scratchRow(int index) const { return _cells + _openings + index; }

  double * data() { return reinterpret_cast<double *>(_blocks.data()); }
  const double * data() const { return reinterpret_cast<const double *>(_blocks.data()); }
  double * row(std::size_t index) { return data() + index * _stride; }
  const double * row(std::size_t index) const { return data() + index * _stride; }
  void clear() { std::fill(_blocks.begin(), _blocks.end(), Block()); }
  void swapRows(Concentrations & other) { _blocks.swap(other._blocks); }

  /// Who writes to the row of an owned cell notes it here
  ChangeLog changes;

private:
  struct alignas(lanes * sizeof(double)) Block
  {
    std::array<double, lanes> values{};
  };

  int _cells, _openings, _stride;
  std::vector<Block> _blocks;
};

/// What has crossed each opening on this rank; the last entry is for sides that have none
struct Crossings
{
  struct Entry
  {
    double water = 0;            ///< m3, in less out
    std::vector<double> in, out; ///< m3 times mol/L, of each component
    double water_out = 0;        ///< m3

    /// As Crossings::book()
    void add(double volume, double carried, const double * row);
  };

  Crossings(int openings, std::size_t components)
    : entries(openings + 1, {0, std::vector<double>(components), std::vector<double>(components)})
  {
  }

  /**
   * Books what enters an owned cell, or leaves it if the volumes are negative.
   * @param volume   m3 of water
   * @param carried  m3 whose solutes, of the concentrations in `row`, cross
   */
  void book(int opening, int cell, double volume, double carried, const double * row);
  /// Of a cell's zone, which must have a budget. The opening after the last is the other zones.
  Entry & ofZone(int cell, std::size_t opening)
  {
    return zone_entries[zone[cell] * (entries.size() + 1) + opening];
  }
  /// The same for m3 times mol/L of one component
  void bookAmount(int opening, int cell, std::size_t component, double amount);
  void clear();

  std::vector<Entry> entries;
  /// For each cell and ghost, its zone's place among those with a budget, or -1; empty for none
  std::vector<int> zone;
  std::vector<Entry> zone_entries;
};

/// Each component's least and greatest value, with water folded, in the active cells and the
/// solutions that flow in
struct Extremes
{
  /// Collective
  Extremes(const Domain & domain,
           const Openings & openings,
           const std::vector<double> & water,
           const std::vector<Solute> & solutes,
           const Concentrations & concentrations);

  std::vector<double> low, high, magnitude;
};
} // namespace poet
