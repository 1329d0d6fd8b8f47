#include "reactor/basic/BasicExpressionParser.h"

#include <algorithm>

namespace poet::basic
{
namespace
{
bool
callsValue(const Expression & value)
{
  return (value.kind == Expression::Kind::Function && value.name == "CALC_VALUE") ||
         std::any_of(value.operands.begin(), value.operands.end(), callsValue);
}

/// Turns a listing into a flat list of simple statements
class StatementParser : ExpressionParser
{
public:
  using Kind = Statement::Kind;

  StatementParser(const std::string & name, const std::string & text)
    : ExpressionParser(readListing(name, text))
  {
    _program.name = name;
  }

  ParsedProgram parse()
  {
    for (const auto & [number, first] : _listing.lines)
    {
      _line = number;
      _program.lines[number] = {size(), static_cast<int>(_program.data.size())};
      for (_at = first; peek().kind != Token::Kind::EndOfLine;)
        if (!accept(":"))
          guardedStatement();
    }
    _starts[_listing.tokens.size()] = size();
    add(Kind::End);
    for (const auto & [statement, token] : _targets)
      _program.statements[statement].target = _starts.lower_bound(token)->second;
    _program.variables = _variable_count;
    return std::move(_program);
  }

private:
  int size() const { return static_cast<int>(_program.statements.size()); }

  bool endsStatement(std::size_t at) const
  {
    const Token & token = _listing.tokens[at];
    return token.kind == Token::Kind::EndOfLine || token.is(":") || token.is("ELSE");
  }
  bool atEnd() const { return endsStatement(_at); }
  std::size_t endOfStatement(std::size_t at) const
  {
    while (!endsStatement(at))
      ++at;
    return at;
  }
  std::size_t endOfLine() const
  {
    std::size_t at = _at;
    while (_listing.tokens[at].kind != Token::Kind::EndOfLine)
      ++at;
    return at;
  }

  /// The first `close` before `end` that no `open` pairs with, or else `end`
  std::size_t matching(const char * open, const char * close, std::size_t end) const
  {
    int depth = 0;
    for (std::size_t at = _at; at < end; ++at)
      if ((depth += _listing.tokens[at].is(open) - _listing.tokens[at].is(close)) < 0)
        return at;
    return end;
  }

  /// Loops of this counter and loops of others are paired apart
  std::size_t matchingNext(const std::string & counter) const
  {
    const auto & tokens = _listing.tokens;
    int own = 0, others = 0;
    for (std::size_t at = _at; at + 1 < tokens.size(); ++at)
    {
      int & depth = tokens[at + 1].is(counter.c_str()) ? own : others;
      if ((depth += tokens[at].is("FOR") - tokens[at].is("NEXT")) < 0)
        return at;
    }
    return tokens.size();
  }

  /// Moves CALC_VALUE into statements of its own. GET moves too, as the call may PUT.
  void hoistCalls(Expression & value)
  {
    for (auto & operand : value.operands)
      hoistCalls(operand);
    if (value.kind != Expression::Kind::Function)
      return;
    const bool call = value.name == "CALC_VALUE";
    if (!call && value.name != "GET" && value.name != "EXISTS")
      return;
    const Expression result = hiddenVariable();
    _program.statements.push_back(
        {call ? Kind::Call : Kind::Assign, {result, call ? value.operands[0] : value}, -1, _line});
    value = result;
  }

  void add(Kind kind, std::vector<Expression> operands = {})
  {
    if (std::any_of(operands.begin(), operands.end(), callsValue))
      for (auto & operand : operands)
        hoistCalls(operand);
    _program.statements.push_back({kind, std::move(operands), -1, _line});
  }

  /// Makes the first statement from this token on the target of the last one added
  void aimAt(std::size_t token) { _targets.emplace_back(size() - 1, token); }
  void aimPast(std::size_t closing)
  {
    if (closing < _listing.tokens.size())
      aimAt(endOfStatement(closing));
  }

  void guardedStatement()
  {
    _starts[_at] = size();
    try
    {
      statement();
    }
    catch (const SyntaxError &)
    {
      add(Kind::Fail);
      _at = endOfStatement(_at);
    }
    catch (const Refusal & refusal)
    {
      Expression construct;
      construct.name = refusal.construct;
      add(Kind::Unsupported, {construct});
      _at = endOfStatement(_at);
    }
  }

  void statement()
  {
    const bool in_branch =
        _at > 0 && (_listing.tokens[_at - 1].is("THEN") || _listing.tokens[_at - 1].is("ELSE"));
    if (accept("IF"))
    {
      add(Kind::If, {number()});
      expect("THEN");
      aimAt(matching("IF", "ELSE", endOfLine()) + 1);
    }
    else if (accept("ELSE"))
    {
      add(Kind::Jump);
      aimAt(endOfLine());
    }
    else if (accept("GOTO") || (in_branch && peek().kind == Token::Kind::Number))
      jump(false);
    else if (accept("GOSUB"))
      jump(true);
    else if (accept("PRINT") || accept("PUT$") || accept("REM"))
      _at = endOfStatement(_at);
    else
    {
      wholeStatement();
      if (!atEnd())
        throw SyntaxError{};
    }
  }

