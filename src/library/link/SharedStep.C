#include "library/SharedStep.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/EquationStep.h"

namespace poet
{
struct SharedStep::Implementation
{
  MPI_Comm comm = MPI_COMM_NULL;
  std::unique_ptr<EquationStep> step;
};

SharedStep::SharedStep(int communicator) : _implementation(std::make_unique<Implementation>())
{
  MPI_Comm_dup(MPI_Comm_f2c(communicator), &_implementation->comm);
}

SharedStep::~SharedStep()
{
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended) // nothing of MPI's can be freed any more
  {
    static_cast<void>(_implementation.release());
    return;
  }
  stop();
  MPI_Comm_free(&_implementation->comm);
}

bool
SharedStep::isRoot() const
{
  return rankOf(_implementation->comm) == 0;
}

void
SharedStep::pool(std::vector<double> & sums, std::vector<double> & maxima) const
{
  sumAndMaxOver(_implementation->comm, sums, maxima);
}

double
SharedStep::largest(double value) const
{
  return maxOver(_implementation->comm, value);
}

std::vector<std::string>
SharedStep::gather(const std::string & bytes) const
{
  std::vector<std::string> all(sizeOf(_implementation->comm));
  all[rankOf(_implementation->comm)] = bytes;
  for (std::size_t rank = 0; rank < all.size(); ++rank)
    broadcast(_implementation->comm, all[rank], static_cast<int>(rank));
  return all;
}

void
SharedStep::start(const CacheSettings & settings, Chemistry & chemistry, EquationZones & zones)
{
  _implementation->step =
      std::make_unique<EquationStep>(_implementation->comm, settings, 1, chemistry, zones);
}

void
SharedStep::stop()
{
  _implementation->step.reset();
}

std::optional<std::vector<std::size_t>>
SharedStep::react(CellStates & cells,
                  double time,
                  double dt,
                  std::vector<std::size_t> read,
                  const Observer & observe)
{
  const double *first = cells.state.data(), *end = first + cells.state.size();
  _implementation->step->on_solved = [&](const double * state, const Equilibrium & equilibrium)
  {
    if (!std::less<>()(state, first) && std::less<>()(state, end)) // else it is another rank's
      observe((state - first) / cells.width, equilibrium);
  };
  const auto & rest = _implementation->step->react(cells, time, dt, {false, std::move(read)});
  return rest.failed ? std::nullopt : std::optional(rest.cells);
}

SharedStep::Counts
SharedStep::counts() const
{
  const auto & step = _implementation->step;
  if (!step)
    return {};
  const ReactorCounts counts = step->counts();
  return {static_cast<double>(counts.hits), static_cast<double>(counts.solves)};
}

double
SharedStep::error() const
{
  return _implementation->step ? _implementation->step->estimate().error : 0;
}
} // namespace poet
