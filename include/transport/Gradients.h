#pragma once

#include "transport/DispersionTensor.h"

namespace poet
{
/// Least-squares gradients in each cell, from the neighbours with which it exchanges solutes
class Gradients
{
public:
  /// Collective. The tensor must outlive it.
  Gradients(Domain & domain, const DispersionTensor & tensor);

  /// Of the first `count` numbers of each row, for the owned cells and the ghosts. Collective.
  void find(const double * rows, std::size_t stride, std::size_t count);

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
  void findOwn(const double * rows, std::size_t stride);
  /// In the fit, of a neighbour at the end of this line
  double fitWeight(const Point & line) const;

  Domain & _domain;
  const DispersionTensor & _tensor;
  const std::size_t _axes;
  const bool _is_skewed;
  /// What a difference to another cell adds to the slopes
  struct Neighbour
  {
    std::size_t cell = 0;
    Point weights{};
  };
  std::vector<Neighbour> _neighbours;
  std::vector<std::size_t> _first{0};
  std::size_t _count = 0;
  std::vector<double> _slopes;
};
} // namespace poet
