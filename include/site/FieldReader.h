#pragma once

#include "model/Error.h"
#include "parallel/Domain.h"
#include "site/CellOrder.h"
#include "site/CsvColumn.h"

#include <functional>
#include <map>
#include <optional>

namespace poet
{
/// Reads values for each cell from the mesh, HDF5 and CSV files; each once, however many zones ask
class FieldReader
{
public:
  /// @param zone_of_cell  of each owned cell; like the domain, it must outlive the reader
  FieldReader(const Domain & domain, const std::vector<int> & zone_of_cell);

  struct Request
  {
    int zone;
    std::string file; ///< empty for the mesh file
    std::string name;
    std::string path; ///< the parameter that names it
    const FieldKind & kind;
  };

  /**
   * Offers each owned cell of the zone its value, or NaN if it has none. Collective; throws Error
   * with the cell and the line if `accept` returns false.
   */
  void take(const Request & request, const std::function<bool(int cell, double value)> & accept);

private:
  /// A value for each owned cell
  struct Column
  {
    std::vector<double> values;
    std::vector<double> lines; ///< of a CSV file; 0 for a cell that has no row
  };

  Column read(const Request & request);
  Column ofMesh(const std::string & name) const;
  Column ofHdf5(const std::string & file, const std::string & name) const;
  Column ofCsv(const Request & request) const;
  Error refusal(const Request & request, const Column & column, int cell) const;

  const Domain & _domain;
  const std::vector<int> & _zone_of_cell;
  std::optional<CellOrder> _order;
  std::map<std::array<std::string, 3>, Column> _read; ///< by file, name and kind
};
} // namespace poet
