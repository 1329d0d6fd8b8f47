#pragma once

#include <string>

class MooseApp;

namespace poet
{
/**
 * What "${expression}" would give in a parameter of the input, by MOOSE's own evaluation. The
 * variables that it reads then count as used. Throws Error.
 * @param parameter  the full path of one that the input sets
 */
std::string
evaluateAt(MooseApp & app, const std::string & parameter, const std::string & expression);
} // namespace poet
