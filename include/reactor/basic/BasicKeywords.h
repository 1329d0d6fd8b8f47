#pragma once

#include "reactor/basic/BasicSyntax.h"

namespace poet::basic
{
/// How a function is written and what it gives
struct Signature
{
  Expression::Kind kind = Expression::Kind::Cell;
  /**
   * A letter for each argument: n for a number, i for one that is rounded, t for a text. They are
   * in brackets if "(" comes first; those after "|" may be left out; "*" repeats the last.
   */
  std::string arguments;
  bool text = false; ///< whether it gives a text
  Op op = Op::Move;  ///< of an Operation
  std::string name;  ///< one for all its spellings
};

/// The function that a word in upper case names, or null
const Signature * findFunction(const std::string & word);

/// Whether a word in upper case cannot name a variable
bool isKeyword(const std::string & word);
} // namespace poet::basic
