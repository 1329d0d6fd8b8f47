#include "parallel/LinearSystem.h"

#include "parallel/Collective.h"
#include "parallel/Petsc.h"
#include "parallel/Reduce.h"

#include <petscksp.h>

#include <algorithm>
#include <numeric>

namespace poet
{
namespace
{
void
assemble(Domain & domain,
         const std::vector<double> & diagonal,
         const std::vector<double> & coupling,
         Mat matrix)
{
  const int owned = domain.grid.owned;
  double count = owned, first = 0;
  MPI_Exscan(&count, &first, 1, MPI_DOUBLE, MPI_SUM, domain.comm);
  std::vector<double> row_of(owned);
  std::iota(row_of.begin(), row_of.end(), rankOf(domain.comm) == 0 ? 0 : first);
  domain.halo.extend(row_of);

  std::vector<PetscInt> own(owned, 1), foreign(owned, 0);
  for (int cell = 0; cell < owned; ++cell)
    for (const auto & link : domain.links.of(cell))
      if (link.other >= 0 && coupling[link.face] != 0)
        ++(link.other < owned ? own : foreign)[cell];
  petscCheck(MatSetSizes(matrix, owned, owned, PETSC_DETERMINE, PETSC_DETERMINE));
  petscCheck(MatSetType(matrix, MATAIJ));
  petscCheck(MatXAIJSetPreallocation(matrix, 1, own.data(), foreign.data(), nullptr, nullptr));
  petscCheck(MatSetOption(matrix, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));

  std::vector<PetscInt> columns;
  std::vector<PetscScalar> entries;
  for (int cell = 0; cell < owned; ++cell)
  {
    const auto row = static_cast<PetscInt>(row_of[cell]);
    columns = {row};
    entries = {diagonal[cell]};
    for (const auto & link : domain.links.of(cell))
      if (link.other >= 0 && coupling[link.face] != 0)
      {
        columns.push_back(static_cast<PetscInt>(row_of[link.other]));
        entries.push_back(-coupling[link.face]);
      }
    const auto length = static_cast<PetscInt>(columns.size());
    petscCheck(MatSetValues(matrix, 1, &row, length, columns.data(), entries.data(), ADD_VALUES));
  }
}

void
assemble(MPI_Comm comm, const LinearSystem::Blocks & blocks, Mat matrix)
{
  const int owned = blocks.unknowns;
  const double others = sumOver(comm, owned) - owned;
  const std::vector<PetscInt> own(owned, std::min(blocks.longest_row, owned));
  const std::vector<PetscInt> foreign(
      owned, static_cast<PetscInt>(std::min<double>(blocks.longest_row, others)));
  petscCheck(MatSetSizes(matrix, owned, owned, PETSC_DETERMINE, PETSC_DETERMINE));
  petscCheck(MatSetType(matrix, MATAIJ));
  petscCheck(MatXAIJSetPreallocation(matrix, 1, own.data(), foreign.data(), nullptr, nullptr));

  LinearSystem::Block block;
  std::vector<PetscInt> rows;
  for (std::size_t index = 0; index < blocks.count; ++index)
  {
    block.unknowns.clear();
    block.entries.clear();
    blocks.fill(index, block);
    rows.assign(block.unknowns.begin(), block.unknowns.end());
    const auto size = static_cast<PetscInt>(rows.size());
    petscCheck(MatSetValues(
        matrix, size, rows.data(), size, rows.data(), block.entries.data(), ADD_VALUES));
  }
}

/// Options that PETSc takes in no other way. They yield to the user's, and last for this scope.
class DefaultOptions
{
public:
  DefaultOptions() = default;
  ~DefaultOptions()
  {
    for (const auto & name : _names)
      static_cast<void>(PetscOptionsClearValue(nullptr, name.c_str()));
  }
  DefaultOptions(const DefaultOptions &) = delete;
  DefaultOptions & operator=(const DefaultOptions &) = delete;

  void set(const std::string & name, const char * value)
  {
    PetscBool given = PETSC_FALSE;
    petscCheck(PetscOptionsHasName(nullptr, nullptr, name.c_str(), &given));
    if (given)
      return;
    petscCheck(PetscOptionsSetValue(nullptr, name.c_str(), value));
    _names.push_back(name);
  }

private:
  std::vector<std::string> _names;
};
} // namespace

struct LinearSystem::Implementation
{
  /// Once the matrix has its entries
  void setUp(MPI_Comm comm, Preconditioner preconditioner, double tolerance);

