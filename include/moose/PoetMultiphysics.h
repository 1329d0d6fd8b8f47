#pragma once

#include "moose/CellVariable.h"
#include "moose/PoetBlock.h"

#include <functional>
#include <map>

namespace poet
{
class Simulation;

/// H2O, H, O, Charge, and then the elements
std::vector<std::string> componentNames(const Simulation & simulation);
} // namespace poet

/// What POET takes from MOOSE's other physics: properties of the medium, or the transport itself
class PoetMultiphysics : public PoetBlock
{
public:
  static InputParameters ownParams();
  static InputParameters validParams();
  PoetMultiphysics(const InputParameters & parameters);

  bool setsPermeability() const { return !_permeability.empty(); }
  bool setsTemperature() const { return !_temperature.empty(); }
  bool setsPorosity() const { return !_porosity.empty(); }
  bool transports() const { return !_variables.empty(); }

  /// Finds the faults of this block, before any variable has its degrees of freedom
  void check(const poet::Simulation & simulation);
  /// Finds the variables' and functions' values on the cells
  void connect(const poet::MeshGrid & cells);

  /// Gives the simulation the porosity, permeability and temperature as they now stand
  void giveProperties(poet::Simulation & simulation);
  /// Gives the simulation the concentrations that MOOSE has transported
  void giveConcentrations(poet::Simulation & simulation) const;
  /// Writes the reacted concentrations back to MOOSE's variables
  void takeConcentrations(const poet::Simulation & simulation);

private:
  using Source = std::function<std::vector<double>()>;

  /// The names of variables or functions, or the numbers, that a parameter gives
  std::vector<std::string> sourceNames(const std::string & parameter) const;
  Source source(const std::string & name, const poet::MeshGrid & cells);
  void checkTransport(const poet::Simulation & simulation);

  const std::vector<std::string> _temperature, _porosity, _permeability;
  const std::vector<VariableName> _variables;

  std::map<std::string, Source> _sources;
  bool _reads_auxiliary = false;
  /// For each of `_variables`
  std::vector<std::size_t> _components;
  std::vector<poet::CellVariable> _concentrations;
};
