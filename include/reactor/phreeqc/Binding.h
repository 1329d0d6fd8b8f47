#pragma once

#include "model/StateLayout.h"
#include "reactor/phreeqc/Cell.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace poet
{
/// Translates between a solution and the components of a state
class SolutionBinding
{
public:
  SolutionBinding(Phreeqc & phreeqc, const StateLayout & layout);

  void read(const cxxSolution & solution, double * state) const;
  /// The solution's activities, scaled to the new totals, stay as PHREEQC's first guess
  void write(const double * state, cxxSolution & solution) const;

  /// Takes log10 activities, by the names of species, as the first guess
  static void suggest(const Phreeqc & phreeqc,
                      const std::map<std::string, double> & activities,
                      cxxSolution & solution);

  /// Kilograms in a mole
  double waterMass() const { return _water_mass; }

private:
  /// The place of an element or of one of its valence states in `_elements`, or -1
  int find(const std::string & name) const;

  std::vector<std::string> _elements;
  double _water_mass;
};

/// Where each number of one zone's immobile reactants stands in a state
struct ReactantBinding
{
  using Totals = std::vector<std::pair<std::string, std::size_t>>; ///< by element

  /// One kind of site of an exchanger or surface, with what it holds
  struct Site
  {
    std::string name;
    std::size_t amount = 0;
    Totals totals;
    std::optional<std::size_t> charge;
  };

  /// The charge of a surface, and its diffuse layer if that is explicit
  struct Layer
  {
    std::string name;
    std::size_t grams = 0, charge = 0;
    std::optional<std::size_t> water;
    Totals totals; ///< H and O beyond the water's
  };

  /// In the order in which the zone's Cell holds them
  std::vector<std::size_t> phases, kinetics, solid_solutions, gases;
  std::optional<std::size_t> gas_volume;
  std::vector<Site> exchange, surface;
  std::vector<Layer> layers;
  double water_mass = 0; ///< kg/mol

  /// Leaves alone what the zone lacks
  void read(Cell & cell, double * state) const;
  void write(const double * state, Cell & cell) const;
};

/// The name of an exchanger's site: "X" for CaX2
std::string siteOf(Phreeqc & phreeqc, const cxxExchComp & component);
} // namespace poet
