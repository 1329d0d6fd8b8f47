#pragma once

#include "parallel/Domain.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace poet
{
/**
 * A symmetric, positive definite system, solved by PETSc's conjugate
 * gradients. A solve starts from zero, so its bits depend on nothing that came before. Collective.
 */
class LinearSystem
{
public:
  enum class Preconditioner
  {
    Factorisation, ///< incomplete, on each rank; for a strong diagonal
    Multigrid
  };

  /// A small dense matrix, by rows, that is added at these unknowns; one of -1 is left out
  struct Block
  {
    std::vector<std::int64_t> unknowns;
    std::vector<double> entries;
  };

  /// This rank's part of a matrix that is a sum of blocks. Unknowns are counted rank by rank.
  struct Blocks
  {
    int unknowns = 0, longest_row = 0;
    std::size_t count = 0;
    std::function<void(std::size_t index, Block & empty)> fill;
  };

  /**
   * With an unknown for each cell
   * @param name      for messages, and with '_' the prefix of PETSc's options
   * @param diagonal  for each owned cell
   * @param coupling  for each face: minus the entry between its two cells
   * @param tolerance relative; like all else, it yields to PETSc's options
   */
  LinearSystem(Domain & domain,
               const std::string & name,
               const std::vector<double> & diagonal,
               const std::vector<double> & coupling,
               Preconditioner preconditioner,
               double tolerance);
  /// With multigrid
  LinearSystem(MPI_Comm comm, const std::string & name, const Blocks & blocks, double tolerance);
  ~LinearSystem();
  LinearSystem(const LinearSystem &) = delete;
  LinearSystem & operator=(const LinearSystem &) = delete;

  /// Whether the user has given PETSc any option for the system of this name
  static bool hasOptions(const std::string & name);

  /// Replaces the right-hand side, in the places of this rank's unknowns, by the solution
  void solve(std::vector<double> & values);

private:
  struct Implementation;
  std::unique_ptr<Implementation> _implementation;
};
} // namespace poet
