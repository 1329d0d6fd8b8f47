#pragma once

#include "chemistry/Files.h"
#include "reactor/equations/Equations.h"

#include <cmath>

namespace poet::test
{
/// Compares the equations' columns with PHREEQC's
class ColumnsOfEquations : public PhreeqcFiles
{
protected:
  /// The zones of allSystems(), with more input
  ReactorSettings allSystemsWith(const std::string & text)
  {
    ReactorSettings settings = allSystems();
    const std::string systems = std::filesystem::absolute(settings.chemistry.input);
    settings.chemistry.input = write("more.pqi", "INCLUDE$ " + systems + "\n" + text + "\nEND\n");
    // The equations do not cover the first, nor all functions in the second
    auto & zones = settings.zones;
    for (const char * name : {"diffuse_layer", "debye_lengths"})
      zones.erase(std::find_if(
          zones.begin(), zones.end(), [&](const auto & zone) { return zone.name == name; }));
    return settings;
  }

  /// With a column for each expression, headed by it
  static std::string punching(const std::vector<std::string> & expressions)
  {
    std::string headings, lines;
    for (std::size_t i = 0; i < expressions.size(); ++i)
    {
      headings += " " + expressions[i];
      lines += std::to_string(i + 1) + " PUNCH " + expressions[i] + "\n";
    }
    return "USER_PUNCH\n-headings" + headings + "\n" + lines;
  }

  /// Over some steps in which solution 2 flushes each zone's cell
  static void compare(const ReactorSettings & settings, double tolerance = 1e-6)
  {
    Chemistry chemistry(settings);
    const StateLayout & layout = chemistry.layout();
    for (int zone = 0; zone < static_cast<int>(settings.zones.size()); ++zone)
    {
      const std::string & name = settings.zones[zone].name;
      Equations equations(chemistry.system(zone), layout);
      equations.setAccuracy(1e-11, 1e-8);
      ASSERT_TRUE(equations.columns.any());
      ASSERT_EQ(equations.columns.obstacle(), "") << name;
      for (const Solve & solve : flush(chemistry, zone, 2))
      {
        // Both integrators have their errors
        const bool kinetic = equations.rates.reactants > 0 && solve.conditions.dt > 0;
        const double allowed = kinetic ? 1e-3 : tolerance, floor = kinetic ? 1e-7 : 1e-11;
        std::vector<double> next(layout.width()), reported(layout.reported.size());
        ASSERT_TRUE(solve.solved) << name;
        ASSERT_TRUE(
            equations.react(solve.conditions, solve.state.data(), next.data(), reported.data()))
            << name;
        ASSERT_TRUE(
            equations.columns.write(equations.equilibrium, solve.conditions, reported.data()));
        for (std::size_t r = 0; r < layout.firstGuess(); ++r)
        {
          const std::string & column = layout.reported[r].name;
          // Logarithms and percentages count as they are where they are near zero
          const bool absolute = column.rfind("si_", 0) == 0 || column == "pct_err";
          const double theirs = solve.reported[r];
          if (layout.reported[r].kind == StateLayout::Reported::Kind::User &&
              !(std::abs(reported[r] - theirs) <= allowed * (std::abs(theirs) + absolute) + floor))
            ADD_FAILURE() << name << " at " << solve.conditions.time + solve.conditions.dt
                          << " s: " << column << " is " << reported[r] << ", not " << theirs
                          << ", off by " << reported[r] - theirs;
        }
      }
    }
  }
};
} // namespace poet::test
