#pragma once

#include "reactor/equations/Speciation.h"

namespace poet
{
/**
 * The equations for the unknowns of a Speciation, in their order, and their factored Jacobian.
 *
 * A balance reads ln(gains / losses) = 0, with its total on the side where it is positive. That is
 * nearly linear in the logarithms, also far from the solution.
 */
class Balances
{
public:
  explicit Balances(Speciation & speciation);

  /// Sums the balances. Returns the largest residual of a free species' row.
  double sum();
  /// The same for one equation's balance; returns its residual
  double sumOne(int balance);
  /// The balance of an unknown in the basis's `gains` and `losses`, or -1 if it has another
  /// equation
  int balanceOf(int unknown) const
  {
    const Basis & basis = *_speciation.basis;
    if (unknown < basis.free)
      return unknown;
    const int auxiliary = unknown - basis.free;
    return auxiliary == ChemicalSystem::water_mass ? basis.waterRow()
           : _relation_of[auxiliary] < 0           ? -1
                                                   : basis.rows() + _relation_of[auxiliary];
  }

  /// After sum(). Terms that weigh less than `negligible` are left out. False if it is singular.
  bool factor(double negligible);
  /// Newton's step, of the basis's width, by the last factors
  void step(double * out);

  /// Turns a gradient by the unknowns, which it spoils, into one by the rows' totals
  void byTotals(double * by_unknowns, double * by_rows);
  bool many_gradients = false; ///< byTotals() is called often for each factor()
  /// The gradient by the unknowns of the sum of coefficient times moles
  void gradient(const Term * first, const Term * last, double * out);

  std::vector<double> totals;        ///< of the rows
  std::vector<double> gains, losses; ///< of the rows, then the relations
  std::vector<double> residuals;     ///< of the unknowns
  std::vector<char> pinned;          ///< auxiliary unknowns that are to stay as they are
  std::vector<double> grams;         ///< of each surface that is not tied

private:
  void balanceRow(int balance, double negligible, double * row);
  /// Residuals of the equations that are no balances, and their rows if `with_rows`
  void others(bool with_rows);
  void surface(std::size_t which, bool with_rows);
  /// The equation charge = demand, where `_row` is the demand's gradient and `unit` its scale
  void chargeRow(int unknown, const Terms & charges, double demand, double unit, bool with_row);
  double diffuseCharge(const ChemicalSystem::Surface & surface, int unknown, double unit);
  double area(const ChemicalSystem::Surface & surface, double weight, double * by_unknowns) const;
  void layerWater(const ChemicalSystem::Surface & surface, bool with_row);

  Speciation & _speciation;
  const ChemicalSystem & _system;
  std::vector<int> _relation_of;
  dense::Factors _factors;
  std::vector<double> _offsets, _scales, _row, _other_row;
  Terms _terms;
  bool _fresh = false; ///< the factors are those of the present amounts
};
} // namespace poet
