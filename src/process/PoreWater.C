#include "process/PoreWater.h"

#include <algorithm>

namespace poet
{
std::vector<double>
joined(const PoreWaters & waters, Field * PoreWater::*field)
{
  std::vector<double> values;
  values.reserve(waters.size() * (waters.front().*field)->values().size());
  for (const auto & water : waters)
    values.insert(values.end(), (water.*field)->values().begin(), (water.*field)->values().end());
  return values;
}

void
distribute(const std::vector<double> & values, const PoreWaters & waters, Field * PoreWater::*field)
{
  const double * next = values.data();
  for (const auto & water : waters)
  {
    auto & own = (water.*field)->change();
    std::copy_n(next, own.size(), own.begin());
    next += own.size();
  }
}

JointLoan::JointLoan(const PoreWaters & waters,
                     Field * PoreWater::*field,
                     std::vector<double> & borrower,
                     ChangeLog *& changes)
  : _waters(waters), _field(field), _borrower(borrower)
{
  if (waters.size() == 1)
  {
    const auto & [values, log] = (waters.front().*field)->changeSome();
    values.swap(borrower);
    changes = &log;
  }
  else
    borrower = joined(waters, field);
}

JointLoan::~JointLoan()
{
  if (_waters.size() == 1)
    (_waters.front().*_field)->changeSome().first.swap(_borrower);
  else
    distribute(_borrower, _waters, _field);
}
} // namespace poet
