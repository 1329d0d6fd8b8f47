#include "parallel/PlacedError.h"

#include "parallel/Collective.h"

#include <limits>
#include <optional>

namespace poet
{
void
togetherInOrder(MPI_Comm comm, const std::function<void()> & work)
{
  std::optional<PlacedError> own;
  together(comm,
           [&]
           {
             try
             {
               work();
             }
             catch (const PlacedError & error)
             {
               own = error;
             }
           });
  std::int64_t first = own ? own->place : std::numeric_limits<std::int64_t>::max();
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, comm);
  together(comm,
           [&]
           {
             if (own && own->place == first)
               throw Error(own->what());
           });
}
} // namespace poet
