#include "reactor/basic/BasicSyntax.h"

namespace poet::basic
{
Expression
Expression::constant(double number)
{
  Expression result;
  result.number = number;
  return result;
}

Expression
Expression::scalar(int variable)
{
  Expression result;
  result.kind = Kind::Variable;
  result.variable = variable;
  return result;
}

Expression
Expression::operation(Op op, Expression a)
{
  Expression result;
  result.kind = Kind::Operation;
  result.op = op;
  result.text = a.text && op == Op::Add;
  result.operands.push_back(std::move(a));
  return result;
}

Expression
Expression::operation(Op op, Expression a, Expression b)
{
  Expression result = operation(op, std::move(a));
  result.operands.push_back(std::move(b));
  return result;
}

Expression
Expression::comparison(unsigned relation, Expression a, Expression b)
{
  Expression result = operation(Op::Compare, std::move(a), std::move(b));
  result.relation = static_cast<std::uint8_t>(relation);
  return result;
}

Expression
Expression::rounded(Expression a)
{
  return operation(Op::Floor, operation(Op::Add, std::move(a), constant(0.5)));
}
} // namespace poet::basic
