#pragma once

#include <map>
#include <string>
#include <vector>

namespace poet::basic
{
struct Token
{
  enum class Kind
  {
    Word,   ///< a keyword or a variable, in upper case
    Number, ///< without a sign
    String, ///< without its quotes
    Sign,   ///< an operator or a punctuation mark; square brackets become round ones
    EndOfLine
  };
  Kind kind = Kind::EndOfLine;
  std::string text;
  double number = 0;

  bool is(const char * word) const { return kind != Kind::String && text == word; }
};

/// A program's lines in the order of their numbers. REM is the last token of its line.
struct Listing
{
  std::vector<Token> tokens;
  std::map<long, std::size_t> lines; ///< the first token of each
};

/**
 * A later line replaces an earlier one of the same number.
 * @param name  of the program, for messages
 * @throws BasicUnsupported for a line without a number, or with an open quote or bracket
 */
Listing readListing(const std::string & name, const std::string & text);
} // namespace poet::basic
