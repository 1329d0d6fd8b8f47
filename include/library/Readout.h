#pragma once

#include "reactor/equations/Quantities.h"

namespace poet
{
/// A cell as a step has left it
struct ReactedCell
{
  const double *before = nullptr, *state = nullptr;
  const double * guess = nullptr;
  double celsius = 0, pressure = 0;
};

/// Values that BASIC can read, of cells that have reacted: each is brought to equilibrium again
class Readout
{
public:
  /// @param width  of a state
  Readout(ChemicalSystem system, std::size_t width, std::vector<Quantity> quantities);
  Readout(const Readout &) = delete;
  Readout & operator=(const Readout &) = delete;

  /// Why one of the values is always NaN; empty if none is
  const std::string & obstacle() const { return _obstacle; }

  /// False if the equations find no equilibrium
  bool evaluate(const ReactedCell & cell, const Quantities::Clock & clock);
  /// Not for a saturation index, whose phase a step lacks, nor for an activity coefficient, which
  /// is a small difference and needs more digits
  bool takesAnyEquilibrium() const { return _takes_any; }
  /// The same from the equilibrium in which the cell's step has ended
  void
  evaluate(const ReactedCell & cell, const Quantities::Clock & clock, const Equilibrium & found);
  /// Takes the values that it has had for a cell
  void recall(const double * kept);
  std::vector<double> & values() { return _quantities.values; }
  bool isAbsent(std::size_t i) const { return _quantities.isAbsent(i); }
  const Speciation & speciation() const { return _equilibrium.speciation; }

private:
  /// A value that is taken from the states
  struct Amount
  {
    std::size_t place = 0;
    int variable = 0;
    bool change = false;
  };

  /// Puts what can be bound in the place of each quantity that cannot
  const std::vector<Quantity> & screen(std::vector<Quantity> & quantities);

  void evaluateQuantities(const ReactedCell & cell,
                          const Quantities::Clock & clock,
                          const Equilibrium & equilibrium);
  void takeAmounts(const ReactedCell & cell);

  ChemicalSystem _system;
  bool _takes_any = true;
  std::string _obstacle;
  std::vector<std::size_t> _unknown;
  std::vector<Amount> _amounts;
  Quantities _quantities;
  Equilibrium _equilibrium;
  std::vector<double> _solved; ///< the state, temperature and pressure of the equilibrium
  Quantities::Clock _clock;    ///< of the values
  std::vector<double> _moles;
};
} // namespace poet
