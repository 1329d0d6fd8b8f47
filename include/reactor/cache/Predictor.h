#pragma once

#include "reactor/cache/LocalFit.h"
#include "reactor/cache/NeighbourIndex.h"
#include "reactor/cache/Positivity.h"
#include "reactor/cache/Scales.h"

#include <array>
#include <vector>

namespace poet
{
/// The error that one cell may take on in one step, as shares of each quantity's size
struct Allowance
{
  double absolute = 0;
  /// Errors add up over a slow reaction, so they must also stay below this share of the change...
  double relative = 0;
  /// ...or below this, which is harmless however long it lasts
  double negligible = 0;
  /// For values that are only reported; 0 if nobody reads them at this step
  double reported = 0;
};

/**
 * Predicts the answer to a question from the solved states around it, and says how doubtful that
 * is. A prediction depends on the question, the tables, the scales and the allowance alone.
 */
class Predictor
{
public:
  Predictor(const StateSpace & space, const Scales & scales, NeighbourIndex & index);

  /// Call before predict(), and again whenever the tables or the scales have changed
  void prepare(const Allowance & allowance);

  /// Questions with the same value here share a fit if they are asked in a row
  std::uint64_t box(const double * question, const double * point);

  /**
   * Returns the doubt: the expected error over the allowed one, in the worst quantity. The answer
   * is of use only if that is at most 1.
   */
  double predict(const double * question, const double * point, double * answer);

  /// Of the last prediction, in the order and the units of Scales::sizes()
  const std::vector<double> & errors() const { return _errors; }

  /**
   * Of the last prediction, a bit for each kinetic reactant that is at rest: some neighbours gain
   * it and some lose it. There a stiff integrator scatters by its tolerance, which no fit can
   * follow, and each step undoes the last one's error.
   */
  std::uint64_t resting() const { return _resting; }

  /// The doubt that the errors of a change would raise, all in master species
  double doubt(const double * change, const double * errors, std::uint64_t resting) const;

private:
  /// The samples around one point that end alike, or all of them, and their fit
  struct Branch
  {
    bool gathered = false;
    std::vector<const Sample *> samples;
    LocalFit fit;
    /// For each phase: how many samples end with it; whether any lacks it although saturated
    std::vector<std::size_t> holders;
    std::vector<bool> reluctant;
    std::uint64_t resting = 0;
    /// For each phase, the most that its witnesses expect of it in any of these samples, or NaN
    std::vector<double> nearest_miss;
  };

  /// What the integrator's scatter in a kinetic reactant does to each variable in master species
  struct Scatter
  {
    std::size_t variable;
    std::vector<double> errors;
  };

  struct Neighbourhood
  {
    Key family;
    std::vector<double> centre;
    Branch mixed;
    /// Chemistry has a kink where a phase appears or runs out, and is smooth on either side
    std::array<Branch, 3> sides;
    /// For each phase, the nearest samples that end with it: they know how much of it is left
    std::vector<Branch> witnesses;
  };

  void centreOfBox(const double * point);
  void aim(Neighbourhood & around, const Key & family, const double * centre);
  /// Finds and fits a branch's samples, unless that is done
  Branch & gather(const Neighbourhood & around, const Sieve & sieve, Branch & branch);
  double
  predictFrom(Neighbourhood & around, const double * state, const double * point, double * answer);
  double judge(Neighbourhood & around,
               Branch & branch,
               const double * state,
               const double * point,
               double * answer);
  /// What could form of a phase at the predicted saturation, raised by `margin` standard errors
  double precipitable(std::size_t phase, const double * next, double margin) const;
  /// The most of a phase that a cell may hold, although all of the branch's samples end without it
  double overlooked(Neighbourhood & around,
                    Branch & branch,
                    std::size_t phase,
                    const double * state,
                    const double * point,
                    const double * next);
  /// How far a point lies outside the box around the samples, in the units of `_slopes`
  double beyond(const Branch & branch, const double * point) const;
  /**
   * Where an oxidant or a reductant runs out, the next couple takes over with no change of phases.
   * A fit from one side of that kink goes on using it up: this is by how much, over the redox
   * scale.
   */
  double overdrawn() const;
  /// The pH follows ratios, so in water with little buffer it moves where the fit sees no distance
  double unseenPH(const Branch & branch, const double * point, std::size_t column) const;
  void report(const Branch & branch, double * reported) const;

  const StateSpace & _space;
  const Scales & _scales;
  NeighbourIndex & _index;
  const Positivity _positivity;
  std::vector<Scatter> _scatters;
  /// For each of StateSpace::phases(), what a mole of it changes, in master species
  std::vector<std::vector<double>> _effects;

  Allowance _allowance;
  std::size_t _neighbours = 0;
  double _box_size = 0;
  /// How much more a stray from the samples may matter after the reaction than before it
  double _leverage = 1;
  std::vector<double> _slopes;
  std::vector<std::size_t> _columns;
  /// Around the centre of the last question's box, and around that question itself
  Neighbourhood _shared, _own;
  std::uint64_t _resting = 0;

  /// Work space
  std::vector<double> _centre, _outcomes, _errors, _change, _applied, _testimony, _testimony_errors;
};
} // namespace poet
