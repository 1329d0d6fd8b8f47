#pragma once

#include "transport/DispersionTensor.h"
#include "transport/StirredCells.h"

namespace poet
{
inline std::array<float, 3>
rounded(const Point & point)
{
  return {static_cast<float>(point[0]), static_cast<float>(point[1]), static_cast<float>(point[2])};
}

/// Least-squares gradients in each cell, from the neighbours with which it exchanges solutes
class Gradients
{
public:
  /// Collective. The tensor must outlive it.
  Gradients(Domain & domain, const DispersionTensor & tensor);

  /// Of the first `count` numbers of each row, for these owned cells and the ghosts. Collective.
  void find(const double * rows, std::size_t stride, std::size_t count, const CellRuns & runs);

  /// Whether the line between some two cells, on any rank, is oblique to their face
  bool isSkewed() const { return _is_skewed; }
  std::size_t axes() const { return _axes; }
  /// The slopes of all those numbers along one axis
  const double * at(int cell, std::size_t axis) const
  {
    return _slopes.data() + (cell * _axes + axis) * _count;
  }
  bool crosses(const Links::Link & link) const
  {
    return link.other >= 0 && _tensor.conductance[link.face] > 0;
  }
  /// From where an owned cell's value holds to where its neighbour's does
  Point lineOf(int cell, const Links::Link & link) const;

private:
  void findOwn(const double * rows, std::size_t stride, std::size_t first, std::size_t last);
  /// In the fit, of a neighbour at the end of this line
  double fitWeight(const Point & line) const;

  Domain & _domain;
  const DispersionTensor & _tensor;
  const std::size_t _axes;
  const bool _is_skewed;
  /// What a difference to another cell adds to the slopes. Reading these takes most of the time.
  struct Neighbour
  {
    std::uint32_t cell = 0;
    std::array<float, 3> weights{};
  };
  std::vector<Neighbour> _neighbours;
  std::vector<std::size_t> _first{0};
  std::size_t _count = 0;
  std::vector<double> _slopes;
};
} // namespace poet
