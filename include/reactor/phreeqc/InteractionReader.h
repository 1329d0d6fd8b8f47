#pragma once

#include "reactor/equations/IonInteraction.h"
#include "reactor/equations/PengRobinson.h"

class Phreeqc;
class phase;
class species;

namespace poet
{
/// The equation of state of `gases`, in their order. Throws std::runtime_error if one of them has
/// no critical point.
PengRobinson readPengRobinson(Phreeqc & phreeqc, const std::vector<const phase *> & gases);

/// The model for `solutes`, the aqueous species without H2O and e-, in their order. Null if the
/// database has neither PITZER nor SIT. Throws std::runtime_error for what it cannot reproduce.
std::unique_ptr<IonInteraction> readIonInteraction(Phreeqc & phreeqc,
                                                   const std::vector<const species *> & solutes);
} // namespace poet
