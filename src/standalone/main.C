#include "model/Error.h"
#include "parallel/Collective.h"
#include "standalone/Run.h"

#include <petscsys.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

namespace
{
void
report(const char * message)
{
  std::fflush(stdout);
  std::fprintf(stderr, "\n*** ERROR ***\n%s\n\n", message);
}

/// Any exception but an Error may be one rank's alone, so nothing collective may run after it
[[noreturn]] void
abortAll()
{
  try
  {
    if (std::current_exception())
      throw;
    report("The program cannot go on.");
  }
  catch (const std::bad_alloc &)
  {
    report("A rank is out of memory. Use more nodes, fewer cells or a smaller cache.");
  }
  catch (const std::exception & fault)
  {
    report(fault.what());
  }
  catch (...)
  {
    report("A library threw an exception of an unknown kind.");
  }
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

/// Open MPI's search for fast networks takes a fifth of a second. The user's own choice stands.
void
skipNetworksOnOneNode()
{
  const char *all = std::getenv("OMPI_COMM_WORLD_SIZE"),
             *here = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (all && here && std::string_view(all) == here)
    ::setenv("OMPI_MCA_pml", "ob1", 0);
}

/// PETSc for as long as this lives. It sees only its own options.
class Petsc
{
public:
  Petsc(char * program, std::vector<std::string> options) : _options(std::move(options))
  {
    // Names each misspelt option at the end
    if (!_options.empty())
      _options.insert(_options.begin(), {"-options_left", "1"});
    _arguments.push_back(program);
    for (auto & option : _options)
      _arguments.push_back(option.data());
    auto count = static_cast<int>(_arguments.size());
    _arguments.push_back(nullptr);
    char ** list = _arguments.data();
    if (PetscInitialize(&count, &list, nullptr, nullptr) != 0)
      throw poet::Error("PETSc could not start. Check its options.");
  }
  ~Petsc() { static_cast<void>(PetscFinalize()); }
  Petsc(const Petsc &) = delete;
  Petsc & operator=(const Petsc &) = delete;

private:
  std::vector<std::string> _options;
  std::vector<char *> _arguments;
};
} // namespace

int
main(int argc, char ** argv)
{
  skipNetworksOnOneNode();
  // Staged output drains on a thread that makes no MPI call
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  std::set_terminate(abortAll);
  int status = 0;
  try
  {
    const poet::CommandLine command({argv + 1, argv + argc});
    const Petsc petsc(argv[0], command.petsc_options);
    poet::run(MPI_COMM_WORLD, command);
  }
  catch (const poet::Error & fault)
  {
    if (poet::rankOf(MPI_COMM_WORLD) == 0)
      report(fault.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
