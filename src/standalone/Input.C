#include "standalone/Input.h"

#include "model/Text.h"
#include "parallel/Collective.h"
#include "standalone/Paths.h"
#include "standalone/hit/Expand.h"
#include "standalone/hit/Parser.h"
#include "standalone/hit/Values.h"
#include "storage/Files.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

namespace poet
{
namespace
{
constexpr const char * needs_moose = "needs the MOOSE build (make MOOSE_DIR=...).";

/// Stops just past the parser's limit, so that an endless file is refused too
std::string
readFile(const std::string & file)
{
  std::ifstream in(file, std::ios::binary);
  std::string bytes, piece(1 << 16, '\0');
  while (in && bytes.size() <= hit::limit::bytes)
    bytes.append(piece, 0, in.read(piece.data(), std::streamsize(piece.size())).gcount());
  if (!in && !in.eof())
    throw Error("Cannot read the input file " + file + ": " + std::strerror(errno) + ".");
  return bytes;
}

std::pair<std::string, std::string>
parentAndName(const std::string & path)
{
  const auto slash = path.rfind('/');
  if (slash == std::string::npos)
    return {"", path};
  return {path.substr(0, slash), path.substr(slash + 1)};
}

bool
contains(const std::vector<std::string> & names, const std::string & name)
{
  return std::find(names.begin(), names.end(), name) != names.end();
}

void
remember(std::vector<std::string> & names, const std::string & name)
{
  if (!contains(names, name))
    names.push_back(name);
}

/// Whether MOOSE may well know what this host does not
bool
belongsToMoose(const std::string & path)
{
  return path.rfind("ReactiveTransport/", 0) != 0 || path == "ReactiveTransport/Multiphysics";
}
} // namespace

Input::Input(MPI_Comm comm,
             const std::vector<std::string> & files,
             const std::vector<std::string> & assignments)
{
  hit::Parser parser(_root,
                     [this, comm](const std::string & file)
                     {
                       remember(_files, file);
                       std::string bytes;
                       onRoot(comm, [&] { bytes = readFile(file); });
                       broadcast(comm, bytes, 0);
                       return bytes;
                     });
  for (const auto & file : files)
    parser.parseFile(file);
  for (const auto & assignment : assignments)
    parser.parseAssignment(assignment);
  hit::expand(_root);
  applyActive(_root);
}

void
Input::applyActive(hit::Block & block)
{
  std::vector<std::string> names;
  for (const auto & child : block.blocks)
    names.push_back(child.name);

  for (const bool listed_are_active : {true, false})
    if (auto * field = block.field(listed_are_active ? "active" : "inactive"))
    {
      field->used = true;
      const auto listed = hit::words(field->value);
      if (listed_are_active && listed == std::vector<std::string>{"__all__"})
        continue;
      for (auto & child : block.blocks)
        child.active = child.active && !listed_are_active;
      for (const auto & name : listed)
        if (auto * child = block.block(name))
          child->active = listed_are_active;
        else
          throw field->place.error(block.path(field->name) + ": There is no sub-block [" + name +
                                   "]." + nearestHint(name, names));
    }
  for (auto & child : block.blocks)
    if (child.active)
      applyActive(child);
}

hit::Block *
Input::activeBlock(const std::string & path)
{
  hit::Block * const block = _root.block(path);
  for (const auto * around = block; around; around = around->parent)
    if (!around->active)
      return nullptr;
  return block;
}

bool
Input::has(const std::string & path)
{
  const auto [parent, name] = parentAndName(path);
  remember(_known[parent].blocks, name);
  return activeBlock(path) != nullptr;
}

std::vector<std::string>
Input::items(const std::string & path)
{
  std::vector<std::string> names;
  if (has(path))
    for (const auto & child : activeBlock(path)->blocks)
      if (child.active)
        names.push_back(child.name);
  _known[path].blocks = names;
  return names;
}

void
Input::skip(const std::string & path)
{
  _known[path].skipped = true;
}

Parameters::Source
Input::source(const std::string & path)
{
  hit::Block * const block = has(path) ? activeBlock(path) : nullptr;
  return [this, block, path](const Parameter & parameter) -> std::optional<Value>
  {
    remember(_known[path].fields, parameter.name);
    hit::Field * const field = block ? block->field(parameter.name) : nullptr;
    if (!field)
      return std::nullopt;
    field->used = true;
    const auto & written_in = field->place.file.empty() ? _root.place.file : field->place.file;
    if (parameter.meaning == Parameter::Meaning::File)
    {
      const auto file = relativeTo(written_in, field->value);
      if (path.rfind("Mesh", 0) == 0)
        remember(_files, file);
      return file;
    }
    if (parameter.meaning == Parameter::Meaning::Database)
    {
      const auto file = relativeTo(written_in, field->value);
      const bool is_path = field->value.find('/') != std::string::npos || files::isFile(file);
      return is_path ? file : field->value;
    }
    return hit::toValue(field->value, parameter.value);
  };
}

void
Input::fill(const std::string & path, const Parameters & parameters)
{
  for (const auto & fault : parameters.fill(path, source(path)))
    add(fault);
}

std::string
Input::typeOf(const std::string & path,
              const std::vector<std::string> & types,
              const std::string & implied)
{
  std::string type = implied;
  Parameters parameters;
  parameters.add("type", type, "");
  fill(path, parameters);
  if (contains(types, type))
    return type;
  const std::string offer = "The standalone build has: " + join(types) + ".";
  if (type.empty())
    add(Error(path + "/type", "This parameter is required. " + offer));
  else
    add(Error(path + "/type",
              "'" + type + "' is unknown here." + nearestHint(type, types) + " " + offer +
                  " Any other type " + needs_moose));
  skip(path);
  return "";
}

std::string
Input::evaluateAt(const std::string & parameter, const std::string & expression)
{
  return hit::evaluateAt(
      *_root.block(parentAndName(parameter).first), *_root.field(parameter), expression);
}

void
Input::excuseVariables()
{
  for (auto & field : _root.fields)
    field.used = true;
}

std::pair<std::vector<Error>, std::vector<Error>>
Input::unknown()
{
  std::vector<Error> blocks, fields;
  findUnknown(_root, blocks, fields);
  return {blocks, fields};
}

void
Input::findUnknown(hit::Block & block, std::vector<Error> & blocks, std::vector<Error> & fields)
{
  const Known & known = _known[block.path()];
  if (known.skipped)
    return;
  for (const auto & field : block.fields)
  {
    if (field.used)
      continue;
    const auto path = block.path(field.name);
    std::string message = "Unknown parameter." + nearestHint(field.name, known.fields);
    if (!block.parent)
      message = "This stands in no block, and no ${...} uses it.";
    else if (known.fields.empty())
      message += " Parameters belong in a sub-block here.";
    else
      message += " This block takes: " + join(known.fields) + ".";
    if (block.parent && belongsToMoose(path))
      message += std::string(" Any other parameter ") + needs_moose;
    fields.emplace_back(path, message);
  }
  const std::set<std::string> known_blocks(known.blocks.begin(), known.blocks.end());
  for (auto & child : block.blocks)
    if (child.active && known_blocks.count(child.name) > 0)
      findUnknown(child, blocks, fields);
    else if (child.active)
    {
      std::string message = "Unknown block." + nearestHint(child.name, known.blocks);
      if (!known.blocks.empty())
        message += " Here can stand: " + join(known.blocks) + ".";
      if (belongsToMoose(child.path()))
        message += std::string(" Any other block ") + needs_moose;
      blocks.emplace_back(child.path(), message);
    }
}

std::string
Input::describe(const Error & fault)
{
  if (fault.path().empty())
    return fault.what();
  // What is missing is reported at the nearest block that is there
  const hit::Place * place = nullptr;
  if (const auto * field = _root.field(fault.path()))
    place = &field->place;
  for (auto path = fault.path(); !place && !path.empty(); path = parentAndName(path).first)
    if (const auto * block = _root.block(path))
      place = &block->place;
  return (place ? *place : _root.place).text() + ": " + fault.path() + ": " + fault.what();
}
} // namespace poet
