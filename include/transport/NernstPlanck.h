#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace poet
{
/// The fluxes of dissolved species between two waters, in the electric field that lets no current
/// flow
class NernstPlanck
{
public:
  struct Species
  {
    double charge = 0;
    std::vector<std::pair<std::size_t, double>> content; ///< moles of each component
  };

  /// Of each species in one water
  struct Side
  {
    const double * activity;
    /// m2/s times mol/L: the diffusion coefficient times the concentration over the activity; 0
    /// for a species that the water lacks
    const double * mobility;
  };

  explicit NernstPlanck(std::vector<Species> species);

  std::size_t size() const { return _species.size(); }
  /// Adds what passes from one side to the other, times `factor`, to each component of `flux`
  void add(const Side & from, const Side & to, double factor, double * flux);

private:
  /// All species of one charge
  struct Group
  {
    double charge = 0;
    double forward = 0, backward = 0; ///< the sums of mobility times activity on each side
  };

  /// With this rise of the potential, in RT / F
  double current(double rise) const;
  double riseWithoutCurrent() const;

  const std::vector<Species> _species;
  std::vector<Group> _groups;
  std::vector<std::size_t> _group_of;
  std::vector<double> _kinks; ///< the sizes of a rise at which the current's slope changes
  std::vector<double> _mobility;
};
} // namespace poet
