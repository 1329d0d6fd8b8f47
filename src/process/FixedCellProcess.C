#include "process/FixedCellProcess.h"

#include <algorithm>

namespace poet
{
FixedCellProcess::FixedCellProcess(ProcessContext & context, TransportProcess & transport)
  : _context(context),
    _transport(transport),
    _is_on(std::any_of(context.openings.begin(),
                       context.openings.end(),
                       [](const auto & one) { return one.type == Opening::Type::Fixed; }))
{
}

void
FixedCellProcess::advance(const Interval & interval)
{
  if (!_is_on || !interval.read)
    return;
  auto &amounts = _context.amounts.change(), &reported = _context.reported.change();
  decltype(_solved) solved;
  for (const auto & entry : _transport.fixedCells())
  {
    const std::size_t cell = entry.cell;
    if (_context.water[cell] == 0)
      continue;
    Additions::hold(entry,
                    _context.water[cell],
                    &amounts[cell * _context.amounts.width()],
                    _context.balance.crossings());
    auto key = entry.values;
    for (double & amount : key)
      amount *= _context.chemistry->cellVolume();
    key.push_back(_context.temperature[cell]);
    if (auto known = _solved.extract(key))
      solved.insert(std::move(known));
    if (solved.count(key) == 0)
    {
      const auto found = _context.chemistry->analyse(0, key.back(), key.data());
      solved[key] = {found.ph, found.pe};
    }
    double * row = &reported[cell * _context.reported.width()];
    std::tie(row[StateLayout::ph], row[StateLayout::pe]) = solved[key];
  }
  _solved = std::move(solved);
}
} // namespace poet
