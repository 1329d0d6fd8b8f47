#include "process/HostTransport.h"

#include "model/Locate.h"
#include "model/NotConverged.h"
#include "parallel/Collective.h"
#include "transport/Undershoots.h"

#include <algorithm>

namespace poet
{
void
takeTransported(ProcessContext & context,
                const std::map<std::size_t, std::vector<double>> & concentrations)
{
  const auto & layout = context.layout();
  const std::size_t cells = context.state.cells(), count = layout.components;
  std::vector<bool> is_signed(count);
  std::vector<double> rows(cells * count, 0);
  for (std::size_t k = 0; k < count; ++k)
  {
    is_signed[k] = layout.variables[k].is_signed;
    const auto given = concentrations.find(k);
    for (std::size_t cell = 0; cell < cells; ++cell)
      if (context.water[cell] > 0)
        rows[cell * count + k] =
            given == concentrations.end() ? context.amounts.row(cell)[k] : given->second.at(cell);
  }

  const auto negative = mendUndershoots(context.domain, context.water.values(), is_signed, rows);
  const auto explain = [&]
  {
    if (negative)
      throw Error("MOOSE's transport leaves " + describe(rows[*negative]) + " mol/L of " +
                  layout.variables[*negative % count].name + " in " +
                  describe(context.domain.grid.cells[*negative / count]) +
                  ", and its neighbours have too little to make up for that. Use upwind advection "
                  "and implicit Euler, and let no sink take more than a cell has.");
  };
  try
  {
    together(context.domain.comm, explain);
  }
  catch (const Error & error)
  {
    throw NotConverged(error.what());
  }

  auto & amounts = context.amounts.change();
  for (std::size_t k = 0; k < count; ++k)
  {
    double added = 0;
    for (std::size_t cell = 0; cell < cells; ++cell)
      if (context.water[cell] > 0)
      {
        double & value = amounts[cell * layout.width() + k];
        const double mended = rows[cell * count + k];
        const double next = is_signed[k] ? mended : std::max(mended, 0.);
        added += context.water[cell] * (next - value);
        value = next;
      }
    context.balance.bookHost(k, added);
  }
}
} // namespace poet
