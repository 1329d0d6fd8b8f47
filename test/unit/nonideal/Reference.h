#pragma once

#include "chemistry/Files.h"
#include "reactor/phreeqc/InteractionReader.h"
#include "reactor/phreeqc/Worker.h"

#include <random>
#include <sstream>

namespace poet::test
{
/// PHREEQC with a bundled database, and seeded random numbers for its input
class MixingReference : public OnOneRank
{
protected:
  void load(const std::string & database, const std::string & addition = "")
  {
    auto text = readDatabase(database, "database");
    _worker = std::make_unique<Worker>();
    _worker->loadDatabase(text, "database");
    if (!addition.empty())
      _worker->runInput(readDatabase(addition, "input"), "input");
  }

  void run(const std::string & input) { _worker->runInput({{input + "\nEND", "", ""}}, "input"); }

  Phreeqc & phreeqc() { return _worker->phreeqc(); }

  double uniform(double low, double high)
  {
    return low + (high - low) * std::ldexp(static_cast<double>(_random()), -32);
  }
  double logUniform(double low, double high)
  {
    return std::exp(uniform(std::log(low), std::log(high)));
  }

  std::unique_ptr<Worker> _worker;
  std::mt19937 _random{1973};
};
} // namespace poet::test
