#pragma once

#include "reactor/phreeqc/Binding.h"
#include "reactor/phreeqc/ReportBinding.h"

namespace poet
{
/// Gathers the variables, reported values and fields of all zones into one StateLayout
class LayoutBuilder
{
public:
  /// The components are the elements of every reactant that PHREEQC holds at this time
  LayoutBuilder(Phreeqc & phreeqc, StateLayout & layout);

  /// Adds what a zone's cell has that is not yet in the layout
  std::pair<ReactantBinding, ReportBinding> addZone(Cell & cell);

  /// Adds a column of the user's as a field, and returns its place among the reported values
  std::size_t addColumn(const std::string & name, const std::string & units);
  /// Makes room for a first guess of so many numbers, behind all other reported values
  void addGuesses(std::size_t count);

private:
  using Content = std::vector<double>;
  using Kind = StateLayout::Kind;

  int component(const std::string & name) const;
  Content content(const cxxNameDouble & elements) const;
  Content unitOf(const std::string & component) const;
  Content contentOf(const std::string & phase_or_formula) const;
  Content withoutSites(Content content, Cell & cell, const std::string & name, Kind kind) const;

  std::size_t addVariable(const std::string & name, Kind kind, Content content, bool is_signed);
  std::size_t addProperty(const std::string & name);
  std::size_t addReported(const std::string & name, StateLayout::Reported::Kind kind);
  void addPhases(Cell & cell, ReactantBinding & binding);
  void addKinetics(Cell & cell, ReactantBinding & binding);
  void addMixtures(Cell & cell, ReactantBinding & binding);
  void addSorbents(Cell & cell, ReactantBinding & binding);

  std::size_t addSolid(const std::string & prefix, std::string name, Kind kind, Content content);
  void addField(StateLayout::Field field);
  ReactantBinding::Site
  addSite(const std::string & prefix, const std::string & name, bool with_charge);
  ReactantBinding::Layer addLayer(const cxxSurface & surface, const std::string & name);

  Phreeqc & _phreeqc;
  StateLayout & _layout;
  ReportBinding _report; ///< of the zone being added
  std::map<std::string, std::size_t> _solid_fields;
};
} // namespace poet
