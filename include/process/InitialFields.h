#pragma once

#include "process/ProcessContext.h"

#include <map>

namespace poet
{
class FieldReader;

/// The solutions, temperatures and amounts of reactants that zones give cell by cell
class InitialFields
{
public:
  /// Collective. Gives those cells their solutions' temperatures.
  explicit InitialFields(ProcessContext & context);

  /// Puts them in the place of the zones' own, once the cells have their water
  void apply() const;

private:
  struct Amounts
  {
    bool are_per_rock = false;
    std::map<std::size_t, double> shares; ///< of each variable, for a mole
    std::vector<std::pair<int, double>> of_cells;
  };

  void readSolutions(FieldReader & reader, int zone);
  void readTemperatures(FieldReader & reader, int zone);
  void readAmounts(FieldReader & reader, int zone);

  ProcessContext & _context;
  std::vector<std::pair<int, int>> _solutions; ///< a cell and PHREEQC's number
  std::vector<Amounts> _amounts;
};
} // namespace poet
