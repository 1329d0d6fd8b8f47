#include "reactor/phreeqc/NumberCheck.h"

#include "model/Error.h"
#include "model/PlainText.h"
#include "model/Text.h"

#include <Keywords.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <set>
#include <sstream>

namespace poet
{
namespace
{
constexpr std::size_t most_lines = 20;

bool
isDigit(char c)
{
  return std::isdigit(static_cast<unsigned char>(c)) != 0;
}

/// What PHREEQC drops of a word that is meant as a number; "" if nothing, or if it is none
std::string
droppedOf(std::string word)
{
  // Word processors and spreadsheets write a minus sign, or one of two dashes
  for (const char * dash : {"\xE2\x88\x92", "\xE2\x80\x93", "\xE2\x80\x94", "\x96"})
    if (word.rfind(dash, 0) == 0 && word.find_first_of("0123456789") != std::string::npos)
      return word;
  if (const auto star = word.find('*'); star != std::string::npos && isDigit(word[0]))
    word.erase(0, star + 1); // 3*0.5 is three values
  const auto first = word.find_first_not_of("+-.,");
  if (first == std::string::npos || !isDigit(word[first]))
    return "";
  char * end = nullptr;
  static_cast<void>(std::strtod(word.c_str(), &end));
  const std::string rest = end;
  return rest == "," || rest == "." ? "" : rest;
}

/// Whether a word can only be a mistyped number, even where "2H2O" and "3-7" have a meaning
bool
isMistyped(const std::string & word)
{
  const std::string rest = droppedOf(word);
  if (rest.empty() || (rest[0] == '-' && isDigit(rest[1])))
    return false;
  return std::none_of(word.begin(),
                      word.end(),
                      [](char c)
                      {
                        return std::isalpha(static_cast<unsigned char>(c)) &&
                               std::string("eEdD").find(c) == std::string::npos;
                      }) &&
         (isDigit(word.back()) || word.back() == 'e');
}

std::string
misreadWord(const PhreeqcLine & line)
{
  // In these, each word that starts as a number is one
  static const std::set<std::string> of_amounts{"SOLUTION",
                                                "EQUILIBRIUM_PHASES",
                                                "EXCHANGE",
                                                "SURFACE",
                                                "GAS_PHASE",
                                                "SOLID_SOLUTIONS",
                                                "KINETICS",
                                                "MIX",
                                                "REACTION",
                                                "REACTION_TEMPERATURE",
                                                "REACTION_PRESSURE",
                                                "KNOBS"};
  static const std::set<std::string> of_text{
      "", "TITLE", "RATES", "CALCULATE_VALUES", "USER_PUNCH", "SELECTED_OUTPUT", "END"};
  std::istringstream stream(line.text);
  std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  if (words.empty() || of_text.count(line.keyword) ||
      Keywords::Keyword_search(lowerCase(words[0])) != Keywords::KEY_NONE)
    return "";

  const std::string option = lowerCase(trimmed(words[0], "-"));
  const bool names_isotope = option.rfind("iso", 0) == 0 || lowerCase(words[0]) == "-i";
  const bool is_strict = of_amounts.count(line.keyword) && !names_isotope;
  if (line.keyword == "SOLUTION_SPREAD") // a cell may hold a description
  {
    words.clear();
    std::istringstream cells(line.text);
    for (std::string cell; std::getline(cells >> std::ws, cell, '\t');)
      words.push_back(cell.substr(0, cell.find(' ')));
  }
  if (constexpr std::size_t fields = 5; line.keyword == "SOLUTION_MASTER_SPECIES")
    words.resize(std::min(words.size(), fields)); // PHREEQC reads no more, and stimela.dat has more
  for (const auto & word : words)
    if (is_strict ? !droppedOf(word).empty() : isMistyped(word))
      return word;
  return "";
}
} // namespace

void
refuseMisreadNumbers(const PhreeqcText & text, const std::string & parameter)
{
  std::vector<std::string> lines;
  for (const auto & line : text)
    if (const auto word = misreadWord(line); !word.empty() && lines.size() < most_lines)
      lines.push_back(line.place + ": '" + word + "' in '" + trimmed(line.text) + "'");
  if (!lines.empty())
    throw Error(parameter,
                "PHREEQC would misread these numbers. Write each with a decimal point, a plain '-' "
                "and a blank after it, as in -1.5e-3:\n" +
                    join(lines, "\n"));
}
} // namespace poet
