#include "parallel/FindCells.h"

#include "model/Geometry.h"
#include "model/Locate.h"
#include "parallel/Collective.h"

#include <algorithm>

namespace poet
{
namespace
{
struct Question
{
  Point point;
  double rank, index;
};

/// A k-d tree, kept as the order of its points: the middle one of each range splits it
class PointTree
{
public:
  explicit PointTree(std::vector<Question> questions)
    : _questions(std::move(questions)), _axes(_questions.size())
  {
    split(0, static_cast<std::ptrdiff_t>(_questions.size()));
  }

  void forEachWithin(const Bounds & box, const std::function<void(const Question &)> & visit) const
  {
    search(0, _questions.size(), box, visit);
  }

private:
  void split(std::ptrdiff_t first, std::ptrdiff_t last)
  {
    if (last - first < 2)
      return;
    const auto start = _questions.begin();
    Bounds bounds;
    std::for_each(start + first, start + last, [&](const auto & one) { bounds.add(one.point); });
    const Point extent = bounds.high - bounds.low;
    const auto middle = (first + last) / 2;
    const auto axis = std::max_element(extent.begin(), extent.end()) - extent.begin();
    _axes[middle] = static_cast<std::uint8_t>(axis);
    std::nth_element(start + first,
                     start + middle,
                     start + last,
                     [&](const auto & a, const auto & b) { return a.point[axis] < b.point[axis]; });
    split(first, middle);
    split(middle + 1, last);
  }

  void search(std::size_t first,
              std::size_t last,
              const Bounds & box,
              const std::function<void(const Question &)> & visit) const
  {
    if (first == last)
      return;
    const std::size_t middle = (first + last) / 2, axis = _axes[middle];
    const Point & point = _questions[middle].point;
    if (box.holds(point))
      visit(_questions[middle]);
    if (box.low[axis] <= point[axis])
      search(first, middle, box, visit);
    if (box.high[axis] >= point[axis])
      search(middle + 1, last, box, visit);
  }

  std::vector<Question> _questions;
  std::vector<std::uint8_t> _axes;
};

/// An owned cell with a margin around it
class Reach
{
public:
  Reach(const Grid & grid, const Links & links, int cell, double margin)
    : _grid(grid),
      _cell(cell),
      _links(links.of(cell)),
      _centre(grid.cells[cell].centroid),
      _margin(margin),
      _box(grid, cell)
  {
    constexpr double least_thickness = 1e-3;
    const Point extent = _box.high - _box.low;
    _thickness = std::max(margin, least_thickness) * norm(extent) / 2;
    for (std::size_t axis = 0; axis < 3; ++axis)
    {
      const bool is_flat = grid.dimension < 3 && extent[axis] < 1e-6 * _thickness;
      _box.low[axis] -= is_flat ? _thickness : margin * extent[axis];
      _box.high[axis] += is_flat ? _thickness : margin * extent[axis];
    }
  }

  const Bounds & box() const { return _box; }

  bool holds(const Point & point) const
  {
    if (_grid.layers)
      return columnHolds(_grid, _cell, point);
    for (const auto & link : _links)
    {
      const auto & face = _grid.faces[link.face];
      if (dot(point - face.centroid, face.normal) / dot(face.centroid - _centre, face.normal) >
          _margin)
        return false;
    }
    return _grid.dimension == 3 || offPlane(point - _centre) <= _thickness;
  }

private:
  /// From the cell's line or plane
  double offPlane(const Point & offset) const
  {
    const Point along = _grid.faces[_links[0].face].centroid - _centre;
    if (_grid.dimension == 1)
      return norm(cross(along, offset)) / norm(along);
    Point up{};
    for (const auto & link : _links)
      if (const Point other = cross(along, _grid.faces[link.face].centroid - _centre);
          norm(other) > norm(up))
        up = other;
    return std::abs(dot(up, offset)) / norm(up);
  }

  const Grid & _grid;
  int _cell;
  Links::Range _links;
  Point _centre;
  double _margin, _thickness = 0;
  Bounds _box;
};

/// Sends each point to the ranks whose bounds hold it
std::vector<Question>
ask(MPI_Comm comm, const Bounds & own, const std::vector<Point> & points)
{
  std::vector<Bounds> all(sizeOf(comm));
  MPI_Allgather(&own, sizeof(Bounds), MPI_BYTE, all.data(), sizeof(Bounds), MPI_BYTE, comm);
  const double asker = rankOf(comm);
  std::vector<std::vector<double>> outgoing(all.size());
  std::vector<Question> own_questions;
  own_questions.reserve(points.size());
  for (const Point & point : points)
    own_questions.push_back({point, asker, static_cast<double>(own_questions.size())});
  const PointTree tree(std::move(own_questions));
  for (std::size_t rank = 0; rank < all.size(); ++rank)
    tree.forEachWithin(
        all[rank],
        [&](const Question & question)
        {
          const Point & p = question.point;
          outgoing[rank].insert(outgoing[rank].end(), {p[0], p[1], p[2], asker, question.index});
        });

  const auto arrived = allToAll(comm, outgoing);
  std::vector<Question> questions;
  for (auto next = arrived.begin(); next != arrived.end(); next += 5)
    questions.push_back({{next[0], next[1], next[2]}, next[3], next[4]});
  return questions;
}
} // namespace

std::vector<std::int64_t>
findCells(MPI_Comm comm,
          const Grid & grid,
          const Links & links,
          const std::vector<Point> & points,
          double margin,
          const std::function<bool(int cell, const Point & point)> & accepts)
{
  Bounds own;
  for (int cell = 0; cell < static_cast<int>(grid.outlines.size()); ++cell)
  {
    const Reach reach(grid, links, cell, margin);
    own.add(reach.box().low);
    own.add(reach.box().high);
  }
  auto questions = ask(comm, own, points);
  const int searched = questions.empty() ? 0 : grid.ownedInMesh();
  const PointTree tree(std::move(questions));

  std::vector<std::vector<double>> outgoing(sizeOf(comm));
  for (int cell = 0; cell < searched; ++cell)
  {
    const Reach reach(grid, links, cell, margin);
    const auto answer = [&](const Question & question)
    {
      auto & answers = outgoing[static_cast<std::size_t>(question.rank)];
      if (reach.holds(question.point) && (!accepts || accepts(cell, question.point)))
        answers.insert(answers.end(), {question.index, static_cast<double>(grid.cells[cell].id)});
    };
    tree.forEachWithin(reach.box(), answer);
  }

  const auto answers = allToAll(comm, outgoing);
  std::vector<std::int64_t> ids(points.size(), -1);
  for (std::size_t i = 0; i < answers.size(); i += 2)
  {
    auto & first = ids[static_cast<std::size_t>(answers[i])];
    const auto id = static_cast<std::int64_t>(answers[i + 1]);
    first = first < 0 ? id : std::min(first, id);
  }
  return ids;
}
} // namespace poet
