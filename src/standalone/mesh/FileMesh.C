#include "model/ExodusRules.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "standalone/Paths.h"
#include "standalone/mesh/ConnectionFile.h"
#include "standalone/mesh/Distribution.h"
#include "standalone/mesh/Generator.h"
#include "standalone/mesh/Readers.h"

#include <cerrno>
#include <cstring>
#include <unistd.h>

namespace poet
{
namespace
{
MeshShare
readByExtension(MPI_Comm comm, const std::string & file)
{
  together(comm,
           [&]
           {
             if (access(file.c_str(), R_OK) != 0)
               throw Error("It cannot be read: " + std::string(std::strerror(errno)) + ".");
           });
  if (lowerCase(extensionOf(file)) == ".msh")
    return readGmsh(comm, file);
  if (hasExodusExtension(file))
    return readExodus(comm, file);
  throw Error("Meshes other than Exodus II (.e, .exo) and Gmsh (.msh) need the MOOSE build.");
}

class FileMesh : public Generator
{
public:
  void declare(Parameters & p) override
  {
    p.add("file", _file, "An Exodus II (.e, .exo) or Gmsh (.msh) file, or a MODFLOW grid (.h5)")
        .names(Parameter::Meaning::File)
        .required();
  }

  void apply(MPI_Comm comm, Mesh & mesh) const override
  try
  {
    mesh = lowerCase(extensionOf(_file)) == ".h5" ? readConnections(comm, _file)
                                                  : distribute(comm, readByExtension(comm, _file));
  }
  catch (const Error & error)
  {
    throw Error(path + "/file", _file + ": " + error.what());
  }

private:
  std::string _file;
};
} // namespace

std::unique_ptr<Generator>
makeFileMesh()
{
  return std::make_unique<FileMesh>();
}
} // namespace poet
