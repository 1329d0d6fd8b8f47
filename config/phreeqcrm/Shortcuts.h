#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

/// Remembers what a search for a name has found. A newer name takes the place of an older one.
template <typename Found>
class NameMemo
{
public:
  /// `searching` is set while `search` runs, which may so be the function that called us
  template <typename Search>
  Found find(const char * name, bool & searching, Search search)
  {
    std::size_t hash = 0, length = 0;
    for (; name && name[length]; ++length)
      hash = hash * 31 + static_cast<unsigned char>(name[length]);
    Entry & entry = _entries[(hash * 0x9E3779B97F4A7C15U >> 32) % _entries.size()];
    const bool fits = name && length < entry.name.size();
    if (fits && entry.found && same(entry.name.data(), name))
      return entry.found;
    searching = true;
    const Found found = search();
    searching = false;
    if (fits && found)
    {
      std::memcpy(entry.name.data(), name, length + 1);
      entry.found = found;
    }
    return found;
  }

private:
  static bool same(const char * a, const char * b)
  {
    for (; *a == *b; ++a, ++b)
      if (*a == '\0')
        return true;
    return false;
  }

  struct Entry
  {
    std::array<char, 24> name{};
    Found found{};
  };
  std::array<Entry, 512> _entries{};
};

/// Stops a BASIC program that loops, or calls itself, for ever
struct StatementLimit
{
  long most = 10'000'000; ///< statements in a program, with those of the programs that it calls
  long statements = 0, punches = 0;
  int depth = 0;
  bool reached = false; ///< until the caller resets it

  /// Lives while a program runs
  class Run
  {
  public:
    explicit Run(StatementLimit & limit) : _limit(limit)
    {
      if (limit.depth++ == 0)
        limit.statements = limit.punches = 0;
    }
    ~Run() { --_limit.depth; }
    Run(const Run &) = delete;
    Run & operator=(const Run &) = delete;

    /// Counts a statement. Calls, open loops and columns have lower limits, as they take memory.
    template <typename Loop>
    bool isEndless(const Loop * loop, bool punches)
    {
      constexpr int most_calls = 50, most_open = 10'000, between_counts = 1 << 15;
      int open = 0;
      if (++_limit.statements % between_counts == 0)
        for (; loop; loop = loop->next)
          ++open;
      _limit.punches += punches;
      if (_limit.statements <= _limit.most && _limit.depth <= most_calls && open <= most_open &&
          _limit.punches <= most_open)
        return false;
      // The run will fail, but only after its other cells, which must not each take as long
      _limit.most = 100'000;
      return _limit.reached = true;
    }

  private:
    StatementLimit & _limit;
  };
};

/// What speed.patch adds to PHREEQC's state, to avoid work whose result is known or is not used
struct Shortcuts
{
  bool on = false;              ///< no more input will be read
  bool skip_properties = false; ///< nothing reads densities, molar volumes or viscosities
  bool basis_switched = false;  ///< since the equations were last set up

  double log_k_tc = NAN;            ///< at which the equations' constants hold for up to 1 atm
  double saturated_tc = NAN;        ///< of the density of water at saturation
  std::array<double, 4> water{NAN}; ///< all that its density and permittivity were computed from

  bool searching = false;
  NameMemo<class master *> masters, primary_masters;
  NameMemo<class element *> elements;
  NameMemo<class species *> species;
  NameMemo<const char *> strings;
  NameMemo<int> phases; ///< one more than the index

  /// Valence states that stand for their elements when the equations are set up
  std::vector<class master *> basis;

  StatementLimit limit; ///< for limits.patch
};
