#include "output/Series.h"

#include "model/Text.h"
#include "output/Escaping.h"
#include "output/Snapshot.h"
#include "storage/Files.h"

#include <algorithm>
#include <limits>

namespace poet
{
namespace
{
std::string
csvRows(const std::vector<double> & values, std::size_t width)
{
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i)
    text += numberText(values[i]) + ((i + 1) % width == 0 ? '\n' : ',');
  return text;
}
} // namespace

CsvTable
CsvTable::withColumns(const std::vector<std::string> & wanted) const
{
  const std::size_t rows = columns.empty() ? 0 : values.size() / columns.size();
  CsvTable result{wanted,
                  std::vector(rows * wanted.size(), std::numeric_limits<double>::quiet_NaN())};
  for (std::size_t to = 0; to < wanted.size(); ++to)
  {
    const std::size_t from =
        std::find(columns.begin(), columns.end(), wanted[to]) - columns.begin();
    for (std::size_t row = 0; row < rows && from < columns.size(); ++row)
      result.values[row * wanted.size() + to] = values[row * columns.size() + from];
  }
  return result;
}

void
Series::writeTable(const CsvTable & table) const
{
  std::vector<std::string> header(table.columns.size());
  std::transform(table.columns.begin(), table.columns.end(), header.begin(), csvCell);
  files::write(_run.csv(), join(header, ",") + '\n' + csvRows(table.values, header.size()));
}

void
Series::appendRow(const std::vector<double> & row) const
{
  files::append(_run.csv(), csvRows(row, row.size()));
}

void
Series::addGrids(const std::string & grids)
{
  _grids += grids;
  _stale = true;
}

void
Series::updateXdmf(bool now)
{
  const auto start = std::chrono::steady_clock::now();
  if (!_stale || (!now && start < _due))
    return;
  files::write(_run.xdmf(), xdmfSeries(_grids));
  _stale = false;
  _due = start + 20 * (std::chrono::steady_clock::now() - start);
}
} // namespace poet
