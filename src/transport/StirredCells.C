#include "transport/StirredCells.h"

#include <algorithm>
#include <utility>

namespace poet
{
StirredCells::StirredCells(const Domain & domain, const std::vector<double> & conductance)
  : _domain(domain), _conductance(conductance), _distance(domain.grid.owned, reach + 1)
{
}

bool
StirredCells::isUneven(int cell, const Concentrations & now) const
{
  const auto links = _domain.links.of(cell);
  return std::any_of(links.begin(),
                     links.end(),
                     [&](const auto & link)
                     {
                       return _conductance[link.face] > 0 &&
                              (link.other < 0 || link.other >= _domain.grid.owned ||
                               !std::equal(now.row(cell), now.row(cell + 1), now.row(link.other)));
                     });
}

const CellRuns &
StirredCells::update(const Concentrations & now)
{
  const int owned = _domain.grid.owned;
  if (_runs == CellRuns{{0, owned}})
    return _runs;
  std::vector<int> queue;
  now.changes.forChanged(std::exchange(_seen, now.changes.bookmark()),
                         [&](int first, int end)
                         {
                           for (int cell = first; cell < end; ++cell)
                             if (_distance[cell] > 0 && isUneven(cell, now))
                             {
                               _distance[cell] = 0;
                               queue.push_back(cell);
                             }
                         });
  if (queue.empty())
    return _runs;
  for (std::size_t i = 0; i < queue.size(); ++i)
    for (const auto & link : _domain.links.of(queue[i]))
      if (const int further = _distance[queue[i]] + 1;
          link.other >= 0 && link.other < owned && further < _distance[link.other])
      {
        _distance[link.other] = further;
        queue.push_back(link.other);
      }

  _runs.clear();
  const auto isNear = [](std::uint8_t distance) { return distance <= reach; };
  for (auto end = _distance.begin(), first = end;
       (first = std::find_if(end, _distance.end(), isNear)) != _distance.end();)
  {
    end = std::find_if_not(first, _distance.end(), isNear);
    _runs.emplace_back(first - _distance.begin(), end - _distance.begin());
  }
  return _runs;
}
} // namespace poet
