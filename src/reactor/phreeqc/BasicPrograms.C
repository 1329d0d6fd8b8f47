#include "reactor/phreeqc/BasicPrograms.h"

#include "model/Text.h"
#include "reactor/phreeqc/StoredValues.h"

#include <algorithm>
#include <cctype>
#include <regex>
#include <set>

namespace poet
{
namespace
{
using Tokens = std::vector<std::string>;

/// Words in lower case, strings with their quotes, and single signs. ";" ends each line.
Tokens
tokenize(const std::string & text)
{
  const auto inWord = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '$'; };
  Tokens tokens;
  for (std::size_t i = 0, end = 0; i < text.size(); i = end)
  {
    end = i + 1;
    if (text[i] == '"' || text[i] == '\'')
    {
      end = std::min(text.find(text[i], end), text.size() - 1) + 1;
      tokens.push_back('"' + text.substr(i + 1, end - i - 2) + '"');
    }
    else if (inWord(text[i]))
    {
      while (end < text.size() && inWord(text[end]))
        ++end;
      if (const auto word = lowerCase(text.substr(i, end - i)); word == "rem")
        end = std::min(text.find_first_of(";\n", end), text.size());
      else
        tokens.push_back(word);
    }
    else if (text[i] == '\n')
      tokens.emplace_back(";");
    else if (!std::isspace(static_cast<unsigned char>(text[i])))
      tokens.emplace_back(1, text[i]);
  }
  return tokens;
}

bool
uses(const std::vector<BasicProgram> & programs, const std::string & word)
{
  return std::any_of(programs.begin(),
                     programs.end(),
                     [&](const BasicProgram & program)
                     {
                       const Tokens tokens = tokenize(program.text);
                       return std::find(tokens.begin(), tokens.end(), word) != tokens.end();
                     });
}

std::string
upperCase(std::string word)
{
  for (char & c : word)
    c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return word;
}

void
addCalled(const BasicProgram & program,
          const std::map<std::string, std::string> & callable,
          std::set<std::string> & seen,
          std::vector<BasicProgram> & programs)
{
  const Tokens tokens = tokenize(program.text);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i)
    if (tokens[i] == "calc_value")
      for (const auto & [name, text] : callable)
      {
        const bool computed_name = tokens[i + 2][0] != '"';
        if ((computed_name || lowerCase(tokens[i + 2]) == '"' + lowerCase(name) + '"') &&
            seen.insert(name).second)
          addCalled({"CALCULATE_VALUES " + name, text}, callable, seen, programs);
      }
  programs.push_back(program);
}
} // namespace

BasicNeeds
examine(const std::vector<BasicProgram> & programs, const std::vector<BasicProgram> & others)
{
  static const std::set<std::string> of_the_grid{"callback",
                                                 "cell_no",
                                                 "cell_pore_volume",
                                                 "cell_porosity",
                                                 "cell_saturation",
                                                 "cell_volume",
                                                 "change_por",
                                                 "change_surf",
                                                 "dist",
                                                 "get_por",
                                                 "porevolume",
                                                 "sim_no",
                                                 "step_no",
                                                 "transport_cell_no",
                                                 "velocity_x",
                                                 "velocity_y",
                                                 "velocity_z"};
  static const std::set<std::string> properties{"diff_c",
                                                "edl",
                                                "edl_species",
                                                "f_visc",
                                                "phase_vm",
                                                "rho",
                                                "sc",
                                                "setdiff_c",
                                                "soln_vol",
                                                "t_sc",
                                                "viscos",
                                                "viscos_0",
                                                "vm"};
  BasicNeeds needs;
  for (const auto & program : programs)
    for (const auto & word : tokenize(program.text))
    {
      needs.clock |= word == "total_time";
      needs.step |= word == "total_time" || word == "sim_time" || word == "kin_time";
      needs.properties |= properties.count(word) > 0;
      if (of_the_grid.count(word) && needs.refusal.empty())
        needs.refusal = program.name + " uses " + upperCase(word) +
                        ", but a cell's reactions may depend only on its own contents, its "
                        "temperature and the time. Give what differs between zones in -parms.";
      needs.stored |= word == "get" || word == "get$" || word == "exists";
      needs.initial_moles |= word == "m0";
    }
  if (!needs.stored || !needs.refusal.empty())
    return needs;
  const auto anyUses = [&](const char * word)
  { return uses(programs, word) || uses(others, word); };
  std::string memory = anyUses("put") ? findMemory(programs, others) : "";
  if (uses(programs, "get$") && anyUses("put$"))
    memory = programs.back().name + " may read with GET$ what PUT$ has stored";
  if (!memory.empty())
    needs.refusal = memory + ", but stored values do not last from one step to the next. Keep such "
                             "a memory as the moles of a kinetic reactant.";
  return needs;
}

std::vector<BasicProgram>
withCalled(const BasicProgram & program, const std::map<std::string, std::string> & callable)
{
  std::set<std::string> seen;
  std::vector<BasicProgram> programs;
  addCalled(program, callable, seen, programs);
  return programs;
}

std::string
withInitialMoles(const std::string & program, const std::string & m0, const std::string & suffix)
{
  static const std::regex piece(R"re((CALC_VALUE\s*\(\s*"[^";]*)"|"[^";]*"|[\w$]+)re",
                                std::regex::icase);
  std::string text, rest = program;
  for (std::smatch match; std::regex_search(rest, match, piece); rest = match.suffix())
  {
    text += match.prefix();
    if (match[1].matched)
      text += match.str(1) + suffix + '"';
    else
      text += lowerCase(match.str()) == "m0" ? m0 : match.str();
  }
  return text + rest;
}

std::string
canonical(const std::string & program)
{
  return join(tokenize(program), " ");
}
} // namespace poet
