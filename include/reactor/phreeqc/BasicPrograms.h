#pragma once

#include <map>
#include <string>
#include <vector>

namespace poet
{
/// One of PHREEQC's BASIC programs
struct BasicProgram
{
  std::string name; ///< such as "RATES Calcite"
  std::string text;
};

/// What a sequence of programs depends on beside the cell's own state
struct BasicNeeds
{
  bool clock = false;         ///< TOTAL_TIME
  bool step = false;          ///< the length of the step
  bool stored = false;        ///< values that were PUT
  bool initial_moles = false; ///< M0
  bool properties = false;    ///< densities, molar volumes or viscosities
  std::string refusal;        ///< why their result is no function of the cell; empty if it is one
};

/// Examines programs that run one after the other
/// @param others  that run between steps, and may store what the programs read
BasicNeeds examine(const std::vector<BasicProgram> & programs,
                   const std::vector<BasicProgram> & others = {});

/**
 * A program, after those that it calls with CALC_VALUE.
 * @param callable  the texts of CALCULATE_VALUES, by name
 */
std::vector<BasicProgram> withCalled(const BasicProgram & program,
                                     const std::map<std::string, std::string> & callable);

/// The program with `m0` in place of M0, and `suffix` after the name of each program that it calls
std::string
withInitialMoles(const std::string & program, const std::string & m0, const std::string & suffix);

/// The program without remarks, spacing and case
std::string canonical(const std::string & program);
} // namespace poet
