#pragma once

#include "chemistry/Files.h"
#include "model/Text.h"
#include "reactor/phreeqc/BasicReader.h"
#include "reactor/phreeqc/Worker.h"

#include <cxxKinetics.h>

#include <cmath>
#include <utility>

namespace poet::test
{
/// Compares compiled rates with PHREEQC's interpreter
class BasicRates : public OnOneRank
{
protected:
  void load(const std::string & database)
  {
    _worker = std::make_unique<Worker>();
    _worker->loadDatabase(readDatabase(database, "database"), "database");
  }
  void run(const std::string & input) { _worker->runInput({{input + "\nEND", "", ""}}, "input"); }
  Worker & worker() { return *_worker; }
  Phreeqc & phreeqc() { return _worker->phreeqc(); }

  /// Defines a rate for each name, which SAVEs a function of that name
  template <typename Map>
  void addCalls(const std::string & function, const Map & names)
  {
    std::string text = "RATES\n";
    for (const auto & [name, unused] : names)
      text += function + name + "\n-start\n10 SAVE " + function + "(\"" + name + "\")\n-end\n";
    run(text);
  }

  /// Once after load(): compares every rate in each water, and counts the values that are not zero
  int compareRates(const std::vector<std::string> & waters)
  {
    const BasicContext context = readBasicContext(phreeqc());
    std::map<std::string, Basic> compiled;
    std::map<std::string, std::string> refused;
    std::map<std::string, int> subscripts; // under which the probe PUTs each input
    for (const auto & rate : phreeqc().rates)
      try
      {
        const BasicSource source{rate.name, rate.commands, rate.name, _parameters, initial_moles};
        compiled.emplace(rate.name, Basic({source}, context));
      }
      catch (const BasicUnsupported & error)
      {
        refused[rate.name] = error.what();
      }
    for (const auto & [name, basic] : compiled)
      for (const auto & input : basic.inputs())
        subscripts.emplace(textOf(input), subscripts.size() + 1);
    std::string probe = "RATES\nprobe\n-start\n";
    for (const auto & [text, number] : subscripts)
      probe += std::to_string(number) + " PUT(" + text + ", 99, " + std::to_string(number) + ")\n";
    run(probe + "99999 SAVE 0\n-end");

    int count = 0;
    for (const auto & water : waters)
    {
      run(water);
      interpret("probe");
      const auto probed = std::exchange(phreeqc().save_values, context.stored);
      for (auto & [name, basic] : compiled)
      {
        SCOPED_TRACE(name + " in " + water);
        std::vector<double> inputs;
        for (const auto & input : basic.inputs())
          inputs.push_back(
              input.function == "KIN" && input.names[0] == name
                  ? moles
                  : probed.at("99," + std::to_string(subscripts.at(textOf(input))) + ","));
        const auto expected = interpret(name);
        phreeqc().save_values = context.stored;
        const bool done = basic.run(inputs.data(), true) == Basic::Status::Done;
        EXPECT_EQ(done, expected.has_value());
        if (done && expected && std::isfinite(*expected))
        {
          EXPECT_NEAR(basic.saved(0), *expected, 1e-11 * std::abs(*expected));
          count += *expected != 0;
        }
      }
    }
    // Some bundled rates are faulty
    for (const auto & [name, reason] : refused)
      EXPECT_FALSE(interpret(name)) << reason;
    return count;
  }

  std::vector<double> _parameters{0.3, 1.3, 1, 0.67, 2, 1, 0.4, 3};

private:
  static constexpr double moles = 0.8, initial_moles = 1.5, time_step = 10;

  static std::string textOf(const Quantity & input)
  {
    return input.function +
           (input.names.empty() ? "" : "(\"" + join(input.names, "\", \"") + "\")");
  }

  /// What a rate SAVEs in the last water, unless it fails
  std::optional<double> interpret(const std::string & name)
  {
    cxxKinetics kinetics;
    auto & reactant = kinetics.Get_kinetics_comps().emplace_back();
    reactant.Set_rate_name(name.c_str());
    reactant.Set_m(moles);
    reactant.Set_m0(initial_moles);
    reactant.Set_moles(0);
    reactant.Get_d_params() = _parameters;
    try
    {
      phreeqc().calc_kinetic_reaction(&kinetics, time_step);
    }
    catch (const std::exception &)
    {
      _worker->takeErrors();
      return std::nullopt;
    }
    return reactant.Get_moles();
  }

  std::unique_ptr<Worker> _worker;
};
} // namespace poet::test
