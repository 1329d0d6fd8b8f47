#pragma once

#include "reactor/phreeqc/InputValues.h"

#include <string>
#include <vector>

namespace poet
{
/// One of PHREEQC's logical lines, without its comment
struct PhreeqcLine
{
  std::string text;
  std::string keyword; ///< of the block that holds it, in PHREEQC's main spelling
  std::string place;   ///< "file:line"
};
using PhreeqcText = std::vector<PhreeqcLine>;

/**
 * Reads a PHREEQC file with all that it includes, however it was saved. Checking the syntax is left
 * to PHREEQC.
 * @param parameter  the input parameter that named the file, for Error
 * @param files  if given, gains the name of each file that was read
 * @param value_of  for "${...}"; without it, that stays as it is
 */
PhreeqcText readPhreeqcFile(const std::string & file,
                            const std::string & parameter,
                            std::vector<std::string> * files = nullptr,
                            const ValueOf & value_of = {});

/// Reads a database, given as a path or as the name of one that comes with PhreeqcRM
PhreeqcText readDatabase(const std::string & name,
                         const std::string & parameter,
                         std::vector<std::string> * files = nullptr,
                         const ValueOf & value_of = {});

/// Takes out the blocks that only the desktop program can use, and returns a note on each kind
std::vector<std::string> removeDesktopBlocks(PhreeqcText & text, const std::string & database);

/// Whether a keyword's block defines how things react, rather than how much there is of them
bool definesChemistry(const std::string & keyword);

std::string joinLines(const PhreeqcText & text);
} // namespace poet
