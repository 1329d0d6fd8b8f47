#include "library/LibraryReport.h"

#include "model/Text.h"
#include "model/Version.h"

#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <numeric>

namespace poet
{
namespace
{
/// YAML would escape other signs in ways that JSON lacks
std::string
printable(std::string text)
{
  std::replace_if(
      text.begin(), text.end(), [](char sign) { return sign < ' ' || sign > '~'; }, ' ');
  return text;
}
} // namespace

const std::map<std::string, CacheSettings::Mode> &
LibraryReport::modes()
{
  using Mode = CacheSettings::Mode;
  static const std::map<std::string, Mode> names{
      {"tolerance", Mode::Tolerance}, {"equations", Mode::Equations}, {"off", Mode::Off}};
  return names;
}

std::string
LibraryReport::json() const
{
  YAML::Emitter out;
  out.SetStringFormat(YAML::DoubleQuoted);
  out.SetDoublePrecision(15);
  out << YAML::Flow << YAML::BeginMap << "version" << version;
  for (const auto & [name, mode] : modes())
    if (mode == settings.mode)
      out << "mode" << name;
  const double left = std::accumulate(counts.begin() + Off, counts.end(), 0.);
  out << "tolerance" << settings.tolerance << "estimated_error" << error << "steps" << steps;
  out << "cell_updates" << counts[Updates];
  out << "cache" << YAML::BeginMap << "hits" << counts[Hits] << YAML::EndMap;
  out << "equation_solves" << counts[Updates] - counts[Hits] - left;
  out << "phreeqc_solves" << left + counts[Audits] + counts[OutputSolves];
  out << "audits" << counts[Audits] << "output_solves" << counts[OutputSolves];

  const std::map<Count, std::string> reasons{{Off, "the mode is off, or the step is negative"},
                                             {Printed, "its chemistry is printed"},
                                             {Partitioned, "its solids are partitioned"},
                                             {Punched, why_punched},
                                             {Extras, "the workers hold MIX, REACTION or the like"},
                                             {FirstReaction, "its surface has not yet reacted"},
                                             {NewKind, "too few such cells have reacted yet"},
                                             {NotCovered, "the equations do not cover it"},
                                             {Failed, "the equations found no result"}};
  out << "left_to_phreeqc" << YAML::BeginMap;
  for (const auto & [count, reason] : reasons)
    if (counts[count] > 0)
      out << reason << counts[count];
  out << YAML::EndMap << "equations" << YAML::BeginSeq;
  for (const auto & [name, obstacle] : kinds)
    out << YAML::BeginMap << "zone" << printable(name) << "used" << obstacle.empty() << "reason"
        << printable(obstacle) << YAML::EndMap;
  out << YAML::EndSeq << "output_by_phreeqc" << YAML::BeginSeq;
  for (const std::string & obstacle : output_obstacles)
    out << printable(obstacle);
  out << YAML::EndSeq << "seconds" << YAML::BeginMap << "chemistry" << seconds << YAML::EndMap;
  out << YAML::EndMap;
  return out.c_str();
}
} // namespace poet
