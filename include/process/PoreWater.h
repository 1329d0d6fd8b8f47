#pragma once

#include "state/Field.h"

#include <deque>

namespace poet
{
/// One water of each cell, with its reactants: the mobile water, or a stagnant domain
struct PoreWater
{
  std::string prefix;    ///< of its columns in a checkpoint; empty for the mobile water
  std::vector<int> zone; ///< of each owned cell, as Chemistry counts them
  Field *amounts = nullptr, *reported = nullptr;
  /// m3, which times the amounts gives the cell's moles; 0 in a cell that lacks this water
  Field * water = nullptr;
  /// Litres of pores that the amounts are for: 1, unless PHREEQC's cells keep their unlike sizes
  double litres = 1;
};

/// The mobile water comes first
using PoreWaters = std::deque<PoreWater>;

/// The values of one field of all waters: those of all cells for one water, then for the next
std::vector<double> joined(const PoreWaters & waters, Field * PoreWater::*field);
/// The reverse
void distribute(const std::vector<double> & values,
                const PoreWaters & waters,
                Field * PoreWater::*field);

/// Lends the joined values to a vector. Without stagnant water that takes no copy, and the borrower
/// is given the log in which to note its changes.
class JointLoan
{
public:
  JointLoan(const PoreWaters & waters,
            Field * PoreWater::*field,
            std::vector<double> & borrower,
            ChangeLog *& changes);
  ~JointLoan();
  JointLoan(const JointLoan &) = delete;
  JointLoan & operator=(const JointLoan &) = delete;

private:
  const PoreWaters & _waters;
  Field * PoreWater::*const _field;
  std::vector<double> & _borrower;
};
} // namespace poet
