#pragma once

#include "model/Settings.h"
#include "parallel/Domain.h"

#include <string>
#include <vector>

namespace poet
{
class Locator;

/// A boundary, a well or an area of recharge: where water and solutes enter and leave
struct Opening
{
  enum class Kind
  {
    Boundary,
    Well,
    Recharge,
    Source,    ///< whose cells and rates are in a file of flow snapshots, unless it has `cells`
    WaterTable ///< the rock and the moisture that a water table reaches for the first time
  };
  using Type = SourceSettings::Type;

  /// An owned cell that a well or recharge reaches
  struct Reach
  {
    int cell = 0;
    double extent = 1; ///< m of a well's screen, m2 of recharge, or the share of a loading
  };

  Kind kind = Kind::Boundary;
  Type type = Type::Water;
  std::string name, path, package;
  Schedule schedule;
  bool fixed = false, hydrostatic = false, fixed_temperature = false;
  bool is_in_file = false;    ///< a source that flow snapshots must have
  bool is_given = false;      ///< the input says what flows in, or what is held
  std::vector<int> reinjects; ///< places of the wells whose water it injects
  Point datum{};              ///< of a well: the centroid of the cell in which its pressure holds
  Point axis{};               ///< of a well's screen, of unit length; zero for a point
  std::vector<int> faces;
  std::vector<Reach> cells;

  /// The value of one of the schedule's lists, which must not be empty, at a time
  template <typename Value>
  Value at(const std::vector<Value> & values, double time) const
  {
    return values[values.size() == 1 ? 0 : period(time)];
  }
  std::size_t period(double time) const;
  /// Whether water may flow in
  bool hasInflow() const { return is_given || !reinjects.empty(); }
  bool carriesWater() const { return type != Type::Loading && type != Type::Fixed; }
  /// Such as "well 'injector'"
  std::string title() const;
};

/// The boundaries, wells, areas of recharge and sources, found on the grid; then the water table
class Openings
{
public:
  /// Collective. Refuses what does not fit the mesh or the flow model.
  Openings(const Domain & domain, const Settings & settings);

  int size() const { return static_cast<int>(_all.size()); }
  const Opening & operator[](int opening) const { return _all[opening]; }
  auto begin() const { return _all.begin(); }
  auto end() const { return _all.end(); }

  /// The boundary that a face belongs to; size() for none
  int ofFace(int face) const { return _of_face[face]; }

  /// The same as heat sees them: fixed where the temperature is, and given where that is
  Openings forHeat() const;

  /// The first of the schedules' times after this one; infinity if there is none
  double nextChange(double time) const;
  /// Refuses a schedule that says nothing of the run's start
  void checkStart(double time) const;

private:
  void addBoundary(const Domain & domain, const BoundarySettings & boundary);
  void addWell(const Domain & domain, Locator & locator, const WellSettings & well);
  void connect(Opening & well, const std::vector<std::string> & names);
  void addRecharge(const Grid & grid, const RechargeSettings & recharge);
  void addSource(const Domain & domain, Locator & locator, const SourceSettings & source);
  Opening & add(Opening::Kind kind, std::string name, std::string path, Schedule schedule);

  std::vector<Opening> _all;
  std::vector<int> _of_face;
};
} // namespace poet
