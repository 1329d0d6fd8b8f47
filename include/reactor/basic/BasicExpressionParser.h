#pragma once

#include "reactor/basic/BasicLexer.h"
#include "reactor/basic/BasicSyntax.h"

namespace poet::basic
{
struct Signature;

/// Reads expressions from a listing, and numbers its variables
class ExpressionParser
{
protected:
  /// Thrown where PHREEQC would report an error of syntax or of type
  struct SyntaxError
  {
  };
  /// Thrown for valid BASIC that cannot be compiled
  struct Refusal
  {
    std::string construct;
  };

  explicit ExpressionParser(Listing listing) : _listing(std::move(listing)) {}

  const Token & peek() const { return _listing.tokens[_at]; }
  bool accept(const char * word);
  void expect(const char * word);

  Expression expression() { return binary(0); }
  Expression number() { return typed(expression(), false); }
  static Expression typed(Expression value, bool text);
  /// With its subscripts, if it has any
  Expression variable();
  bool atVariable() const;
  /// A variable that the program cannot name
  Expression hiddenVariable() { return Expression::scalar(_variable_count++); }

  const Listing _listing;
  std::size_t _at = 0; ///< the next token
  int _variable_count = 0;

private:
  Expression binary(int precedence);
  Expression factor();
  Expression call(const Signature & signature);

  std::map<std::string, int> _variables;
};
} // namespace poet::basic
