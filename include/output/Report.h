#pragma once

#include "state/Summary.h"

#include <map>
#include <string>

namespace poet
{
/// How a run ended, and what it cost
struct Report
{
  std::string host;
  std::string status; ///< "finished", "stopped" or "failed"
  std::string cause;  ///< of a stop or a failure
  int ranks = 0;
  std::int64_t cells = 0;
  Summary summary; ///< its seconds include "total" and "output"
  std::map<std::string, long> warnings;
  /// Each zone, and why its cells are not solved from the model's equations; empty if they are
  std::vector<std::pair<std::string, std::string>> obstacles;
  std::string database_file, database_checksum;
  std::vector<std::string> inputs;            ///< the files that were read
  std::map<std::string, std::string> values;  ///< of the PHREEQC file's "${...}"
  std::map<std::string, double> molar_masses; ///< g/mol, of each element
  double tolerance = 0;                       ///< Cache/tolerance
  Spread peak_memory;                         ///< MB
  double final_drain = 0; ///< s of "output" in which the run only waited for its last files

  /// The text of BASE_report.json
  std::string json() const;
  /// A few lines for the screen
  std::string text() const;
};
} // namespace poet
