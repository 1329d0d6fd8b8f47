#include "reactor/basic/BasicLexer.h"

#include "reactor/basic/Basic.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

namespace poet::basic
{
namespace
{
/// PHREEQC ignores the rest of a longer name
constexpr std::size_t significant_letters = 20;

/// Reads the token at `at`, and moves past it. An open quote moves past the end of the line.
Token
readToken(const std::string & line, std::size_t & at)
{
  const std::size_t start = at++;
  const auto first = static_cast<unsigned char>(line[start]);
  if (first == '"' || first == '\'')
  {
    at = std::min(line.find(line[start], at), line.size()) + 1;
    return {Token::Kind::String, line.substr(start + 1, at - start - 2)};
  }
  if (std::isalpha(first))
  {
    while (std::isalnum(static_cast<unsigned char>(line[at])) || line[at] == '_' || line[at] == '$')
      ++at;
    std::string word = line.substr(start, std::min(at - start, significant_letters));
    for (char & c : word)
      c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    if (word == "REM")
      at = line.size();
    return {Token::Kind::Word, word};
  }
  if (std::isdigit(first) || first == '.')
  {
    char * end = nullptr;
    const double number = std::strtod(&line[start], &end);
    if (end != &line[start])
    {
      at = end - line.data();
      return {Token::Kind::Number, "", number};
    }
  }
  if (first == '?')
    return {Token::Kind::Word, "PRINT"};
  if (first == '[' || first == ']')
    return {Token::Kind::Sign, first == '[' ? "(" : ")"};
  if (const auto pair = line.substr(start, 2); pair == "<=" || pair == ">=" || pair == "<>")
    ++at;
  return {Token::Kind::Sign, line.substr(start, at - start)};
}
} // namespace

Listing
readListing(const std::string & name, const std::string & text)
{
  const char * const blanks = " \t\r";
  std::map<long, std::vector<Token>> lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1)
  {
    end = std::min(text.find_first_of(";\n", start), text.size());
    std::string line = text.substr(start, end - start);
    line.erase(0, line.find_first_not_of(blanks));
    const auto refuse = [&](const std::string & reason)
    { throw BasicUnsupported(name + " has " + reason + ": " + line); };

    long number = 0;
    std::size_t at = std::min(line.find_first_not_of("0123456789"), line.size());
    std::from_chars(line.data(), line.data() + at, number);
    std::vector<Token> tokens;
    int depth = 0;
    while ((at = line.find_first_not_of(blanks, at)) != std::string::npos)
    {
      tokens.push_back(readToken(line, at));
      depth += tokens.back().is("(") - tokens.back().is(")");
      if (at > line.size())
        refuse("a line with an open quote");
    }
    if (depth != 0)
      refuse("a line whose brackets do not match");
    if (tokens.empty())
      lines.erase(number);
    else if (number > 0)
      lines[number] = std::move(tokens);
    else if (!tokens[0].is("REM"))
      refuse("a line without a number");
  }

  Listing listing;
  for (const auto & [number, tokens] : lines)
  {
    listing.lines[number] = listing.tokens.size();
    listing.tokens.insert(listing.tokens.end(), tokens.begin(), tokens.end());
    listing.tokens.emplace_back();
  }
  return listing;
}
} // namespace poet::basic
