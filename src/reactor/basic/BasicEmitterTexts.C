// The emitter's expressions of texts, which it evaluates itself

#include "reactor/basic/BasicEmitter.h"

#include <algorithm>
#include <cstdlib>

namespace poet::basic
{
std::pair<VariableId, int>
Emitter::textElement(const Expression & variable)
{
  const VariableId id{_situation.unit, variable.variable};
  const int place = element(variable);
  if (place < 0)
    return {id, -1};
  if (!_graph.registers.value(place))
    throw NotConstant{&variable};
  return {id, static_cast<int>(*_graph.registers.value(place))};
}

TextValue
Emitter::evaluateText(const Expression & expression)
{
  const auto & operands = expression.operands;
  if (expression.kind == Expression::Kind::String)
    return {expression.name, ""};
  if (expression.kind == Expression::Kind::Variable)
  {
    const auto held = _situation.texts.find(textElement(expression));
    return held == _situation.texts.end() ? TextValue{} : held->second;
  }
  if (expression.kind == Expression::Kind::Cell)
    return {expression.name == "PHASE_FORMULA" ? knownText(operands[0]) : "", expression.name};
  for (const auto & operand : operands)
    if (operand.text)
      if (const auto value = evaluateText(operand); !value.unknown.empty())
        return {"", value.unknown + " within another text"};
  if (expression.kind == Expression::Kind::Function)
    return {textFunction(expression), ""};
  return {knownText(operands[0]) + knownText(operands[1]), ""};
}

std::string
Emitter::knownText(const Expression & expression)
{
  TextValue value = evaluateText(expression);
  if (!value.unknown.empty())
    refuse("the result of " + value.unknown);
  return value.text;
}

std::string
Emitter::textFunction(const Expression & expression)
{
  const std::string & name = expression.name;
  const auto & operands = expression.operands;
  const auto integer = [&](std::size_t i) { return toInteger(known(operands[i])); };
  if (operands.empty())
    return name == "NO_NEWLINE$" ? "" : "\n";
  if (name == "CHR$")
  {
    const auto letter = static_cast<char>(integer(0));
    return std::string(letter != 0, letter);
  }

  std::string text = knownText(operands[0]);
  const auto size = static_cast<std::int64_t>(text.size());
  if (name == "MID$")
  {
    const auto start = std::max<std::int64_t>(integer(1), 1) - 1;
    if (start > size)
      throw CertainError{};
    return text.substr(start, operands.size() > 2 ? integer(2) : size);
  }
  if (name == "PAD")
  {
    constexpr std::int64_t max_width = 100000;
    if (integer(1) > max_width)
      refuse("PAD with a huge width");
    text.resize(std::max(integer(1), size), ' ');
    return text;
  }
  const char * const blanks = " \t\n\v\f\r";
  if (name != "LTRIM")
    text.erase(text.find_last_not_of(blanks) + 1);
  if (name != "RTRIM")
    text.erase(0, text.find_first_not_of(blanks));
  return text;
}

int
Emitter::textMeasure(const Expression & expression)
{
  const std::string text = knownText(expression.operands[0]);
  if (expression.name == "LEN")
    return constant(static_cast<double>(text.size()));
  if (expression.name == "ASC")
    return constant(text[0]);
  if (expression.name == "INSTR")
  {
    const auto place = text.find(knownText(expression.operands[1]));
    return constant(place == std::string::npos ? 0 : static_cast<double>(place + 1));
  }
  char * end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.find_first_not_of(" +-.0123456789eE") != std::string::npos ||
      text.find_first_not_of(' ', end - text.c_str()) != std::string::npos)
    refuse("VAL of a text that is not a number");
  return constant(number);
}
} // namespace poet::basic
