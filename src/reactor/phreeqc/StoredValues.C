#include "reactor/phreeqc/StoredValues.h"

#include "model/Text.h"
#include "reactor/basic/Basic.h"
#include "reactor/basic/BasicSyntax.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <set>

namespace poet
{
namespace
{
using basic::Expression;
using basic::Op;
using basic::ParsedProgram;
using Verb = basic::Statement::Kind;

/// Subscripts; those that are computed have no value
using Key = std::vector<std::optional<double>>;
using Keys = std::set<Key>;

const std::string called_prefix = "calculate_values ";

std::optional<double>
fixedValueOf(const Expression & value)
{
  if (value.kind == Expression::Kind::Number)
    return value.number;
  if (value.kind != Expression::Kind::Operation)
    return {};
  const auto a = fixedValueOf(value.operands.front()), b = fixedValueOf(value.operands.back());
  if (a && b && value.op == Op::Add)
    return *a + *b;
  if (a && value.op == Op::Negate)
    return -*a;
  if (a && value.op == Op::Floor)
    return std::floor(*a);
  return {};
}

Key
keyOf(const std::vector<Expression> & operands, int first)
{
  Key key;
  std::transform(operands.begin() + first, operands.end(), std::back_inserter(key), fixedValueOf);
  return key;
}

bool
mayBeSame(const Key & a, const Key & b)
{
  return std::equal(a.begin(),
                    a.end(),
                    b.begin(),
                    b.end(),
                    [](const auto & x, const auto & y) { return !x || !y || *x == *y; });
}

/// Where a statement may go on. A FOR or WHILE is taken to run its body.
std::vector<int>
successors(const ParsedProgram & program, int at)
{
  const auto & statement = program.statements[at];
  std::vector<int> next;
  switch (statement.kind)
  {
    case Verb::End:
    case Verb::Fail:
      return {};
    case Verb::If:
      return {at + 1, statement.target};
    case Verb::Jump:
      return {statement.target};
    case Verb::Goto:
      for (const auto & [number, line] : program.lines)
        if (const auto aim = fixedValueOf(statement.operands[0]);
            !aim || *aim == static_cast<double>(number))
          next.push_back(line.statement);
      return next;
    case Verb::Return:
      for (const auto & other : program.statements)
        if (other.kind == Verb::Gosub)
          next.push_back(other.target);
      return next;
    default:
      return {at + 1};
  }
}

/// Leaves in `known` what `more` has too, and tells whether it has changed
bool
narrow(std::optional<Keys> & known, const Keys & more)
{
  Keys both;
  for (const auto & key : more)
    if (!known || known->count(key))
      both.insert(key);
  const bool changed = known != both;
  known = std::move(both);
  return changed;
}

class Search
{
public:
  Search(const std::vector<BasicProgram> & programs, const std::vector<BasicProgram> & others)
  {
    for (const auto & program : programs)
      notePuts(_parsed[lowerCase(program.name)] = basic::parseProgram(program.name, program.text),
               true);
    for (const auto & program : others)
      notePuts(basic::parseProgram(program.name, program.text), false);
  }

  /// What is sure to have been stored at a program's end, given that at its start
  Keys follow(const std::string & name, const Keys & stored)
  {
    const auto known = _parsed.find(lowerCase(name));
    if (known == _parsed.end() || !_open.insert(known->first).second)
      return stored;
    const auto & program = known->second;
    std::vector<std::optional<Keys>> before(program.statements.size());
    std::optional<Keys> at_end;
    before[0] = stored;
    for (std::vector<int> pending{0}; !pending.empty();)
    {
      const int at = pending.back();
      pending.pop_back();
      const Keys after = execute(program, program.statements[at], before[at].value_or(Keys()));
      if (program.statements[at].kind == Verb::End)
        narrow(at_end, after);
      for (const int next : successors(program, at))
        if (next >= 0 && narrow(before[next], after))
          pending.push_back(next);
    }
    _open.erase(known->first);
    return at_end.value_or(stored);
  }

  std::string finding;

private:
  /// A constant that another program stores is the same in every step
  void notePuts(const ParsedProgram & program, bool also_constants)
  {
    for (const auto & statement : program.statements)
      if (statement.kind == Verb::Put && (also_constants || !fixedValueOf(statement.operands[0])))
        _writers.emplace(keyOf(statement.operands, 1), program.name);
  }

  Keys execute(const ParsedProgram & program, const basic::Statement & statement, Keys stored)
  {
    for (const auto & operand : statement.operands)
      checkReads(program.name, operand, stored);
    if (statement.kind == Verb::Put)
      stored.insert(keyOf(statement.operands, 1));
    if (statement.kind == Verb::Call)
      return follow(called_prefix + statement.operands[1].name, stored);
    return stored;
  }

  void checkReads(const std::string & reader, const Expression & value, const Keys & stored)
  {
    for (const auto & operand : value.operands)
      checkReads(reader, operand, stored);
    if (value.kind != Expression::Kind::Function || (value.name != "GET" && value.name != "EXISTS"))
      return;
    const Key key = keyOf(value.operands, 0);
    const auto writer = std::find_if(_writers.begin(),
                                     _writers.end(),
                                     [&](const auto & put) { return mayBeSame(put.first, key); });
    if (!finding.empty() || writer == _writers.end() ||
        std::any_of(
            stored.begin(), stored.end(), [&](const Key & put) { return mayBeSame(put, key); }))
      return;
    std::vector<std::string> subscripts;
    for (const auto & subscript : key)
      subscripts.push_back(subscript ? numberText(*subscript) : "...");
    finding = reader + " reads " + value.name + "(" + join(subscripts, ",") + ") before " +
              writer->second + " is sure to have stored it with PUT";
  }

  std::map<std::string, ParsedProgram> _parsed; ///< by name in lower case
  std::map<Key, std::string> _writers;
  std::set<std::string> _open;
};
} // namespace

std::string
findMemory(const std::vector<BasicProgram> & programs, const std::vector<BasicProgram> & others)
{
  try
  {
    Search search(programs, others);
    Keys stored;
    for (const auto & program : programs)
      if (lowerCase(program.name).rfind(called_prefix, 0) != 0)
        stored = search.follow(program.name, stored);
    return search.finding;
  }
  catch (const BasicUnsupported & unreadable)
  {
    return std::string("The use of PUT and GET cannot be followed, for ") + unreadable.what();
  }
}
} // namespace poet
