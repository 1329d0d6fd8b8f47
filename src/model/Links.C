#include "model/Links.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace poet
{
Links::Links(const Grid & grid) : _first(grid.owned + 1, 0)
{
  const auto owns = [&](int cell) { return cell >= 0 && cell < grid.owned; };
  for (const auto & face : grid.faces)
    for (const int cell : {face.cell, face.neighbour})
      if (owns(cell))
        ++_first[cell + 1];
  std::partial_sum(_first.begin(), _first.end(), _first.begin());

  _links.resize(_first.back());
  auto next = _first;
  for (int f = 0; f < static_cast<int>(grid.faces.size()); ++f)
  {
    const auto & face = grid.faces[f];
    if (owns(face.cell))
      _links[next[face.cell]++] = {f, face.neighbour, 1};
    if (owns(face.neighbour))
      _links[next[face.neighbour]++] = {f, face.cell, -1};
  }

  const auto key = [&](const Link & link)
  {
    return std::make_tuple(link.other < 0 ? grid.total_cells : grid.cells[link.other].id,
                           grid.faces[link.face].centroid,
                           link.face);
  };
  for (int cell = 0; cell < grid.owned; ++cell)
    std::sort(_links.begin() + _first[cell],
              _links.begin() + _first[cell + 1],
              [&](const Link & a, const Link & b) { return key(a) < key(b); });
}
} // namespace poet
