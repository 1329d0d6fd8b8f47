#pragma once

#include "standalone/mesh/Mesh.h"

#include <mpi.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace poet
{
class ExodusFile;
class ExodusLayout;

/// Writes one Exodus II file. The library is serial, so rank 0 writes what the others send it,
/// a small piece at a time. Calls are collective.
class ExodusWriter
{
public:
  /// Gives a field's value for each owned cell
  using Fields = std::function<std::vector<double>(const std::string & name)>;

  /// @param nodal  also write each field at the nodes, as the mean of the cells around each
  ExodusWriter(MPI_Comm comm, const Mesh & mesh, std::string file, bool nodal);
  ~ExodusWriter();

  /// Starts the file with the mesh
  void create(const std::vector<std::string> & names);
  /// Continues the file of a run that is recovered at `time`, or starts one where there is none
  void resume(const std::vector<std::string> & names, double time);
  /// Adds a step, unless the file has reached this time
  void write(double time, const Fields & fields);

private:
  /// Calls `put(first, count, rows)` on rank 0 with all ranks' rows, piece by piece and in order
  template <typename T, typename Put>
  void inTurn(const std::vector<T> & own, const Put & put) const;

  void createFile(const std::string & path);
  void writeNodes();
  void writeElements();
  void writeSideSets();
  void writeField(int variable, const std::vector<double> & slab);

  // On rank 0
  void defineVariables();
  /// As many as this writer has counted
  void copySteps(const ExodusFile & old, const std::vector<double> & times);

  MPI_Comm _comm;
  std::string _name;
  bool _nodal;
  std::vector<std::string> _fields;
  int _steps = 0;
  double _last_time = 0;
  std::unique_ptr<const ExodusLayout> _layout;
  std::unique_ptr<ExodusFile> _file; ///< on rank 0
};
} // namespace poet
