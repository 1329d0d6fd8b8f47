#include "reactor/basic/BasicEmitter.h"

#include "reactor/basic/BasicFormulas.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace poet::basic
{
namespace
{
/// Of an array that is used without DIM
constexpr int default_extent = 11;
constexpr std::size_t max_subscripts = 4;
constexpr double max_elements = 1e6;

double
elementCount(const std::vector<int> & extents)
{
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies<>());
}
} // namespace

Emitter::Emitter(const std::vector<BasicSource> & sources, const BasicContext & context)
  : _sources(sources), _context(context)
{
  for (const auto & source : sources)
  {
    _units.push_back(parseProgram(source.name, source.text));
    _parameters.push_back(static_cast<int>(_graph.memory.size()));
    _graph.memory.insert(_graph.memory.end(), source.parameters.begin(), source.parameters.end());
  }
}

void
Emitter::refuse(const std::string & construct) const
{
  const auto & unit = _units[_situation.unit];
  throw BasicUnsupported(unit.name + " uses " + construct + " in line " +
                         std::to_string(unit.statements[std::max(_situation.statement, 0)].line) +
                         ".");
}

int
Emitter::evaluate(const Expression & expression)
{
  switch (expression.kind)
  {
    case Expression::Kind::Number:
      return constant(expression.number);
    case Expression::Kind::Variable:
    {
      const int place = element(expression);
      if (place < 0)
        return read(home(expression.variable));
      const int address = compute(Op::Add, place, arrayStart(expression.variable));
      return compute(Op::Load, address, address);
    }
    case Expression::Kind::Operation:
      return operation(expression);
    case Expression::Kind::Function:
      return function(expression);
    case Expression::Kind::Cell:
      return cell(expression);
    default:
      refuse("DATA that cannot be read");
  }
}

double
Emitter::known(const Expression & expression)
{
  const int result = evaluate(expression);
  if (!_graph.registers.value(result))
    throw NotConstant{&expression};
  return *_graph.registers.value(result);
}

int
Emitter::operation(const Expression & expression)
{
  const auto & operands = expression.operands;
  if (operands[0].text)
    return constant(
        holds(expression.relation, knownText(operands[0]).compare(knownText(operands[1])), 0));
  const int a = evaluate(operands[0]);
  const int b = operands.size() > 1 ? evaluate(operands[1]) : a;
  if (expression.op == Op::And || expression.op == Op::Or)
    return logical(expression.op, a, b);
  return compute(expression.op, a, b, expression.relation);
}

Instruction *
Emitter::condition(int result)
{
  const auto zeroOrOne = [&](int operand)
  {
    const std::optional<double> value = _graph.registers.value(operand);
    return value == 0.0 || value == 1.0 || condition(operand);
  };
  if (!_initial.count(result))
    for (auto & i : _block.code)
      if (i.to == result && (i.op == Op::Compare || ((i.op == Op::And || i.op == Op::Or) &&
                                                     zeroOrOne(i.a) && zeroOrOne(i.b))))
        return &i;
  return nullptr;
}

int
Emitter::logical(Op op, int a, int b)
{
  for (const int operand : {a, b})
    if (Instruction * instruction = condition(operand))
      instruction->relation |= Deferred;
  // If both decide, the first counts. Moles cross a limit less often than a saturation index does.
  if (const Instruction * second = condition(b))
    for (const int operand : {second->a, second->b})
      if (const auto & input = _graph.registers.quantity(operand);
          input && input->function == "KIN")
        return compute(op, b, a);
  return compute(op, a, b);
}

int
Emitter::compute(Op op, int a, int b, std::uint8_t relation)
{
  const std::optional<double> x = _graph.registers.value(a), y = _graph.registers.value(b);
  if (x && y && op != Op::Load)
  {
    if (op == Op::Power && !powerDefined(*x, *y))
      throw CertainError{};
    return constant(op == Op::Compare ? holds(relation, *x, *y) : apply(op, *x, *y));
  }
  // A product with zero stays, as the other factor may not be finite
  if (((op == Op::Add || op == Op::Subtract) && y == 0.0) ||
      ((op == Op::Multiply || op == Op::Divide) && y == 1.0))
    return a;
  if ((op == Op::Add && x == 0.0) || (op == Op::Multiply && x == 1.0))
    return b;
  if ((op == Op::Divide && y == 0.0) || (op == Op::And && (x == 0.0 || y == 0.0)))
    return constant(0);
  if (op == Op::Power && x > 0.0)
  {
    const int exponent = compute(Op::Multiply, b, constant(std::log(*x)));
    return compute(Op::Exp, exponent, exponent);
  }
  const int result = _graph.registers.variable();
  _block.code.push_back({op, relation, false, result, a, b});
  return result;
}

int
Emitter::function(const Expression & expression)
{
  const std::string & name = expression.name;
  const BasicSource & source = _sources[_situation.source];
  if (name == "M")
  {
    if (source.reactant.empty())
      refuse("M outside a rate");
    return quantity({"KIN", {source.reactant}, {}});
  }
  if (name == "M0")
    return source.varies ? quantity({"M0", {source.reactant}, {}}) : constant(source.initial_moles);
  if (name == "PARM")
    return parameter(evaluate(expression.operands[0]));
  if (name == "GET")
    return read(storedHomes(expression.operands, 0).first);
  if (name == "EXISTS")
    return read(storedHomes(expression.operands, 0).second);
  if (name == "CALC_VALUE")
    refuse("CALC_VALUE in DATA");
  if (isTabulated(name))
  {
    const auto formula = tabulatedFormula(name, knownText(expression.operands[0]), _context);
    if (!formula)
      throw CertainError{};
    return evaluate(*formula);
  }
  return textMeasure(expression);
}

