#include "moose/Declarations.h"

#include "model/Text.h"

#include "MooseEnum.h"
#include "MooseUtils.h"

#include <algorithm>

namespace poet
{
namespace
{
/// Stands for the type that a value has in MOOSE
template <typename T>
struct As
{
  using Type = T;
};

/// Calls `use(value, As<its type in MOOSE>)` for a parameter that is no choice
template <typename Use>
void
withMooseType(const Parameter & parameter, const Use & use)
{
  using Meaning = Parameter::Meaning;
  const auto visitor = [&](const auto & value)
  {
    using T = std::decay_t<decltype(value)>;
    if constexpr (std::is_same_v<T, Point>)
      use(value, As<libMesh::Point>());
    else if constexpr (std::is_same_v<T, std::string>)
      parameter.meaning == Meaning::File ? use(value, As<FileName>()) : use(value, As<T>());
    else if constexpr (!std::is_same_v<T, std::vector<std::string>>)
      use(value, As<T>());
    else if (parameter.meaning == Meaning::File)
      use(value, As<std::vector<FileName>>());
    else if (parameter.meaning == Meaning::Blocks)
      use(value, As<std::vector<SubdomainName>>());
    else if (parameter.meaning == Meaning::Sides)
      use(value, As<std::vector<BoundaryName>>());
    else
      use(value, As<T>());
  };
  std::visit(visitor, parameter.value);
}

/// Between the engine's type and MOOSE's, either way
template <typename To, typename From>
To
converted(const From & value)
{
  if constexpr (std::is_same_v<From, Point>)
    return {value[0], value[1], value[2]};
  else if constexpr (std::is_same_v<To, Point>)
    return {value(0), value(1), value(2)};
  else if constexpr (std::is_convertible_v<From, To>)
    return value;
  else
    return To(value.begin(), value.end());
}

template <typename T>
void
declareAs(InputParameters & params, const Parameter & parameter, const T & value)
{
  if (parameter.is_required)
    params.addRequiredParam<T>(parameter.name, parameter.description());
  else if (parameter.has_default)
    params.addParam<T>(parameter.name, value, parameter.description());
  else
    params.addParam<T>(parameter.name, parameter.description());
}

void
declareChoice(InputParameters & params, const Parameter & parameter)
{
  const MooseEnum choices(join(parameter.choices, " "),
                          parameter.has_default ? toText(parameter.value) : "");
  if (parameter.is_required)
    params.addRequiredParam<MooseEnum>(parameter.name, choices, parameter.description());
  else
    params.addParam<MooseEnum>(parameter.name, choices, parameter.description());
}

InputParameters
declareAll(const BlockSyntax & block, bool for_object)
{
  InputParameters params = emptyInputParameters();
  params.addClassDescription(block.help);
  for (const auto & declared : block.parameters())
    if (const Parameter parameter = for_object ? inObject(declared) : declared;
        !parameter.choices.empty())
      declareChoice(params, parameter);
    else
      withMooseType(parameter,
                    [&](const auto & value, auto as) {
                      declareAs(params, parameter, converted<typename decltype(as)::Type>(value));
                    });
  return params;
}

/// A FileName would hide whether the user wrote a folder, which a built-in database must not have
std::string
databasePath(const std::string & name, const InputParameters & given, const std::string & parameter)
{
  std::string beside = name;
  for (const std::string & location : {given.inputLocation(parameter), given.blockLocation()})
  {
    const auto input = location.substr(0, location.rfind(':'));
    if (name[0] != '/' && MooseUtils::pathExists(input))
    {
      beside = input.substr(0, input.rfind('/') + 1) + name;
      break;
    }
  }
  return name.find('/') == std::string::npos && !MooseUtils::pathExists(beside) ? name : beside;
}
} // namespace

const BlockSyntax &
blockNamed(const std::string & name)
{
  for (const auto & block : syntax())
    if (block.name == name)
      return block;
  mooseError("POET has no input block ", name);
}

std::string
objectType(const BlockSyntax & block)
{
  std::string name = block.name;
  if (block.repeated && name.size() > 3 && name.substr(name.size() - 3) == "ies")
    name.replace(name.size() - 3, 3, "y");
  else if (block.repeated && name.back() == 's')
    name.pop_back();
  return "Poet" + name;
}

InputParameters
inputParameters(const BlockSyntax & block)
{
  return declareAll(block, false);
}

Parameter
inObject(Parameter parameter)
{
  if (parameter.name == "type")
    parameter.name = "kind";
  return parameter;
}

InputParameters
objectParameters(const BlockSyntax & block)
{
  return declareAll(block, true);
}

std::optional<Value>
givenValue(const Parameter & parameter, const InputParameters & given)
{
  const auto & name = parameter.name;
  if (!given.isParamSetByUser(name))
    return {};
  if (!parameter.choices.empty())
    return Value(std::string(given.get<MooseEnum>(name)));
  if (parameter.meaning == Parameter::Meaning::Database && !given.get<std::string>(name).empty())
    return Value(databasePath(given.get<std::string>(name), given, name));

  Value found;
  withMooseType(parameter,
                [&](const auto & value, auto as)
                {
                  using T = std::decay_t<decltype(value)>;
                  found.emplace<T>(converted<T>(given.get<typename decltype(as)::Type>(name)));
                });
  return found;
}
} // namespace poet
