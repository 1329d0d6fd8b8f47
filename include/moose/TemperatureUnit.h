#pragma once

#include "simulation/Simulation.h"

namespace poet
{
/**
 * Each cell's temperature in degrees Celsius. Throws Error on every rank for one that is plainly in
 * the other unit. Collective.
 * @param is_start  the simulation still has the temperatures of the zones' solutions, to compare
 * with
 */
std::vector<double>
toCelsius(const Simulation & simulation, std::vector<double> given, bool in_kelvin, bool is_start);
} // namespace poet