int
Emitter::parameter(int number)
{
  const BasicSource & source = _sources[_situation.source];
  const auto & parameters = source.parameters;
  const int index = compute(Op::Subtract, number, constant(1));
  requireIndex(index, static_cast<int>(parameters.size()));
  if (const auto value = _graph.registers.value(index))
    return source.varies ? quantity({"PARM", {source.reactant}, {*value}})
                         : constant(parameters[static_cast<std::size_t>(*value)]);
  if (source.varies)
    refuse("PARM with a computed number, where -parms differ between cells");
  const int address = compute(Op::Add, index, constant(_parameters[_situation.source]));
  return compute(Op::Load, address, address);
}

int
Emitter::cell(const Expression & expression)
{
  if (expression.name == "GFW")
    if (const auto formula = evaluateText(expression.operands[0]);
        formula.unknown == "PHASE_FORMULA")
      return quantity({"PHASE_GFW", {formula.text}, {}});
  if (expression.name == "SA_DECLERCQ")
  {
    const auto & operands = expression.operands;
    const double shape = known(operands[0]);
    if (shape != 0 && shape != 1 && shape != 2)
      throw CertainError{};
    const int area = evaluate(operands[1]);
    if (shape == 0)
      return area;
    // Cubes and spheres shrink alike, whatever their density and molar mass
    const int moles = evaluate(operands[3]),
              part = compute(Op::Divide, moles, evaluate(operands[4]));
    return compute(Op::Multiply, area, compute(Op::Power, part, constant(2. / 3)));
  }
  Quantity result{expression.name, {}, {}};
  for (const auto & operand : expression.operands)
    if (operand.text)
      result.names.push_back(knownText(operand));
    else
      result.numbers.push_back(known(operand));
  return quantity(result);
}

int
Emitter::quantity(const Quantity & quantity)
{
  if (_context.constant)
    if (const auto value = _context.constant(quantity))
      return constant(*value);
  return _graph.registers.input(quantity);
}

int
Emitter::newHome(double initial)
{
  const int home = _graph.registers.variable();
  _initial[home] = constant(initial);
  return home;
}

int
Emitter::home(int variable)
{
  return _homes.at({_situation.unit, variable});
}

std::pair<int, int>
Emitter::storedHomes(const std::vector<Expression> & operands, std::size_t first)
{
  std::string key;
  for (std::size_t i = first; i < operands.size(); ++i)
    key += std::to_string(toInteger(known(operands[i]))) + ",";
  const auto [homes, added] = _stored.try_emplace(key);
  if (added)
  {
    const auto value = _context.stored.find(key);
    const bool exists = value != _context.stored.end();
    homes->second = {newHome(exists ? value->second : 0), newHome(exists)};
  }
  return homes->second;
}

int
Emitter::read(int home) const
{
  const auto held = _holdings.find(home);
  return held == _holdings.end() ? _initial.at(home) : held->second;
}

// The own register is always written, for where paths with different holdings meet
void
Emitter::write(int home, int value)
{
  auto & code = _block.code;
  const bool just_computed = !code.empty() && writesRegister(code.back().op) &&
                             code.back().to == value && !_initial.count(value);
  if (just_computed)
    code.back().to = home;
  else
    code.push_back({Op::Move, 0, false, home, value, value});
  _holdings[home] = _graph.registers.fixed(value) ? value : home;
}

void
Emitter::assign(const Expression & variable, const Expression & value)
{
  if (variable.text)
  {
    const auto place = textElement(variable);
    TextValue text = evaluateText(value);
    _situation.texts[place] = std::move(text);
  }
  else if (const int place = element(variable); place < 0)
    write(home(variable.variable), evaluate(value));
  else
  {
    const int address = compute(Op::Add, place, arrayStart(variable.variable));
    emit(Op::Store, address, evaluate(value));
  }
}

void
Emitter::dimension(const Expression & variable, const std::vector<int> & extents)
{
  if (elementCount(extents) > max_elements)
    refuse("an array of more than a million elements");
  if (extents.empty() || extents.size() > max_subscripts ||
      !_situation.extents.emplace(VariableId{_situation.unit, variable.variable}, extents).second)
    throw CertainError{};
  if (!variable.text)
    emit(Op::Clear, arrayStart(variable.variable), constant(elementCount(extents)));
}

int
Emitter::arrayStart(int variable)
{
  const VariableId id{_situation.unit, variable};
  const auto & extents = _situation.extents.at(id);
  auto & memory = _graph.memory;
  const auto [start, added] = _arrays.emplace(std::pair(id, extents), memory.size());
  if (added)
    memory.resize(memory.size() + static_cast<std::size_t>(elementCount(extents)));
  return constant(start->second);
}

void
Emitter::requireIndex(int index, int extent)
{
  const auto value = _graph.registers.value(index);
  if (!value)
    emit(Op::RequireIndex, index, constant(extent));
  else if (!(*value >= 0 && *value < extent))
    throw CertainError{};
}

int
Emitter::element(const Expression & variable)
{
  const VariableId id{_situation.unit, variable.variable};
  const auto & subscripts = variable.operands;
  if (!_situation.extents.count(id))
  {
    if (subscripts.empty())
      return -1;
    dimension(variable, std::vector<int>(subscripts.size(), default_extent));
  }
  const auto & extents = _situation.extents.at(id);
  if (extents.size() != subscripts.size())
    throw CertainError{};
  int place = constant(0);
  for (std::size_t i = 0; i < extents.size(); ++i)
  {
    const int index = evaluate(subscripts[i]);
    requireIndex(index, extents[i]);
    place = compute(Op::Add, compute(Op::Multiply, place, constant(extents[i])), index);
  }
  return place;
}
} // namespace poet::basic
