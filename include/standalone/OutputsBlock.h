#pragma once

#include "output/OutputOptions.h"
#include "standalone/Input.h"
#include "standalone/SyntaxTree.h"

#include <cstdint>
#include <string>
#include <vector>

namespace poet
{
struct ExodusOutput
{
  std::string file;
  bool nodal = false;
  unsigned int interval = 1;
  bool initial = true, each_step = true, at_end = false;

  bool isDue(std::int64_t step, bool last) const
  {
    return (last && at_end) || (step == 0 ? initial : each_step && step % interval == 0);
  }
};

/// MOOSE's [Outputs]
struct OutputsBlock
{
  /// @param stem  the input file without its extension
  OutputsBlock(Input & input, const std::string & stem);
  static SyntaxTree syntax();

  OutputOptions recorder;
  std::vector<ExodusOutput> exodus;
  bool console = true;
};
} // namespace poet
