#include "reactor/basic/BasicExpressionParser.h"

#include "reactor/basic/BasicKeywords.h"

#include <algorithm>

namespace poet::basic
{
namespace
{
struct BinaryOperator
{
  const char * word;
  int precedence;
  Op op;
  unsigned relation = 0;
};

constexpr BinaryOperator binary_operators[] = {{"OR", 0, Op::Or},
                                               {"XOR", 0, Op::Xor},
                                               {"AND", 1, Op::And},
                                               {"=", 2, Op::Compare, Equal},
                                               {"<", 2, Op::Compare, Less},
                                               {">", 2, Op::Compare, Greater},
                                               {"<=", 2, Op::Compare, Less | Equal},
                                               {">=", 2, Op::Compare, Greater | Equal},
                                               {"<>", 2, Op::Compare, Less | Greater},
                                               {"+", 3, Op::Add},
                                               {"-", 3, Op::Subtract},
                                               {"*", 4, Op::Multiply},
                                               {"/", 4, Op::Divide},
                                               {"MOD", 4, Op::Modulo},
                                               {"^", 5, Op::Power}};

/// An operand of AND, OR or XOR. Its truncation is an operation of its own, as it is a kink.
Expression
truncated(Expression value)
{
  if (value.kind == Expression::Kind::Operation && isStepwise(value.op))
    return value;
  return Expression::operation(Op::Truncate, std::move(value));
}
} // namespace

bool
ExpressionParser::accept(const char * word)
{
  const bool found = peek().is(word);
  _at += found;
  return found;
}

void
ExpressionParser::expect(const char * word)
{
  if (!accept(word))
    throw SyntaxError{};
}

Expression
ExpressionParser::typed(Expression value, bool text)
{
  if (value.text != text)
    throw SyntaxError{};
  return value;
}

bool
ExpressionParser::atVariable() const
{
  return peek().kind == Token::Kind::Word && !isKeyword(peek().text);
}

Expression
ExpressionParser::variable()
{
  if (!atVariable())
    throw SyntaxError{};
  const std::string & name = _listing.tokens[_at++].text;
  const auto [known, added] = _variables.emplace(name, _variable_count);
  _variable_count += added;
  Expression result = Expression::scalar(known->second);
  result.text = name.back() == '$';
  if (accept("("))
  {
    do
      result.operands.push_back(Expression::rounded(number()));
    while (accept(","));
    expect(")");
  }
  return result;
}

Expression
ExpressionParser::binary(int precedence)
{
  Expression left = factor();
  for (;;)
  {
    const auto found = std::find_if(std::begin(binary_operators),
                                    std::end(binary_operators),
                                    [&](const auto & known) { return peek().is(known.word); });
    if (found == std::end(binary_operators) || found->precedence < precedence)
      return left;
    ++_at;
    const Op op = found->op;
    // Only ^ groups from the right
    Expression right = typed(binary(found->precedence + (op != Op::Power)), left.text);
    if (left.text && op != Op::Add && op != Op::Compare)
      throw SyntaxError{};
    if (op == Op::Compare)
      left = Expression::comparison(found->relation, std::move(left), std::move(right));
    else if (isStepwise(op))
      left = Expression::operation(op, truncated(std::move(left)), truncated(std::move(right)));
    else
      left = Expression::operation(op, std::move(left), std::move(right));
  }
}

// Signs and functions bind more tightly than ^, so that -2^2 is 4
Expression
ExpressionParser::factor()
{
  const Token & token = peek();
  if (token.kind == Token::Kind::Number)
    return Expression::constant(_listing.tokens[_at++].number);
  if (token.kind == Token::Kind::String)
  {
    Expression result;
    result.kind = Expression::Kind::String;
    result.text = true;
    result.name = _listing.tokens[_at++].text;
    return result;
  }
  if (accept("("))
  {
    Expression result = expression();
    expect(")");
    return result;
  }
  if (accept("+"))
    return typed(factor(), false);
  if (accept("-"))
    return Expression::operation(Op::Negate, typed(factor(), false));
  if (accept("NOT"))
    return Expression::operation(
        Op::Xor, Expression::rounded(typed(factor(), false)), Expression::constant(-1));
  if (const Signature * signature = findFunction(token.text))
  {
    ++_at;
    return call(*signature);
  }
  return variable();
}

Expression
ExpressionParser::call(const Signature & signature)
{
  if (signature.kind == Expression::Kind::Unsupported)
    throw Refusal{signature.name};
  Expression result;
  result.kind = signature.kind;
  result.text = signature.text;
  result.name = signature.name;
  result.op = signature.op;

  const char * letter = signature.arguments.c_str();
  const bool bracketed = *letter == '(';
  if (bracketed)
    expect("(");
  bool optional = false;
  for (letter += bracketed; *letter; letter += letter[1] != '*')
  {
    optional |= *letter == '|';
    letter += *letter == '|';
    if (optional && peek().is(")"))
      break;
    if (!result.operands.empty())
      expect(",");
    Expression argument = typed(bracketed ? expression() : factor(), *letter == 't');
    result.operands.push_back(*letter == 'i' ? Expression::rounded(std::move(argument))
                                             : std::move(argument));
  }
  if (bracketed && peek().is(","))
    throw Refusal{signature.name + " with more than " + std::to_string(result.operands.size()) +
                  (result.operands.size() == 1 ? " argument" : " arguments")};
  if (bracketed)
    expect(")");
  return result;
}
} // namespace poet::basic
