#pragma once

#include "reactor/equations/ColumnSources.h"
#include "reactor/phreeqc/BasicPrograms.h"
#include "reactor/phreeqc/LayoutBuilder.h"
#include "reactor/phreeqc/Worker.h"

namespace poet
{
/// Adds the columns that a block's options ask for. `place_of` a heading is -1 to leave it out.
void addOptionColumns(const SelectedOutput & options,
                      const std::function<int(const std::string &)> & place_of,
                      ColumnSources & sources);

/// The columns of the user's SELECTED_OUTPUT and USER_PUNCH blocks, as reported values
class Columns
{
public:
  /// Of a worker that has no such blocks
  explicit Columns(Worker & worker) : _worker(worker) {}
  /// Turns off the columns that mean nothing in a cell, such as the simulation's number
  Columns(Worker & worker,
          const std::map<std::string, std::string> & callable,
          const std::string & parameter);

  /// Notes the columns of the last solve
  void discover();
  /// Adds all that were noted to the layout
  void addTo(LayoutBuilder & builder);

  /// Fills in the columns of the last solve
  void report(double * reported);

  /// What they are made of, in a zone with these rates
  ColumnSources sources(const std::vector<BasicSource> & rates,
                        const std::map<std::string, std::string> & callable) const;

  const BasicNeeds & needs() const { return _needs; }
  /// The USER_PUNCH blocks, and what they call
  const std::vector<BasicProgram> & programs() const { return _programs; }

private:
  using Key = std::pair<int, std::string>; ///< block and heading

  /// Notes what the programs need, and returns why they are refused, if they are
  std::string need(const std::vector<BasicProgram> & programs);
  /// Or -1
  int placeOf(int block, const std::string & heading) const;

  Worker & _worker;
  BasicNeeds _needs;
  std::vector<BasicProgram> _programs;
  std::vector<Key> _found;
  std::map<Key, bool> _is_text; ///< in all zones
  std::map<Key, std::size_t> _places;
};
} // namespace poet
