#pragma once

#include "reactor/equations/Equations.h"
#include "reactor/phreeqc/Chemistry.h"

namespace poet
{
/// What the table and the solvers aim at. Above 1e-3 errors grow faster than their estimates and
/// little time is left to gain, so there it follows only the root of the user's tolerance.
double workingTolerance(const CacheSettings & settings);

/// The equations of each zone, or the reason why PHREEQC solves it. The same on every rank.
class EquationZones
{
public:
  /// Audits each zone's first cell
  EquationZones(const ReactorSettings & settings, Chemistry & chemistry);

  std::size_t size() const { return _like.size(); }
  /// The first zone that reacts as this one does
  int like(int zone) const { return _like[zone]; }
  /// Null if the zone is left to PHREEQC
  Equations * equations(int zone) const { return _equations[_like[zone]].get(); }
  const std::string & obstacle(int zone) const { return _obstacles[_like[zone]]; }
  /// Why the zone failed an audit, if it did
  const std::string & disagreement(int zone) const { return _disagreements[_like[zone]]; }
  /// Differs between runs if the zone reacts in another way or to another accuracy
  std::uint64_t digest(int zone) const { return _digests[zone]; }
  bool any() const;
  bool all() const;

  /// Leaves a zone and those like it to PHREEQC from now on, with a warning
  void giveUp(int zone, const std::string & disagreement);

  /// Makes the integrators more accurate than usual, or as usual again
  void setStrict(bool strict);
  /// The usual relative error of a solve
  double accuracy() const { return _accuracy; }

private:
  Chemistry & _chemistry;
  std::vector<std::string> _names, _obstacles, _disagreements;
  std::vector<int> _like;
  std::vector<std::uint64_t> _digests;
  std::vector<std::unique_ptr<Equations>> _equations;
  double _accuracy = 0;
  bool _strict = false;
};
} // namespace poet
