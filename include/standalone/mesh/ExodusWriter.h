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

/// Gathers a mesh and its fields to rank 0, which writes one Exodus II file. Calls are collective.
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
  /// Exodus has one shape in a block, so a block of several shapes becomes several
  struct Block
  {
    int id = 0;
    std::string name;
    std::vector<int> cells;
  };

  void arrangeBlocks();
  void createFile(const std::string & path);
  /// Replaces the open file by one with only its first steps, which have these times
  void keepOnly(const std::vector<double> & times);
  void writeMesh();
  void writeSideSets(bool triangles_are_shells);
  void writeField(int variable, const std::vector<double> & values);

  MPI_Comm _comm;
  std::string _name;
  bool _nodal;
  std::vector<std::string> _fields;
  int _steps = 0;
  double _last_time = 0;

  // On rank 0
  Mesh _whole;
  std::vector<Block> _blocks;
  std::vector<int> _node_of; ///< for each vertex of _whole
  int _nodes = 0;
  std::unique_ptr<ExodusFile> _file;
};
} // namespace poet
