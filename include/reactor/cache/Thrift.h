#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace poet
{
/**
 * Decides from counted work whether the table is worth asking for every cell. It has a credit, in
 * iterations of Newton's method: hits add to it, and misses and new entries draw on it. Without
 * credit it is frugal: only cells that hardly change ask, and a little is put by for a new trial.
 *
 * Equal cells are solved once on each rank that has them, so a plain count would depend on the
 * ranks. Distinct ones are counted by HyperLogLog (Flajolet et al. 2007), whose registers are
 * maxima.
 */
class Thrift
{
public:
  enum Event
  {
    Hit,
    Solve,
    Entry,
    Events
  };

  /// @param digest  of 64 bits, the same for equal events
  void count(Event event, std::uint64_t digest)
  {
    double & highest = _registers[event * registers + digest % registers];
    highest = std::max<double>(highest, 1 + __builtin_clzll(digest | 1));
  }
  /// Appends this rank's share of a step, for one reduction
  void share(std::vector<double> & maxima) const;
  /// @param work  the mean iterations of the step's solves, or 0
  void endStep(const double * maxima, double work);

  /// Credits entries that come from another run
  void grant(double entries);
  /**
   * The chance with which a miss should make an entry for a box of that level. Once there are
   * many, few cells return to a small box, and chance picks those to which most do.
   */
  double admission(int level) const;
  /// Of a cell, by whether the table is likely to serve it
  double expectedCost(bool served) const;
  bool frugal() const { return memory[Frugal] != 0 && !is_for_later_runs; }
  /// Whether the table will be saved, so that entries pay even if this run has no use for them
  bool is_for_later_runs = false;

  /// All that a checkpoint needs
  std::vector<double> memory{0, first_credit, 3, 0, 0};

private:
  enum Memory
  {
    Frugal,
    Credit,
    Work,
    Steps,
    Entries
  };
  static constexpr double first_credit = 2000;
  static constexpr std::size_t registers = 32;
  std::array<double, Events * registers> _registers{};
};
} // namespace poet