  std::string name;
  int owned = 0;
  bool joins_cells = false; ///< no coupling is negative, so the first level can coarsen twice
  PetscOwned<Mat, MatDestroy> matrix;
  PetscOwned<Vec, VecDestroy> values;
  PetscOwned<KSP, KSPDestroy> solver;
};

LinearSystem::LinearSystem(Domain & domain,
                           const std::string & name,
                           const std::vector<double> & diagonal,
                           const std::vector<double> & coupling,
                           Preconditioner preconditioner,
                           double tolerance)
  : _implementation(std::make_unique<Implementation>())
{
  auto & self = *_implementation;
  self.name = name;
  self.owned = domain.grid.owned;
  self.joins_cells = true;
  petscCheck(MatCreate(domain.comm, self.matrix.address()));
  assemble(domain, diagonal, coupling, self.matrix);
  self.setUp(domain.comm, preconditioner, tolerance);
}

LinearSystem::LinearSystem(MPI_Comm comm,
                           const std::string & name,
                           const Blocks & blocks,
                           double tolerance)
  : _implementation(std::make_unique<Implementation>())
{
  auto & self = *_implementation;
  self.name = name;
  self.owned = blocks.unknowns;
  petscCheck(MatCreate(comm, self.matrix.address()));
  assemble(comm, blocks, self.matrix);
  self.setUp(comm, Preconditioner::Multigrid, tolerance);
}

void
LinearSystem::Implementation::setUp(MPI_Comm comm, Preconditioner preconditioner, double tolerance)
{
  petscCheck(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  petscCheck(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  petscCheck(MatSetOption(matrix, MAT_SPD, PETSC_TRUE));
  petscCheck(MatCreateVecs(matrix, values.address(), nullptr));

  petscCheck(KSPCreate(comm, solver.address()));
  petscCheck(KSPSetOptionsPrefix(solver, (name + "_").c_str()));
  petscCheck(KSPSetOperators(solver, matrix, matrix));
  petscCheck(KSPSetType(solver, KSPCG));
  petscCheck(KSPSetTolerances(solver, tolerance, 1e-100, 1e100, 5000));

  DefaultOptions options;
  const std::string pc = "-" + name + "_pc_";
  if (preconditioner == Preconditioner::Factorisation)
    options.set(pc + "type", PCBJACOBI);
  else
  {
#ifdef PETSC_HAVE_HYPRE
    // Sparse coarse levels keep memory and messages bounded in three dimensions
    options.set(pc + "type", PCHYPRE);
    options.set(pc + "hypre_boomeramg_coarsen_type", "HMIS");
    options.set(pc + "hypre_boomeramg_interp_type", "ext+i");
    options.set(pc + "hypre_boomeramg_P_max", "4");
    if (joins_cells)
      options.set(pc + "hypre_boomeramg_agg_nl", "1");
    // One sweep each way keeps the cycle symmetric, at half the work of symmetric sweeps
    if (!hasOptions(name + "_pc_hypre_boomeramg_relax_type"))
    {
      options.set(pc + "hypre_boomeramg_relax_type_down", "l1-Gauss-Seidel");
      options.set(pc + "hypre_boomeramg_relax_type_up", "backward-l1-Gauss-Seidel");
      options.set(pc + "hypre_boomeramg_no_CF", "true");
    }
#else
    options.set(pc + "type", PCGAMG);
#endif
  }
  petscCheck(KSPSetFromOptions(solver));
  petscCheck(KSPSetUp(solver));
}

LinearSystem::~LinearSystem() = default;

bool
LinearSystem::hasOptions(const std::string & name)
{
  char * all = nullptr;
  petscCheck(PetscOptionsGetAll(nullptr, &all));
  const bool has = std::string(all).find("-" + name + "_") != std::string::npos;
  petscCheck(PetscFree(all));
  return has;
}

void
LinearSystem::solve(std::vector<double> & values)
{
  auto & self = *_implementation;
  PetscScalar * entries = nullptr;
  petscCheck(VecGetArray(self.values, &entries));
  std::copy_n(values.begin(), self.owned, entries);
  petscCheck(VecRestoreArray(self.values, &entries));

  petscCheck(KSPSolve(self.solver, self.values, self.values));
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  petscCheck(KSPGetConvergedReason(self.solver, &reason));
  if (reason < 0)
    throw Error("The " + self.name + " equations did not converge (" + KSPConvergedReasons[reason] +
                "). Look for extreme contrasts in the medium, or choose another solver in " +
                "PETSC_OPTIONS, with the prefix -" + self.name + "_.");

  petscCheck(VecGetArray(self.values, &entries));
  std::copy_n(entries, self.owned, values.begin());
  petscCheck(VecRestoreArray(self.values, &entries));
}
} // namespace poet
