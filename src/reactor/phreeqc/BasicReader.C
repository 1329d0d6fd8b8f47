#include "reactor/phreeqc/BasicReader.h"

#include <Phreeqc.h>

namespace poet
{
namespace
{
std::optional<double>
formulaWeight(Phreeqc & phreeqc, const Quantity & quantity)
{
  const char * formula = nullptr;
  if (quantity.function == "GFW")
    formula = quantity.names[0].c_str();
  else if (quantity.function == "PHASE_GFW")
  {
    int index = 0;
    const auto * found = phreeqc.phase_bsearch(quantity.names[0].c_str(), &index, FALSE);
    formula = found ? found->formula : "";
  }
  double weight = 0;
  if (!formula || phreeqc.compute_gfw(formula, &weight) != OK)
    return std::nullopt;
  return weight;
}
} // namespace

BasicContext
readBasicContext(Phreeqc & phreeqc)
{
  BasicContext context;
  for (const auto * program : phreeqc.calculate_value)
    context.callable[program->name] = program->commands;
  context.stored = phreeqc.save_values;
  context.constant = [&phreeqc](const Quantity & quantity)
  { return formulaWeight(phreeqc, quantity); };
  context.rate_parameters = {{"RATE_PK", phreeqc.rate_parameters_pk},
                             {"RATE_SVD", phreeqc.rate_parameters_svd},
                             {"RATE_HERMANSKA", phreeqc.rate_parameters_hermanska}};
  for (const auto & [salt, ions] : phreeqc.mean_gammas)
    context.salts[salt] = ions;
  return context;
}
} // namespace poet
