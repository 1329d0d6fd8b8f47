#pragma once

#include "model/Error.h"

#include <mpi.h>

#include <cstdint>
#include <functional>

namespace poet
{
/// An error at some place of what the ranks check together, such as a line or a cell's id
class PlacedError : public Error
{
public:
  PlacedError(std::int64_t where, const std::string & message) : Error(message), place(where) {}

  std::int64_t place;
};

/// As together(), but of several PlacedErrors every rank throws that of the first place. So the
/// message does not depend on the number of ranks.
void togetherInOrder(MPI_Comm comm, const std::function<void()> & work);
} // namespace poet
