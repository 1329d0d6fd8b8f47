#pragma once

#include "reactor/cache/Copies.h"
#include "reactor/cache/Record.h"
#include "reactor/cache/Table.h"
#include "reactor/cache/Tangent.h"

namespace poet
{
/**
 * The first-order table, spread over the ranks.
 *
 * A state's first key names its regime and a coarse box of its inputs. If the entry there does not
 * serve, it names a smaller box, and so on for a few levels. An entry never changes, so each rank
 * keeps a copy of those that it has read. New ones appear together, at the end of a step.
 */
class TangentTable
{
public:
  static constexpr int levels = 5;

  /// A state on its way through the table
  struct Search
  {
    enum Outcome
    {
      Served,
      Waiting, ///< for the entry at `key` to be read
      Vacant,  ///< there is none at `key`
      Unserved
    };
    Outcome outcome = Unserved;
    int level = 0; ///< of `key`
    Key key;
    const double * parent = nullptr; ///< valid until the next publish()
  };

  /// Collective. `numbers` is the most that Tangent::mostNumbers() gives for a zone. Half of its
  /// share of the memory is for the copies.
  TangentTable(MPI_Comm comm,
               const CacheSettings & settings,
               double share,
               const StateLayout & layout,
               std::size_t numbers);
  static std::size_t tailLength(const StateLayout & layout);

  /// Whether temperature is an input of the entries. Otherwise each is for one temperature.
  bool thermal = false;

  /// What an answer must meet
  struct Demand
  {
    double trust = 1;                 ///< a factor on the reach of all entries
    const double * largest = nullptr; ///< of each variable in the run so far
  };
  /// If it is served, sets `next` and `next_guess`
  Search search(Equations & equations,
                const Conditions & conditions,
                const double * state,
                const double * guess,
                const Demand & demand,
                double * next,
                const double *& next_guess);
  /// The most numbers in an entry
  std::size_t numbers() const { return _numbers; }
  /// Reads the entries that searches wait for. Returns false if there are none.
  bool fetch();
  /// After fetch(): whether a search that waited for an entry of its own boxes has found none
  bool isVacant(const Search & search)
  {
    return search.key != Key() && !_copies.find(search.key)->numbers;
  }
  /// Of the entry that last served the cell with this guess
  static Key lastKey(const Equations & equations, const double * guess)
  {
    const double * last = equations.equilibrium.guess.notes(guess) + Guess::LastEntry;
    return {static_cast<std::uint64_t>(static_cast<std::int64_t>(last[0])),
            static_cast<std::uint64_t>(static_cast<std::int64_t>(last[1]))};
  }
  Copies & copies() { return _copies; }

  /// As Equations::react(), and offers the solve for a vacant key
  bool solveAndOffer(Equations & equations,
                     const Conditions & conditions,
                     const Search & search,
                     Tangent::Recipe recipe,
                     const double * state,
                     double * next,
                     double * reported);
  std::size_t offers() const { return _offered_keys.size(); }
  /// Collective. Ends a turn of searches, and puts the offers into the table if any rank has one.
  void publish(bool any_offers);

  /// The questions of the entries in this rank's part that serve, laid out as Record says
  std::vector<double> questions();
  Table & table() { return _table; }

private:
  /// Sets `_totals` and `_inputs`, which is padded. Null if the guess is of no use.
  const Basis *
  locate(Equations & equations, double celsius, const double * state, const double * guess);
  double regimeOf(const Equations & equations, const Basis & basis, const Conditions & conditions);
  Key rootKey(const Equations & equations, const Basis & basis, double regime);
  bool serve(Equations & equations,
             const Basis & basis,
             const Tangent & entry,
             const Demand & demand,
             double * next);

  const StateLayout & _layout;
  const std::size_t _numbers;
  Table _table;
  Copies _copies;

  std::vector<Key> _wanted, _offered_keys;
  std::vector<double> _offered, _buffer;
  Linearisation _linear;
  std::size_t _input_count = 0;
  std::vector<double> _totals, _inputs, _offsets, _amounts, _box, _point, _scales, _question;
};
} // namespace poet
