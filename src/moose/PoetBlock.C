#include "moose/PoetBlock.h"

#include "moose/Declarations.h"
#include "moose/Objects.h"
#include "moose/PoetRun.h"

#include "Action.h"
#include "FEProblemBase.h"

InputParameters
PoetBlock::validParams(const InputParameters & own)
{
  InputParameters params = GeneralUserObject::validParams();
  params += own;
  params.addClassDescription(own.getClassDescription());
  params.addPrivateParam<const Action *>("_poet_action", nullptr);
  poet::fixExecution(params);
  return params;
}

PoetBlock::PoetBlock(const InputParameters & parameters, const poet::BlockSyntax * block)
  : GeneralUserObject(parameters),
    _block(block),
    _action(parameters.get<const Action *>("_poet_action")),
    _item(!block || !block->repeated ? ""
          : _action                  ? _action->name()
                                     : name()),
    _path(block ? block->path(_item) : "ReactiveTransport/Multiphysics")
{
}

const InputParameters &
PoetBlock::written() const
{
  return _action ? _action->parameters() : parameters();
}

std::vector<poet::Error>
PoetBlock::fill(poet::Settings & settings) const
{
  if (!_block)
    return {};
  return _block->fill(
      settings,
      _item,
      [this](const poet::Parameter & parameter)
      { return poet::givenValue(_action ? parameter : poet::inObject(parameter), written()); });
}

std::string
PoetBlock::writtenPath(const std::string & parameter) const
{
  return written().paramFullpath(parameter);
}

std::string
PoetBlock::place(const std::string & parameter) const
{
  const auto & params = written();
  const std::string block = params.blockFullpath().empty() ? _path : params.blockFullpath();
  const std::string line =
      params.isParamSetByUser(parameter) ? params.inputLocation(parameter) : params.blockLocation();
  return (line.empty() ? "" : line + ": ") + "(" + block +
         (parameter.empty() ? "" : "/" + parameter) + "):";
}

void
PoetBlock::refuse(const std::string & parameter, const std::string & message) const
{
  if (!written().isParamSetByUser(parameter))
    ::mooseError(place(parameter), "\n    ", message);
  if (_action)
    _action->paramError(parameter, message);
  paramError(parameter, message);
}

PoetRun &
PoetBlock::run() const
{
  return poet::objectOf<PoetRun>(_fe_problem, *this);
}

namespace poet
{
std::vector<PoetBlock *>
blocksOf(const FEProblemBase & problem)
{
  std::vector<PoetBlock *> blocks;
  for (auto * object : userObjects(problem))
    if (auto * block = dynamic_cast<PoetBlock *>(object))
      blocks.push_back(block);
  return blocks;
}

Settings
collectSettings(const FEProblemBase & problem)
{
  Settings settings;
  std::vector<Error> errors;
  std::map<std::string, const PoetBlock *> seen;
  for (auto * block : blocksOf(problem))
  {
    if (const auto [first, is_new] = seen.emplace(block->path(), block); !is_new)
      block->refuse("",
                    "There can be only one " + block->type() + " for " + block->path() + ", and '" +
                        first->second->name() + "' is one already.");
    const auto found = block->fill(settings);
    errors.insert(errors.end(), found.begin(), found.end());
  }
  if (!errors.empty())
    reportErrors(problem, errors);
  return settings;
}

void
reportErrors(const FEProblemBase & problem, const std::vector<Error> & errors)
{
  const auto blame = [&](const std::string & path) -> std::pair<const PoetBlock *, std::string>
  {
    for (const auto * block : blocksOf(problem))
      if (path == block->path())
        return {block, ""};
      else if (path.rfind(block->path() + "/", 0) == 0)
        return {block, path.substr(block->path().size() + 1)};
    return {nullptr, path};
  };

  std::string message = errors.front().what();
  for (auto error = errors.begin() + 1; error != errors.end(); ++error)
  {
    const auto [block, parameter] = blame(error->path());
    message += "\n" + (block ? block->place(parameter) : parameter) + "\n    " + error->what();
  }
  const auto [block, parameter] = blame(errors.front().path());
  if (block)
    block->refuse(parameter, message);
  ::mooseError(parameter.empty() ? "" : "(" + parameter + "):\n    ", message);
}
} // namespace poet
