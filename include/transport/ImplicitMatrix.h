#pragma once

#include "parallel/Domain.h"
#include "transport/Additions.h"

#include <vector>

namespace poet
{
/// The matrix of an implicit substep of diffusion, as LinearSystem and RowSystem take it
struct ImplicitMatrix
{
  /**
   * Collective
   * @param conductance  the implicit part of each face's, in m3/s
   * @param fixed        cells that are held, and so coupled to no other; may be null
   */
  ImplicitMatrix(Domain & domain,
                 const std::vector<double> & water,
                 double substep,
                 const std::vector<double> & conductance,
                 const std::vector<Additions::Entry> * fixed);

  std::vector<double> diagonal, coupling;
};
} // namespace poet
