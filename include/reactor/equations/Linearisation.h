#pragma once

#include "reactor/equations/Equations.h"

namespace poet
{
/**
 * The derivatives of a step's result, gathered while it is solved. The inputs are the totals of the
 * free species and of water, the moles of the kinetic reactants and, if wanted, the temperature.
 */
class Linearisation : public Kinetics::Observer
{
public:
  /// Writes the inputs, from the totals of a basis's rows and the state, and returns their end
  static double * inputsOf(const Basis & basis,
                           const ChemicalSystem & system,
                           const double * totals,
                           const double * state,
                           double * inputs);

  /**
   * As Equations::react().
   * @param warming  if not 0, the last input is the temperature in K. Its derivatives are
   *                 differences from a second solve, which is so much warmer.
   */
  bool react(Equations & equations,
             const Conditions & conditions,
             double warming,
             const double * state,
             double * next,
             double * reported);
  void see(double length, bool last) override;

  /// The place of the temperature among the inputs, or -1
  int temperature() const { return _warming == 0 ? -1 : static_cast<int>(_amount_inputs); }
  /// The scale of that input, in K: about what changes a solubility or a rate by a factor of e
  static constexpr double temperature_scale = 30;

  /// Whether the step kept one basis, one set of phases and one branch of each rate
  bool valid = false;
  std::vector<double> point;  ///< the inputs
  std::vector<double> scales; ///< of each input: the amounts that stand in its balance
  /// A row for each of Equations::amounts(). Those of phases leave out their own row's total.
  std::vector<double> gradients;
  std::vector<double> phase_totals;
  /// What must stay positive for the regime to hold: a value, then a row
  std::vector<double> margins;
  /// For each input, the largest derivative of the logarithm of anything that a rate reads, over
  /// the part by which that may change
  std::vector<double> steepest;

private:
  void begin();
  void propagate(double length);
  void watchPhases();
  void watchRates();
  void finish();
  /// From `_by_totals`, a gradient as Quantities gives it, to one by the inputs, in `_by_inputs`
  void chain();
  /// The same from `_by_unknowns`, with a phase's row counted once
  void chainUnknowns(int phase_row = -1);
  /// Of the next value that is watched. The warmer solve only notes the value.
  double byTemperature(double value);
  /// From `_by_inputs`
  void addMargin(double value, double by_temperature, double sign);

  Equations * _equations = nullptr;
  bool _sound = false;
  std::size_t _amount_inputs = 0;

  double _warming = 0, _kelvin = 0;
  bool _is_warmer = false; ///< the present solve
  std::vector<double> _warmer_watched, _warmer_amounts, _warmer_next, _warmer_reported;
  std::size_t _watched = 0;

  std::vector<double> _sensitivity; ///< of the extents, an input after the other
  std::vector<double> _forcing, _earlier_forcing, _earlier_jacobian;
  std::vector<double> _by_unknowns, _by_totals, _by_inputs, _by_extents, _by_values, _sway, _work;
  Terms _terms;
  PhiFunctions _phi;
};
} // namespace poet
