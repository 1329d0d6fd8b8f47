// Takes the place of the Exodus*.C files in a build with EXODUS=no

#include "model/Error.h"
#include "standalone/mesh/ExodusWriter.h"
#include "standalone/mesh/Readers.h"

namespace poet
{
namespace
{
[[noreturn]] void
refuse()
{
  throw Error("This poet-opt was built without the Exodus II library (EXODUS=no), so it neither "
              "reads nor writes Exodus files. Gmsh meshes and the HDF5 snapshots work without it.");
}
} // namespace

class ExodusFile
{
};

class ExodusLayout
{
};

MeshShare
readExodus(MPI_Comm, const std::string &)
{
  refuse();
}

ExodusWriter::ExodusWriter(MPI_Comm, const Mesh &, std::string, bool)
{
  refuse();
}

ExodusWriter::~ExodusWriter() = default;

void
ExodusWriter::create(const std::vector<std::string> &)
{
  refuse();
}

void
ExodusWriter::resume(const std::vector<std::string> &, double)
{
  refuse();
}

void
ExodusWriter::write(double, const Fields &)
{
  refuse();
}
} // namespace poet
