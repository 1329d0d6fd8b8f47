#pragma once

#include "model/Settings.h"

class FEProblemBase;
class PoetMultiphysics;

namespace poet
{
constexpr const char * no_adaptivity =
    "POET does not support mesh adaptivity: each element holds a chemical state that cannot be "
    "split or merged. Remove the [Adaptivity] block, and refine the mesh beforehand, in [Mesh].";

/**
 * Throws Error for a setting of MOOSE with which POET's results would be wrong
 * @param multiphysics  null if there is no such block
 */
void refuseUnsupported(FEProblemBase & problem,
                       const Settings & settings,
                       const PoetMultiphysics * multiphysics);
} // namespace poet
