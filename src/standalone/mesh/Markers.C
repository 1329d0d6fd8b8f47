#include "model/Geometry.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "standalone/hit/Formula.h"
#include "standalone/mesh/Generator.h"
#include "standalone/mesh/Measure.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace poet
{
namespace
{
struct BoxRegion
{
  void declare(Parameters & p)
  {
    p.add("bottom_left", low, "The box's lowest corner").unit("m").required();
    p.add("top_right", high, "The box's highest corner").unit("m").required();
    p.choose("location", outside, {"INSIDE", "OUTSIDE"}, "Which side of the box is marked");
  }

  bool holds(const Point & point, const std::string & path) const
  {
    bool inside = true;
    for (std::size_t axis = 0; axis < point.size(); ++axis)
    {
      if (high[axis] < low[axis])
        throw Error(path + "/top_right", "No coordinate may be below that of bottom_left.");
      inside = inside && point[axis] >= low[axis] && point[axis] <= high[axis];
    }
    return inside != outside;
  }

  Point low{}, high{};
  bool outside = false;
};

struct FormulaRegion
{
  void declare(Parameters & p)
  {
    p.add("combinatorial_geometry", formula, "A condition on x, y and z, such as 'x < 1 & y > 2'")
        .required();
  }

  bool holds(const Point & point, const std::string & path) const
  try
  {
    const auto coordinates = [&](const std::string & name) -> std::optional<double>
    {
      if (name == "x" || name == "y" || name == "z")
        return point[name[0] - 'x'];
      return std::nullopt;
    };
    return hit::evaluate(formula, coordinates) != 0;
  }
  catch (const Error & error)
  {
    throw Error(path + "/combinatorial_geometry", error.what());
  }

  std::string formula;
};

class Marker : public Generator
{
public:
  void declare(Parameters & p) override
  {
    p.add("input", input, "The generator whose mesh is changed").required();
  }
};

/// Moves the cells whose corner average lies in a region to a block
class BlockMarker : public Marker
{
public:
  void declare(Parameters & p) override
  {
    Marker::declare(p);
    p.add("block_id", _block, "Number of the block").atLeast(0).required();
    p.add("block_name", _name, "Name of the block");
  }

  void apply(MPI_Comm comm, Mesh & mesh) const override
  {
    together(comm,
             [&]
             {
               const auto changeable = blocksToChange(mesh);
               for (int cell = 0; cell < static_cast<int>(mesh.cells.size()); ++cell)
                 if (changeable.count(mesh.cells[cell].block) && holds(cornerAverage(mesh, cell)))
                   mesh.cells[cell].block = _block;
             });
    if (auto & name = mesh.blocks[_block]; !_name.empty())
      name = _name;

    std::set<int> here;
    for (const auto & cell : mesh.cells)
      here.insert(cell.block);
    for (auto block = mesh.blocks.begin(); block != mesh.blocks.end();)
      block = anyOver(comm, here.count(block->first)) ? std::next(block) : mesh.blocks.erase(block);
  }

protected:
  virtual bool holds(const Point & point) const = 0;

  virtual std::set<int> blocksToChange(const Mesh & mesh) const
  {
    std::set<int> all;
    for (const auto & block : mesh.blocks)
      all.insert(block.first);
    return all;
  }

private:
  int _block = 0;
  std::string _name;
};

class BlockInBox : public BlockMarker
{
  void declare(Parameters & p) override
  {
    BlockMarker::declare(p);
    _box.declare(p);
    p.add("restricted_subdomains", _restricted, "Change only the cells of these blocks")
        .names(Parameter::Meaning::Blocks);
  }

  bool holds(const Point & point) const override { return _box.holds(point, path); }

  std::set<int> blocksToChange(const Mesh & mesh) const override
  {
    std::set<int> chosen;
    for (const auto & name : _restricted)
      chosen.insert(mesh.blockNumber(name, path + "/restricted_subdomains"));
    return chosen.empty() ? BlockMarker::blocksToChange(mesh) : chosen;
  }

  BoxRegion _box;
  std::vector<std::string> _restricted;
};

class BlockByFormula : public BlockMarker
{
  void declare(Parameters & p) override
  {
    BlockMarker::declare(p);
    _region.declare(p);
  }

  bool holds(const Point & point) const override { return _region.holds(point, path); }

  FormulaRegion _region;
};

/// Adds some of the sides to a side set, which may be new
class SideMarker : public Marker
{
public:
  void apply(MPI_Comm comm, Mesh & mesh) const override
  {
    if (mesh.connected)
      throw Error(path, "A MODFLOW grid has no sides. Water enters it through [Sources].");
    std::vector<Mesh::Side> chosen;
    together(comm,
             [&]
             {
               for (const auto & side : candidates(mesh))
                 if (takes(mesh, side))
                   chosen.push_back(side);
             });
    if (!anyOver(comm, !chosen.empty()))
      throw Error(path, "No side of the mesh meets this generator's conditions.");
    auto & sides = target(mesh).sides;
    sides.insert(sides.end(), chosen.begin(), chosen.end());
  }

protected:
  virtual bool takes(const Mesh & mesh, const Mesh::Side & side) const = 0;

  Parameter & declareIncluded(Parameters & p)
  {
    return p.add("included_boundaries", _included, "Take only sides of these side sets")
        .names(Parameter::Meaning::Sides);
  }

  std::string _name;

private:
  std::vector<Mesh::Side> candidates(const Mesh & mesh) const
  {
    std::vector<Mesh::Side> all;
    for (const auto & name : _included)
    {
      const auto & set = mesh.side_sets.at(mesh.sideSetNumber(name, path + "/included_boundaries"));
      all.insert(all.end(), set.sides.begin(), set.sides.end());
    }
    for (int cell = 0; _included.empty() && cell < mesh.owned; ++cell)
      for (int side = 0; side < mesh.sidesOf(cell); ++side)
        all.push_back({cell, side});
    return all;
  }

  Mesh::SideSet & target(Mesh & mesh) const
  {
    if (_name.size() < 10 && _name.find_first_not_of("0123456789") == std::string::npos)
      return mesh.side_sets[std::stoi(_name)];
    for (auto & entry : mesh.side_sets)
      if (entry.second.name == _name)
        return entry.second;
    auto & added = mesh.side_sets[mesh.side_sets.empty() ? 0 : mesh.side_sets.rbegin()->first + 1];
    added.name = _name;
    return added;
  }

  std::vector<std::string> _included;
};

class SidesInBox : public SideMarker
{
  void declare(Parameters & p) override
  {
    SideMarker::declare(p);
    _box.declare(p);
    declareIncluded(p).required();
    p.add("boundary_new", _name, "Name or number of the side set").required();
  }

  bool takes(const Mesh & mesh, const Mesh::Side & side) const override
  {
    return _box.holds(cornerAverage(mesh, side.cell), path);
  }

  BoxRegion _box;
};

class SidesByFormula : public SideMarker
{
  void declare(Parameters & p) override
  {
    SideMarker::declare(p);
    _region.declare(p);
    p.add("new_sideset_name", _name, "Name or number of the side set").required();
    declareIncluded(p);
    p.add("normal", _normal, "Take only sides that face this way");
  }

  bool takes(const Mesh & mesh, const Mesh::Side & side) const override
  {
    constexpr double least_cosine = 0.9; // MOOSE's default
    if (!_region.holds(cornerAverage(mesh, side), path))
      return false;
    Grid::Face face;
    measure(mesh, side, face);
    return !_normal || dot(face.normal, *_normal) >= least_cosine * norm(*_normal);
  }

  FormulaRegion _region;
  std::optional<Point> _normal;
};

template <typename T>
std::unique_ptr<Generator>
make()
{
  return std::make_unique<T>();
}
} // namespace

std::vector<GeneratorType>
markerTypes()
{
  return {{"SubdomainBoundingBoxGenerator",
           "Moves the cells whose corner average lies in a box to a block",
           make<BlockInBox>},
          {"ParsedSubdomainMeshGenerator",
           "Moves the cells whose corner average meets a condition to a block",
           make<BlockByFormula>},
          {"SideSetsFromBoundingBoxGenerator",
           "Makes a side set of the boundary sides whose cell's corner average lies in a box",
           make<SidesInBox>},
          {"ParsedGenerateSideset",
           "Makes a side set of the sides whose corner average meets a condition",
           make<SidesByFormula>}};
}
} // namespace poet
