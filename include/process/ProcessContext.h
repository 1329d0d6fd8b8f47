#pragma once

#include "flow/Openings.h"
#include "model/CellStates.h"
#include "parallel/Stopwatch.h"
#include "process/MassBalance.h"
#include "process/Notices.h"
#include "process/OutputUnits.h"
#include "process/PoreWater.h"
#include "process/RunOptions.h"
#include "reactor/phreeqc/Chemistry.h"
#include "state/State.h"

#include <memory>

namespace poet
{
/// What all processes share: the model, the state, and the fields that most of them need
struct ProcessContext
{
  /// Collective. The grid must outlive it.
  ProcessContext(MPI_Comm comm, Settings chosen, const Grid & grid, RunOptions of_host);

  const StateLayout & layout() const { return chemistry->layout(); }
  /// Amounts in PHREEQC's cell, for a litre of pore water
  std::vector<double> perLitre(std::vector<double> moles) const;
  /// Of the mobile water
  const OutputUnits & units() const { return _units.front(); }
  /// m3 of the rock that an active cell's water touches, with its pores
  double wetRock(std::size_t cell) const;
  /// Multiplies the amounts of all that stays in a cell
  void scaleReactants(double factor, double * row) const;
  /// Gives the cells other water; they keep their moles of solids
  void changeWater(std::vector<double> next);
  /// Adds the fields of the next of the settings' stagnant domains, to the output and the balance
  const PoreWater & addStagnantWater();
  bool hasReactants() const { return layout().width() > layout().components; }

  const Settings settings;
  const RunOptions options;
  Domain domain;
  const std::vector<int> zone; ///< of each owned cell
  const Openings openings;
  const std::unique_ptr<Chemistry> chemistry;
  Notices notices;
  Seconds flow_seconds, transport_seconds;

  State state;
  /// Columns of `clock`: the time at the end of the last step, its length and its number
  enum Clock
  {
    Time,
    Dt,
    Step
  };
  Field & clock;
  Field & amounts;           ///< mol per litre of water, as StateLayout::variables
  Field & reported;          ///< as StateLayout::reported
  Field & given_temperature; ///< degrees Celsius, from the input or the host
  Field & temperature;       ///< the same field, unless heat moves
  Field & porosity;          ///< 0 in an inactive cell
  Field & water;             ///< m3
  MassBalance balance;
  PoreWaters waters; ///< the first has the fields above

private:
  /// Shows a water's chemistry, with this in front of each name
  void show(const PoreWater & of, const std::string & prefix);

  std::deque<OutputUnits> _units;
};

/// Lends a field's values to code that takes CellStates, without a copy
class Loan
{
public:
  Loan(Field & field, CellStates & cells)
    : _values(field.changeSome().first), _borrower(cells.state)
  {
    cells.state_changes = &field.changeSome().second;
    _values.swap(_borrower);
  }
  ~Loan() { _values.swap(_borrower); }
  Loan(const Loan &) = delete;
  Loan & operator=(const Loan &) = delete;

private:
  std::vector<double> &_values, &_borrower;
};
} // namespace poet
