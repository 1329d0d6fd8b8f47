#pragma once

#include <cmath>
#include <cstdint>

// The instructions of compiled BASIC. The compiler folds constants with the same arithmetic that
// the machine runs.
namespace poet::basic
{
enum class Op : std::uint8_t
{
  // to = f(a)
  Move,
  Negate,
  Square,
  SquareRoot,
  Exp,
  Log,
  Log10,
  Sin,
  Cos,
  Tan,
  Arctan,
  Abs,
  Sign,
  Floor,
  Ceil,
  Truncate,
  // to = f(a, b)
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Power,
  HalfPower, ///< a^0.5, which unlike SQRT fails for a negative number
  And,
  Or,
  Xor,
  Compare,
  Load, ///< to = memory[a]

  // These write no register
  Store,         ///< memory[a] = b
  Clear,         ///< zeroes b places of memory, from a
  RequireIndex,  ///< fails unless 0 <= a < b
  RequirePower,  ///< fails unless a^b is defined
  RequireNumber, ///< fails if a is NaN
  Punch,         ///< a
  Finish,        ///< ends a program that saved a
  FinishRate,    ///< the same, but fails if a is NaN
  JumpIf,        ///< to instruction `to`, if a and b are in the relation
  JumpUnless,
  Jump,
  Count, ///< charges `to` statements against the limit of a run
  Fail,
  Stop
};

constexpr bool
writesRegister(Op op)
{
  return op <= Op::Load;
}

/// A relation is the set of orders for which it holds. NaN is in no order.
enum Relation : std::uint8_t
{
  Less = 1,
  Equal = 2,
  Greater = 4,
  /// Marks a Compare, And or Or that leaves it to the And or Or around it whether it counts
  Deferred = 8
};

inline bool
holds(unsigned relation, double a, double b)
{
  return relation & ((a < b) * Less | (a == b) * Equal | (a > b) * Greater);
}

/// `a` and `b` are registers. An operation of one operand has it in both.
struct Instruction
{
  Op op = Op::Stop;
  std::uint8_t relation = 0;
  bool watched = false; ///< whether an operand may vary with the inputs
  std::int32_t to = 0, a = 0, b = 0;
};

/// What x86 makes of a conversion, which C++ leaves undefined beyond the range
inline std::int64_t
toInteger(double x)
{
  return std::abs(x) < 0x1p63 ? static_cast<std::int64_t>(x) : INT64_MIN;
}

inline bool
powerDefined(double a, double b)
{
  return a >= 0 || b == static_cast<double>(toInteger(b));
}

/// Zero to any power is zero. Even whole powers have the rounding of exp and log, as in PHREEQC.
inline double
power(double a, double b)
{
  if (a == 0)
    return a;
  const double magnitude = std::exp(b * std::log(std::abs(a)));
  return a < 0 && (toInteger(b) & 1) ? -magnitude : magnitude;
}

/// PHREEQC adds this to the magnitude of the left side of MOD
constexpr double modulo_offset = 1e-14;

/// The result of an operation from Move to Xor
[[gnu::always_inline]] inline double
apply(Op op, double a, double b)
{
  switch (op)
  {
    case Op::Negate:
      return -a;
    case Op::Square:
      return a * a;
    case Op::SquareRoot:
    case Op::HalfPower:
      return std::sqrt(a);
    case Op::Exp:
      return std::exp(a);
    case Op::Log:
      return std::log(a);
    case Op::Log10:
      return std::log10(a);
    case Op::Sin:
      return std::sin(a);
    case Op::Cos:
      return std::cos(a);
    case Op::Tan:
      return std::sin(a) / std::cos(a);
    case Op::Arctan:
      return std::atan(a);
    case Op::Abs:
      return std::abs(a);
    case Op::Sign:
      return (a > 0) - (a < 0);
    case Op::Floor:
      return std::floor(a);
    case Op::Ceil:
      return std::ceil(a);
    case Op::Truncate:
      return static_cast<double>(toInteger(a));
    case Op::Add:
      return a + b;
    case Op::Subtract:
      return a - b;
    case Op::Multiply:
      return a * b;
    case Op::Divide:
      return b == 0 ? 0 : a / b;
    case Op::Modulo:
      return a == 0 ? 0 : std::copysign(1.0, a) * std::fmod(std::abs(a) + modulo_offset, b);
    case Op::Power:
      return power(a, b);
    case Op::And:
      return static_cast<double>(toInteger(a) & toInteger(b));
    case Op::Or:
      return static_cast<double>(toInteger(a) | toInteger(b));
    case Op::Xor:
      return static_cast<double>(toInteger(a) ^ toInteger(b));
    default:
      return a;
  }
}

/// Whether the result is constant between its jumps, and so has no derivative to pass on
constexpr bool
isStepwise(Op op)
{
  return (op >= Op::Sign && op <= Op::Truncate) || (op >= Op::And && op <= Op::Compare);
}
} // namespace poet::basic