  /// Those after which nothing may be left
  void wholeStatement()
  {
    if (atVariable() || accept("LET"))
    {
      Expression target = variable();
      expect("=");
      Expression value = typed(expression(), target.text);
      add(Kind::Assign, {std::move(target), std::move(value)});
    }
    else if (accept("SAVE"))
      values(Kind::Save);
    else if (accept("PUNCH"))
      values(Kind::Punch);
    else if (accept("PUT"))
      put();
    else if (accept("FOR"))
      forLoop();
    else if (accept("NEXT"))
      atEnd() ? add(Kind::Next) : add(Kind::Next, {variable()});
    else if (accept("WHILE"))
    {
      add(Kind::While);
      aimPast(matching("WHILE", "WEND", _listing.tokens.size()));
      add(Kind::WhileTest, {atEnd() ? Expression::constant(1) : number()});
    }
    else if (accept("WEND"))
      add(Kind::Wend, {atEnd() ? Expression::constant(0) : number()});
    else if (accept("ON"))
      computedJump();
    else if (accept("RETURN"))
      add(Kind::Return);
    else if (accept("END"))
      add(Kind::End);
    else if (accept("DIM"))
      variables(Kind::Dim);
    else if (accept("ERASE"))
      variables(Kind::Erase);
    else if (accept("READ"))
      variables(Kind::Read);
    else if (accept("DATA"))
      data();
    else if (accept("RESTORE"))
      atEnd() ? add(Kind::Restore) : add(Kind::Restore, {Expression::rounded(number())});
    else if (peek().kind == Token::Kind::Word && !peek().is("STOP"))
      throw Refusal{"the statement " + peek().text};
    else
      throw SyntaxError{};
  }

  void jump(bool returns)
  {
    if (returns)
    {
      add(Kind::Gosub);
      aimAt(endOfStatement(_at));
    }
    add(Kind::Goto, {Expression::rounded(number())});
    _at = endOfStatement(_at);
  }

  void computedJump()
  {
    const Expression choice = hiddenVariable();
    add(Kind::Assign, {choice, Expression::rounded(number())});
    if (accept("GOSUB"))
    {
      add(Kind::Gosub); // PHREEQC notes the way back even if no line is chosen
      aimAt(endOfStatement(_at));
    }
    else
      expect("GOTO");
    for (int i = 1; !atEnd(); ++i)
    {
      if (peek().kind != Token::Kind::Number)
        throw Refusal{"ON with a computed line number"};
      add(Kind::If, {Expression::comparison(Equal, choice, Expression::constant(i))});
      _program.statements.back().target = size() + 1;
      add(Kind::Goto, {Expression::rounded(Expression::constant(_listing.tokens[_at++].number))});
      if (!atEnd() && !accept(","))
        throw Refusal{"ON with a computed line number"};
    }
  }

  void forLoop()
  {
    const std::string & name = peek().text;
    const Expression counter = typed(variable(), false);
    if (!counter.operands.empty())
      throw Refusal{"an array as the counter of FOR"};
    const Expression limit = hiddenVariable(), step = hiddenVariable();
    expect("=");
    add(Kind::Assign, {counter, number()});
    expect("TO");
    add(Kind::Assign, {limit, number()});
    add(Kind::Assign, {step, accept("STEP") ? number() : Expression::constant(1)});
    add(Kind::For, {counter, limit, step});
    aimPast(matchingNext(name));
  }

  void values(Kind kind)
  {
    while (!atEnd())
      if (!accept(","))
        add(kind, {kind == Kind::Save ? number() : expression()});
  }

  void variables(Kind kind)
  {
    do
      add(kind, {variable()});
    while (accept(",") && !atEnd());
  }

  void put()
  {
    expect("(");
    std::vector<Expression> operands{number()};
    while (accept(","))
      operands.push_back(Expression::rounded(number()));
    expect(")");
    add(Kind::Put, std::move(operands));
  }

  /// What cannot be read is an error only for the READ that gets to it
  void data()
  {
    try
    {
      if (!atEnd())
        do
          _program.data.push_back(expression());
        while (accept(","));
    }
    catch (const SyntaxError &)
    {
      _program.data.emplace_back().kind = Expression::Kind::Unsupported;
    }
    catch (const Refusal &)
    {
      _program.data.emplace_back().kind = Expression::Kind::Unsupported;
    }
    _at = endOfStatement(_at);
  }

  ParsedProgram _program;
  long _line = 0;
  std::map<std::size_t, int> _starts;                ///< the statement that starts at a token
  std::vector<std::pair<int, std::size_t>> _targets; ///< statements, and the tokens they go to
};
} // namespace

ParsedProgram
parseProgram(const std::string & name, const std::string & text)
{
  return StatementParser(name, text).parse();
}
} // namespace poet::basic
