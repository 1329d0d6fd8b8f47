#pragma once

#include "model/Syntax.h"

#include "InputParameters.h"

#include <optional>
#include <string>

// The engine's declarations of its parameters, in MOOSE's terms
namespace poet
{
/// The block of this name under [ReactiveTransport]
const BlockSyntax & blockNamed(const std::string & name);

/// The UserObject that stands for a block: "PoetFlow" for [Flow], "PoetZone" for each of [Zones]
std::string objectType(const BlockSyntax & block);

/// A block's parameters, with their types, defaults and help
InputParameters inputParameters(const BlockSyntax & block);

/// A UserObject's `type` is its class, so there a block's parameter of that name is called `kind`
Parameter inObject(Parameter parameter);
InputParameters objectParameters(const BlockSyntax & block);

/// What the user gave for a parameter, if anything, in parameters that inputParameters() declared
std::optional<Value> givenValue(const Parameter & parameter, const InputParameters & given);
} // namespace poet
