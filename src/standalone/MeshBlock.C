#include "standalone/MeshBlock.h"

#include "model/Text.h"

#include <algorithm>
#include <map>

namespace poet
{
namespace
{
using Generators = std::map<std::string, std::unique_ptr<Generator>>;

/// For `type` in [Mesh] itself
std::vector<GeneratorType>
meshTypes()
{
  return {{"FileMesh", "Reads a mesh file", makeFileMesh},
          {"GeneratedMesh", "A line, rectangle or box of cells", makeGeneratedMesh}};
}

std::vector<GeneratorType>
generatorTypes()
{
  auto types = meshTypes();
  for (auto & type : types)
    type.name += "Generator";
  for (auto & type : markerTypes())
    types.push_back(std::move(type));
  return types;
}

struct Common
{
  void declare(Parameters & p)
  {
    p.add("final_generator", final_generator, "The generator whose mesh is used, if several could");
    p.choose("coord_type", coord_type, {"XYZ", "RZ"}, "RZ turns a 1D or 2D mesh about an axis");
    p.choose("rz_coord_axis", axis, {"X", "Y"}, "That axis; the other coordinate is the radius");
    p.choose("parallel_type",
             parallel_type,
             {"DEFAULT", "REPLICATED", "DISTRIBUTED"},
             "For the MOOSE build; the standalone build always distributes the mesh");
    p.add("allow_renumbering",
          allow_renumbering,
          "For the MOOSE build; the standalone build always keeps the order of the cells");
  }

  std::string final_generator;
  int coord_type = 0, axis = 1, parallel_type = 0;
  bool allow_renumbering = true;
};

/// Null after a fault of the type
std::unique_ptr<Generator>
readGenerator(Input & input,
              const std::string & path,
              const std::vector<GeneratorType> & types,
              const std::string & implied = "")
{
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const auto & type : types)
    names.push_back(type.name);
  const auto name = input.typeOf(path, names, implied);
  if (name.empty())
    return nullptr;
  auto generator = types[Parameters::placeOf(name, names)].make();
  generator->path = path;
  Parameters parameters;
  generator->declare(parameters);
  input.fill(path, parameters);
  return generator;
}

/// The one that is no other's input
std::string
lastOf(const Generators & generators)
{
  std::vector<std::string> ends;
  for (const auto & candidate : generators)
    if (std::none_of(generators.begin(),
                     generators.end(),
                     [&](const auto & other) { return other.second->input == candidate.first; }))
      ends.push_back(candidate.first);
  if (ends.size() > 1)
    throw Error("Mesh",
                "These generators each end a chain: " + join(ends) +
                    ". Link them by 'input', or choose one with final_generator.");
  return ends.empty() ? generators.begin()->first : ends[0];
}

std::vector<std::unique_ptr<Generator>>
chainOf(Generators generators, const std::string & final_generator)
{
  std::vector<std::string> names;
  for (const auto & entry : generators)
    names.push_back(entry.first);
  const auto require = [&](const std::string & name, const std::string & path)
  {
    if (!name.empty() && !generators.count(name))
      throw Error(path, "There is no generator '" + name + "'." + nearestHint(name, names));
  };
  require(final_generator, "Mesh/final_generator");
  for (const auto & entry : generators)
    require(entry.second->input, entry.second->path + "/input");

  std::vector<std::unique_ptr<Generator>> chain;
  for (auto name = final_generator.empty() ? lastOf(generators) : final_generator; !name.empty();
       name = chain.front()->input)
  {
    if (!generators[name])
      throw Error(chain.front()->path + "/input", "The generators' inputs form a cycle.");
    chain.insert(chain.begin(), std::move(generators[name]));
  }
  return chain;
}

std::vector<SyntaxTree>
syntaxOf(const std::vector<GeneratorType> & types)
{
  std::vector<SyntaxTree> trees;
  for (const auto & type : types)
  {
    trees.push_back({type.name, type.help});
    type.make()->declare(trees.back().parameters);
  }
  return trees;
}
} // namespace

MeshBlock::MeshBlock(Input & input)
{
  if (!input.has("Mesh"))
  {
    input.add(Error("Mesh", "This block is required."));
    return;
  }
  const auto faults = input.faults().size();
  Common common;
  Parameters parameters;
  common.declare(parameters);
  input.fill("Mesh", parameters);
  _radial_axis = common.coord_type == 0 ? -1 : 1 - common.axis;

  Generators generators;
  for (const auto & name : input.items("Mesh"))
    generators[name] = readGenerator(input, "Mesh/" + name, generatorTypes());
  if (generators.empty())
    _chain.push_back(readGenerator(input, "Mesh", meshTypes(), "FileMesh"));
  else if (input.faults().size() == faults)
    try
    {
      _chain = chainOf(std::move(generators), common.final_generator);
    }
    catch (const Error & fault)
    {
      input.add(fault);
    }
}

Mesh
MeshBlock::build(MPI_Comm comm) const
{
  Mesh mesh;
  for (const auto & generator : _chain)
    generator->apply(comm, mesh);
  return mesh;
}

SyntaxTree
MeshBlock::syntax()
{
  SyntaxTree mesh{"Mesh", "The mesh: a chain of generators in sub-blocks, or else a type"};
  Common().declare(mesh.parameters);
  mesh.types = syntaxOf(meshTypes());
  mesh.implied_type = "FileMesh";
  mesh.blocks.push_back({"*", "A mesh generator"});
  mesh.blocks.back().types = syntaxOf(generatorTypes());
  return mesh;
}
} // namespace poet
