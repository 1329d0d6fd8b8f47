#pragma once

#include <map>
#include <string>
#include <vector>

class CSelectedOutput;
class IPhreeqcPhast;

namespace poet
{
/// What the accelerator needs to know of a PhreeqcRM for one RunCells, on one rank
struct Module
{
  /// One of its threads
  struct Part
  {
    IPhreeqcPhast * worker = nullptr;
    int first = 0, end = 0;                             ///< its cells
    std::map<int, CSelectedOutput> * tables = nullptr;  ///< its selected output, by block
    std::map<int, CSelectedOutput *> * shown = nullptr; ///< the same for IPhreeqc's calls
  };
  enum class Demand : char
  {
    Dry,
    React,
    Print,
    Partition ///< solids move between the saturated and the unsaturated part
  };

  int communicator = 0; ///< as Fortran numbers it
  std::vector<Part> parts;
  std::vector<Demand> demands;       ///< of the cells from first() on
  std::vector<std::string> elements; ///< the components that follow the charge
  double time = 0, dt = 0;           ///< s; the time is that of the step's start
  bool selected_output = false, species = false, prints = false;

  int first() const { return parts.front().first; }
  int end() const { return parts.back().end; }
  const Part & partOf(int cell) const
  {
    const Part * part = parts.data();
    while (cell >= part->end)
      ++part;
    return *part;
  }
};
} // namespace poet
