#include "reactor/basic/BasicFormulas.h"

#include "model/Text.h"

namespace poet::basic
{
namespace
{
/// An expression that can be written with operators
struct Term
{
  Term(double number) : expression(Expression::constant(number)) {}
  Term(Expression value) : expression(std::move(value)) {}

  Expression expression;
};

Term
operator+(const Term & a, const Term & b)
{
  return Expression::operation(Op::Add, a.expression, b.expression);
}

Term
operator*(const Term & a, const Term & b)
{
  return Expression::operation(Op::Multiply, a.expression, b.expression);
}

Term
operator/(const Term & a, const Term & b)
{
  return Expression::operation(Op::Divide, a.expression, b.expression);
}

Term
exponential(const Term & exponent)
{
  return Expression::operation(Op::Exp, exponent.expression);
}

/// Unlike BASIC's ^, it gives 1 for zero to the power of zero
Term
raised(const Term & base, double exponent)
{
  if (exponent == 0)
    return 1;
  return Expression::operation(Op::Power, base.expression, Expression::constant(exponent));
}

Term
ofCell(const char * function, const std::string & name = "")
{
  Expression result, argument;
  result.kind = Expression::Kind::Cell;
  result.name = function;
  argument.kind = Expression::Kind::String;
  argument.text = true;
  argument.name = name;
  if (!name.empty())
    result.operands.push_back(argument);
  return result;
}

Term
activity(const char * species)
{
  return ofCell("ACT", species);
}

/// 10^log_k at the reference temperature; the logarithm falls by `slope` for each unit of 1/T
Term
rateConstant(double log_k, double slope, double reference)
{
  return exponential(M_LN10 * (log_k + slope / reference) + -M_LN10 * slope / ofCell("TK"));
}

constexpr double gas_constant = 8.314e-3; ///< kJ/(mol K), with the digits that PHREEQC's rates use

/// Palandri and Kharaka (2004). A last parameter of 33 or 35 names the table of their report.
std::optional<Term>
palandriKharaka(const std::vector<double> & p)
{
  const auto mechanism = [&](std::size_t log_k, const Term & catalysis) -> Term
  {
    constexpr double absent = -30;
    if (p[log_k] <= absent)
      return 0;
    return rateConstant(p[log_k], p[log_k + 1] / (2.303 * gas_constant), 298.15) * catalysis;
  };
  const Term proton = activity("H+");
  if (p.size() == 8)
    return mechanism(0, raised(proton, p[2])) + mechanism(3, 1) +
           mechanism(5, raised(proton, p[7]));
  if (p.size() == 9 && p.back() == 33)
    return mechanism(0, raised(proton, p[2])) + mechanism(3, 1) +
           mechanism(5, raised(ofCell("SR", "CO2(g)"), p[7]));
  if (p.size() == 11 && p.back() == 35)
    return mechanism(0, raised(proton, p[2]) * raised(activity("Fe+3"), p[3])) +
           mechanism(4, raised(activity("O2"), p[6])) + mechanism(7, raised(proton, p[9]));
  return std::nullopt;
}

/// Hermanska et al. (2022, 2023). A mechanism whose log k is zero is absent.
std::optional<Term>
hermanska(const std::vector<double> & p)
{
  if (p.size() != 11)
    return std::nullopt;
  const auto mechanism = [&](std::size_t log_k, double order) -> Term
  {
    if (p[log_k] == 0)
      return 0;
    return p[log_k + 1] * exponential(-p[log_k + 2] / gas_constant / ofCell("TK")) *
           raised(activity("H+"), order);
  };
  return mechanism(0, p[3]) + mechanism(4, 0) + mechanism(7, p[10]);
}

/// Sverdrup et al. (2019). Rate constants are in kilomoles, limits in micromoles.
std::optional<Term>
sverdrup(const std::vector<double> & p)
{
  if (p.size() != 31)
    return std::nullopt;
  const auto constantOf = [&](std::size_t pk, std::size_t slope)
  { return rateConstant(-p[pk], p[slope], 281); };
  // An order and its limiting concentration follow each other
  const auto retarded = [&](const Term & inhibitor, std::size_t order)
  { return raised(1 + 1e6 * inhibitor / p[order + 1], -p[order]); };
  const Term aluminium = activity("Al+3"), silica = activity("H4SiO4") + activity("SiO2"),
             cations = activity("Na+") + activity("K+") + activity("Mg+2") + activity("Ca+2"),
             organic = ofCell("TOT", "Organicmatter");

  const Term by_acid = constantOf(5, 0) * raised(activity("H+"), p[6]) * retarded(aluminium, 7) *
                       retarded(cations, 9);
  const Term by_water =
      constantOf(11, 1) * retarded(aluminium, 12) * retarded(cations, 14) * retarded(silica, 16);
  const Term by_co2 = constantOf(18, 2) * raised(ofCell("SR", "CO2(g)"), p[19]);
  // PHREEQC takes this constant in moles, and the same at every temperature
  const Term by_organic =
      std::pow(10, -p[20]) * raised(organic / (1 + 1e6 * organic / p[22]), p[21]);
  const Term by_base = constantOf(23, 4) * raised(activity("OH-"), p[24]) *
                       retarded(aluminium, 25) * retarded(cations, 27) * retarded(silica, 29);
  return 1e3 * (by_acid + by_water + by_co2 + by_base) + by_organic;
}

Term
meanActivityCoefficient(const std::map<std::string, double> & ions)
{
  Term product = 1;
  double count = 0;
  for (const auto & [ion, coefficient] : ions)
    count += coefficient;
  for (const auto & [ion, coefficient] : ions)
    product = product * raised(ofCell("GAMMA", ion), coefficient / count);
  return product;
}
} // namespace

bool
isTabulated(const std::string & function)
{
  return function == "MEANG" || function.rfind("RATE_", 0) == 0;
}

std::optional<Expression>
tabulatedFormula(const std::string & function,
                 const std::string & name,
                 const BasicContext & context)
{
  std::optional<Term> formula;
  const auto table = context.rate_parameters.find(function);
  if (function == "MEANG" && context.salts.count(lowerCase(name)))
    formula = meanActivityCoefficient(context.salts.at(lowerCase(name)));
  else if (table != context.rate_parameters.end() && table->second.count(lowerCase(name)))
  {
    const auto & parameters = table->second.at(lowerCase(name));
    formula = function == "RATE_PK"    ? palandriKharaka(parameters)
              : function == "RATE_SVD" ? sverdrup(parameters)
                                       : hermanska(parameters);
  }
  return formula ? std::optional(formula->expression) : std::nullopt;
}
} // namespace poet::basic
