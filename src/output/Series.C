#include "output/Series.h"

#include "model/Text.h"
#include "output/Escaping.h"
#include "output/Snapshot.h"
#include "storage/Files.h"

#include <algorithm>
#include <limits>
#include <map>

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
  std::map<std::string, std::size_t> places;
  for (std::size_t from = 0; from < columns.size(); ++from)
    places.emplace(columns[from], from);
  for (std::size_t to = 0; to < wanted.size(); ++to)
    if (const auto from = places.find(wanted[to]); from != places.end())
      for (std::size_t row = 0; row < rows; ++row)
        result.values[row * wanted.size() + to] = values[row * columns.size() + from->second];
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
