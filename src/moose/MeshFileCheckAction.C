#include "moose/MeshFileCheckAction.h"

#include "model/Error.h"
#include "model/ExodusRules.h"
#include "model/Text.h"
#include "parallel/Collective.h"

#include "ActionWarehouse.h"
#include "MooseObjectAction.h"

#include "libmesh/exodusII_io_helper.h"

#include <algorithm>
#include <fstream>

registerMooseAction("PoetApp", MeshFileCheckAction, "check_poet_mesh_files");

namespace
{
void
checkGmsh(const std::string & file)
{
  std::ifstream in(file);
  std::string first;
  double version = 1;
  int binary = 0;
  if (in >> first && first == "$MeshFormat")
    in >> version >> binary;
  else if (first != "$NOD")
    return;
  if (binary != 0 || version < 2 || version == 4)
    throw poet::Error(
        std::string("MOOSE cannot read ") +
        (binary != 0 ? "binary Gmsh files" : "Gmsh's format " + poet::numberText(version)) +
        ". Save the mesh as text in format 4.1:\n    gmsh " + file +
        " -save -format msh41 -o new.msh");
}

void
checkExodus(const std::string & file)
{
  const libMesh::Parallel::Communicator self;
  libMesh::ExodusII_IO_Helper exodus{libMesh::ParallelObject(self)};
  exodus.open(file.c_str(), /*read_only=*/true);
  exodus.read_and_store_header_info();
  std::vector<bool> is_triangle;
  if (exodus.num_dim == 3)
  {
    exodus.read_block_info();
    for (int block = 0; block < exodus.num_elem_blk; ++block)
    {
      exodus.read_elem_in_block(block);
      const auto type = poet::lowerCase(exodus.get_elem_type());
      is_triangle.resize(is_triangle.size() + exodus.num_elem_this_blk,
                         type.rfind("tri", 0) == 0 && type.find("shell") == std::string::npos);
    }
    exodus.read_sideset_info();
    for (int set = 0, offset = 0; set < exodus.num_side_sets; ++set)
    {
      exodus.read_sideset(set, offset);
      offset += exodus.num_sides_per_set[set];
    }
  }
  exodus.close();

  std::vector<int> sides{3};
  for (std::size_t i = 0; i < exodus.elem_list.size(); ++i)
    if (const auto element = static_cast<std::size_t>(exodus.elem_list[i]) - 1;
        element < is_triangle.size() && is_triangle[element])
      sides.push_back(exodus.side_list[i]);
  const auto [lowest, highest] = std::minmax_element(sides.begin(), sides.end());
  if (sides.size() > 1 && poet::areTrianglesShells(*lowest, *highest, exodus.title.data()))
    throw poet::Error(
        "Its triangles have three coordinates, and their edges are sides 3 to 5, as Cubit writes "
        "them. MOOSE would put the side sets on the wrong edges. Export the mesh with two "
        "coordinates (Cubit: export mesh \"new.e\" dimension 2), or give its blocks the element "
        "type TRISHELL3.");
}
} // namespace

InputParameters
MeshFileCheckAction::validParams()
{
  InputParameters params = Action::validParams();
  params.addClassDescription("Refuses mesh files that libMesh would misread");
  return params;
}

MeshFileCheckAction::MeshFileCheckAction(const InputParameters & parameters) : Action(parameters) {}

void
MeshFileCheckAction::act()
{
  for (const auto & action : _awh.allActionBlocks())
  {
    const auto * adder = dynamic_cast<const MooseObjectAction *>(action.get());
    if (!adder || adder->getMooseObjectType().rfind("FileMesh", 0) != 0)
      continue;
    const auto & given = adder->getObjectParams();
    if (!given.have_parameter<MeshFileName>("file") || !given.isParamValid("file"))
      continue;
    const std::string file = given.get<MeshFileName>("file");
    const auto check = [&]
    {
      if (!std::ifstream(file))
        return;
      poet::hasExodusExtension(file) ? checkExodus(file) : checkGmsh(file);
    };
    try
    {
      poet::onRoot(_app.comm().get(), check);
    }
    catch (const poet::Error & error)
    {
      const auto & block = action->parameters();
      ::mooseError(block.blockLocation(),
                   ": (",
                   block.blockFullpath(),
                   "/file):\n    ",
                   file,
                   ": ",
                   error.what());
    }
  }
}
