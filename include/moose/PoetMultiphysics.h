#pragma once

#include "moose/CellVariable.h"
#include "moose/PoetBlock.h"
#include "simulation/Simulation.h"

#include <functional>
#include <map>

namespace poet
{
/// H2O, H, O, Charge, and then the elements
std::vector<std::string> componentNames(const Simulation & simulation);
} // namespace poet

/// What POET takes from MOOSE's other physics: properties, the flow, or the transport itself
class PoetMultiphysics : public PoetBlock
{
public:
  static InputParameters ownParams();
  static InputParameters validParams();
  PoetMultiphysics(const InputParameters & parameters);

  /// Tells the engine what it will be given
  void announce(poet::RunOptions & options) const;
  bool transports() const { return !_variables.empty(); }
  /// Whether this application's time integrator moves any of the components
  bool solvesTransport() const;

  /// Finds the errors of this block, before any variable has its degrees of freedom
  void check(const poet::Simulation & simulation);
  /// Finds the variables' and functions' values on the cells
  void initialSetup() override;
  /// Gives the simulation all that the block names, as it now stands
  void execute() override;

  /// Writes the reacted concentrations back to MOOSE's variables
  void takeConcentrations(const poet::Simulation & simulation);

private:
  using Source = std::function<std::vector<double>()>;

  /// The names of variables or functions, or the numbers, that a parameter gives
  std::vector<std::string> sourceNames(const std::string & parameter) const;
  Source source(const std::string & name, const poet::MeshGrid & cells);
  void checkFlow(const poet::Simulation & simulation) const;
  void checkTransport(const poet::Simulation & simulation);

  /// A value for each axis; with `repeats`, the last name also serves the axes that have none
  std::vector<poet::Point> readVectors(const std::string & parameter, bool repeats) const;
  void giveProperties(poet::Simulation & simulation, bool is_start);
  void giveConcentrations(poet::Simulation & simulation) const;

  const std::vector<VariableName> _variables;

  std::map<std::string, Source> _sources;
  bool _reads_auxiliary = false;
  /// For each of `_variables`
  std::vector<std::size_t> _components;
  std::vector<poet::CellVariable> _concentrations;
};
