#include "reactor/basic/BasicMachine.h"

#include <algorithm>

namespace poet::basic
{
namespace
{
constexpr std::int64_t max_statements = 10'000'000;
/// A longer run is recorded only once it is known to end, as its tape could take gigabytes
constexpr std::int64_t max_statements_on_trust = 10'000;

/// The whole number of times that b was taken from a in `a MOD b`
double
quotient(double a, double b, double remainder)
{
  return std::round((a - remainder) / b);
}

/// The derivatives of an operation's result by a and by b
[[gnu::always_inline]] inline std::pair<double, double>
partials(Op op, double a, double b, double result)
{
  switch (op)
  {
    case Op::Negate:
      return {-1, 0};
    case Op::Square:
      return {2 * a, 0};
    case Op::SquareRoot:
    case Op::HalfPower:
      return {0.5 / result, 0};
    case Op::Exp:
      return {result, 0};
    case Op::Log:
      return {1 / a, 0};
    case Op::Log10:
      return {M_LOG10E / a, 0};
    case Op::Sin:
      return {std::cos(a), 0};
    case Op::Cos:
      return {-std::sin(a), 0};
    case Op::Tan:
      return {1 + result * result, 0};
    case Op::Arctan:
      return {1 / (1 + a * a), 0};
    case Op::Abs:
      return {a < 0 ? -1 : 1, 0};
    case Op::Add:
      return {1, 1};
    case Op::Subtract:
      return {1, -1};
    case Op::Multiply:
      return {b, a};
    case Op::Divide:
      return {1 / b, -result / b};
    case Op::Modulo:
      return {1, -quotient(a, b, result)};
    case Op::Power: // by b: to be multiplied by log |a|
      return {a == 0 ? b == 1 : b * result / a, result};
    default:
      return {1, 0};
  }
}
} // namespace

Machine::Machine(Bytecode bytecode, const std::vector<BasicSource> & sources)
  : _bytecode(std::move(bytecode)),
    _tape(_bytecode.inputs.size()),
    _slopes(_bytecode.registers.size()),
    _memory_slopes(_bytecode.memory.size())
{
  for (const auto & source : sources)
    _results.emplace_back().name = source.name;
  _results.emplace_back(); // where a run stands after the last program
  _culprit = sources.size();
  for (Tape::Node input = 0; input < _bytecode.inputs.size(); ++input)
    _slopes[input] = {input + 1, 1};
}

Basic::Status
Machine::run(const double * inputs, bool record)
{
  std::copy_n(inputs, _bytecode.inputs.size(), _bytecode.registers.data());
  if (record)
    if (const auto status = execute<true>(max_statements_on_trust);
        status != Basic::Status::Endless)
      return status;
  const auto status = execute<false>(max_statements);
  return record && status == Basic::Status::Done ? execute<true>(max_statements) : status;
}

[[gnu::always_inline]] inline void
Machine::noteBranch(std::uint64_t outcome)
{
  const std::uint64_t mixed = (_branches + outcome + 1) * 0x9E3779B97F4A7C15;
  _branches = mixed ^ (mixed >> 32);
}

[[gnu::always_inline]] inline void
Machine::addMargin(double value, const Tape::Slope & a, const Tape::Slope & b)
{
  if ((a.node | b.node) != 0)
    _margins.emplace_back() = {value, _tape.add(a, b)};
}

template <bool record>
[[gnu::always_inline]] inline bool
Machine::compare(const Instruction & instruction)
{
  const double a = _bytecode.registers[instruction.a], b = _bytecode.registers[instruction.b];
  const bool outcome = holds(instruction.relation, a, b);
  if (instruction.watched)
  {
    noteBranch(outcome);
    if constexpr (record)
      addMargin(a - b, _slopes[instruction.a], _slopes[instruction.b].times(-1));
  }
  return outcome;
}

template <bool record>
[[gnu::always_inline]] inline void
Machine::defer(const Instruction & instruction)
{
  const double a = _bytecode.registers[instruction.a], b = _bytecode.registers[instruction.b];
  _bytecode.registers[instruction.to] = holds(instruction.relation, a, b);
  if constexpr (record)
  {
    const Tape::Slope slope = _tape.add(_slopes[instruction.a], _slopes[instruction.b].times(-1));
    if (slope.node != 0)
      _reasons.emplace_back().margin = {a - b, slope};
    _slopes[instruction.to].node = slope.node != 0 ? static_cast<Tape::Node>(_reasons.size()) : 0;
  }
}

template <bool record, Op op>
[[gnu::always_inline]] inline void
Machine::combine(const Instruction & instruction)
{
  const double a = _bytecode.registers[instruction.a], b = _bytecode.registers[instruction.b];
  const double result = _bytecode.registers[instruction.to] = apply(op, a, b);
  const bool outermost = !(instruction.relation & Deferred);
  if (outermost && instruction.watched)
    noteBranch(toInteger(result));
  if constexpr (!record)
    return;

  constexpr double decisive = op == Op::Or;
  Tape::Node first = _slopes[instruction.a].node;
  const Tape::Node second = _slopes[instruction.b].node;
  if (b == decisive && (a != decisive || second == 0))
    first = second;
  else if (a != decisive)
  {
    Tape::Node * end = &first;
    while (*end != 0)
      end = &_reasons[*end - 1].next;
    *end = second;
  }
  for (; outermost && first != 0; first = _reasons[first - 1].next)
    _margins.push_back(_reasons[first - 1].margin);
  _slopes[instruction.to].node = first;
}

// A result that lies between two jumps has a margin to each
template <bool record>
void
Machine::kink(const Instruction & instruction, double result)
{
  const Op op = instruction.op;
  const double a = _bytecode.registers[instruction.a], b = _bytecode.registers[instruction.b];
  const double piece = op == Op::Abs ? a < 0 : op == Op::Modulo ? quotient(a, b, result) : result;
  noteBranch(toInteger(piece));
  if constexpr (!record)
    return;
  const Tape::Slope slope = _slopes[instruction.a];
  if (op == Op::Abs || op == Op::Sign)
    addMargin(a, slope);
  else if (op == Op::Modulo)
  {
    const double beyond = std::copysign(1.0, a * b);
    addMargin(result, slope, _slopes[instruction.b].times(-piece));
    addMargin(result - beyond * b, slope, _slopes[instruction.b].times(-piece - beyond));
  }
  else
  {
    const bool truncates = op == Op::Truncate;
    addMargin(a - (result - (op == Op::Ceil || (truncates && result <= 0))), slope);
    addMargin(a - (result + (op == Op::Floor || (truncates && result >= 0))), slope);
  }
}

template <bool record, Op op>
[[gnu::always_inline]] inline void
Machine::calculate(const Instruction & instruction)
{
  double * const registers = _bytecode.registers.data();
  const double a = registers[instruction.a], b = registers[instruction.b];
  const double result = apply(op, a, b);
  if constexpr ((op >= Op::Abs && op <= Op::Truncate) || op == Op::Modulo)
    if (instruction.watched)
      kink<record>(instruction, result);
  registers[instruction.to] = result;

  if constexpr (record && isStepwise(op))
    _slopes[instruction.to] = {};
  else if constexpr (record && op == Op::Move)
    _slopes[instruction.to] = _slopes[instruction.a];
  else if constexpr (record)
  {
    const auto second = op >= Op::Add && op <= Op::Power ? _slopes[instruction.b] : Tape::Slope{};
    auto [by_a, by_b] = partials(op, a, b, result);
    if (op == Op::Power && second.node != 0)
      by_b *= std::log(std::abs(a));
    _slopes[instruction.to] = _tape.add(_slopes[instruction.a].times(by_a), second.times(by_b));
  }
}

Basic::Status
Machine::stop(Basic::Status status, const Result * result)
{
  _culprit = result - _results.data();
  return status;
}

template <bool record>
Basic::Status
Machine::execute(std::int64_t statements_left)
{
  using Status = Basic::Status;
  const Instruction * const code = _bytecode.code.data();
  double * const registers = _bytecode.registers.data();
  const auto address = [&](int index) { return static_cast<std::size_t>(registers[index]); };
  Result * result = _results.data();
  result->punched.clear();
  _branches = 0;
  _margins.clear();
  _reasons.clear();
  _tape.clear();

  for (const Instruction * next = code;;)
  {
    const Instruction & i = *next++;
    switch (i.op)
    {
#define POET_CALCULATE(name)                                                                       \
  case Op::name:                                                                                   \
    calculate<record, Op::name>(i);                                                                \
    break
      POET_CALCULATE(Move);
      POET_CALCULATE(Negate);
      POET_CALCULATE(Square);
      POET_CALCULATE(SquareRoot);
      POET_CALCULATE(Exp);
      POET_CALCULATE(Log);
      POET_CALCULATE(Log10);
      POET_CALCULATE(Sin);
      POET_CALCULATE(Cos);
      POET_CALCULATE(Tan);
      POET_CALCULATE(Arctan);
      POET_CALCULATE(Abs);
      POET_CALCULATE(Sign);
      POET_CALCULATE(Floor);
      POET_CALCULATE(Ceil);
      POET_CALCULATE(Truncate);
      POET_CALCULATE(Add);
      POET_CALCULATE(Subtract);
      POET_CALCULATE(Multiply);
      POET_CALCULATE(Divide);
      POET_CALCULATE(Modulo);
      POET_CALCULATE(Xor);
#undef POET_CALCULATE
      case Op::Power:
        if (!powerDefined(registers[i.a], registers[i.b]))
          return stop(Status::Failed, result);
        calculate<record, Op::Power>(i);
        break;
      case Op::HalfPower:
        if (!(registers[i.a] >= 0))
          return stop(Status::Failed, result);
        calculate<record, Op::HalfPower>(i);
        break;
      case Op::And:
        combine<record, Op::And>(i);
        break;
      case Op::Or:
        combine<record, Op::Or>(i);
        break;
      case Op::Compare:
        if (i.relation & Deferred)
        {
          defer<record>(i);
          break;
        }
        registers[i.to] = compare<record>(i);
        if constexpr (record)
          _slopes[i.to] = {};
        break;
      case Op::Load:
        if constexpr (record)
          _slopes[i.to] = _memory_slopes[address(i.a)];
        registers[i.to] = _bytecode.memory[address(i.a)];
        break;
      case Op::Store:
        if constexpr (record)
          _memory_slopes[address(i.a)] = _slopes[i.b];
        _bytecode.memory[address(i.a)] = registers[i.b];
        break;
      case Op::Clear:
        if constexpr (record)
          std::fill_n(&_memory_slopes[address(i.a)], address(i.b), Tape::Slope{});
        std::fill_n(&_bytecode.memory[address(i.a)], address(i.b), 0);
        break;
      case Op::RequireIndex:
        if (!(registers[i.a] >= 0 && registers[i.a] < registers[i.b]))
          return stop(Status::Failed, result);
        break;
      case Op::RequirePower:
        if (!powerDefined(registers[i.a], registers[i.b]))
          return stop(Status::Failed, result);
        break;
      case Op::RequireNumber:
        if (std::isnan(registers[i.a]))
          return stop(Status::Failed, result);
        break;
      case Op::Punch:
        result->punched.push_back(registers[i.a]);
        break;
      case Op::FinishRate:
        if (std::isnan(registers[i.a]))
          return stop(Status::Failed, result);
        [[fallthrough]];
      case Op::Finish:
        result->saved = {registers[i.a], record ? _slopes[i.a] : Tape::Slope{}};
        (++result)->punched.clear();
        break;
      case Op::JumpIf:
        if (compare<record>(i))
          next = code + i.to;
        break;
      case Op::JumpUnless:
        if (!compare<record>(i))
          next = code + i.to;
        break;
      case Op::Jump:
        next = code + i.to;
        break;
      case Op::Count:
        if ((statements_left -= i.to) < 0)
          return stop(Status::Endless, result);
        break;
      case Op::Fail:
        return stop(Status::Failed, result);
      case Op::Stop:
        return Status::Done;
      default:
        __builtin_unreachable();
    }
  }
}
} // namespace poet::basic
