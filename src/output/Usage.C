#include "output/Usage.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"

#include <fstream>

namespace poet
{
Spread
spreadOf(MPI_Comm comm, double value)
{
  std::vector<double> sum{value}, extremes{-value, value};
  sumAndMaxOver(comm, sum, extremes);
  return {-extremes[0], sum[0] / sizeOf(comm), extremes[1]};
}

double
peakMegabytes()
{
  // The figure of getrusage() survives exec()
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;)
    if (word == "VmHWM:")
      status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}
} // namespace poet
