#pragma once

#include "moose/CellVariable.h"

#include "GeneralUserObject.h"

class PoetRun;

/// Hands MOOSE the results: an elemental variable for each field, and the run's figures
class PoetFields : public GeneralUserObject
{
public:
  static InputParameters validParams();
  /// Adds the variables. The run must be set up.
  PoetFields(const InputParameters & parameters);

  void initialSetup() override;
  void initialize() override {}
  void execute() override;
  void finalize() override {}
  void meshChanged() override;

  /// Solves, hit rate, stored moles, mass balances, observations...
  const std::vector<std::string> & quantityNames() const { return _quantity_names; }
  Real quantity(std::size_t place) const { return _quantities.at(place); }

private:
  void publish();

  PoetRun & _run;
  /// In the order of the state's output fields
  std::vector<std::string> _variable_names;
  std::vector<poet::CellVariable> _variables;
  const std::vector<std::string> _quantity_names;
  std::vector<double> _quantities;
};
