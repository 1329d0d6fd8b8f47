#include "output/History.h"

#include "model/Error.h"
#include "storage/Files.h"

#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <sstream>

// The file is a sequence of records: a kind and a length of 8 bytes each, and so many bytes
namespace poet
{
namespace
{
enum Kind : std::uint64_t
{
  Columns,  ///< their names, each ended by a zero byte
  Rows,     ///< doubles
  Snapshots ///< steps
};

struct Header
{
  std::uint64_t kind = 0, bytes = 0;
};

/// Each record's checksum is the seed of the next
void
pass(HistoryMark & mark, const Header & header, const void * data)
{
  mark.checksum = XXH64(data, header.bytes, XXH64(&header, sizeof(header), mark.checksum));
  mark.bytes += sizeof(header) + header.bytes;
}

template <typename T>
void
appendTo(std::vector<T> & values, const std::string & bytes)
{
  const std::size_t count = bytes.size() / sizeof(T);
  values.resize(values.size() + count);
  if (count > 0)
    std::memcpy(&values[values.size() - count], bytes.data(), count * sizeof(T));
}
} // namespace

History
History::read(const std::string & path, const HistoryMark & mark)
{
  const auto damaged = [&] { return Error("'" + path + "' is cut short or has changed"); };
  History history;
  std::vector<std::pair<std::uint64_t, std::string>> records;
  std::ifstream file(path, std::ios::binary);
  while (history._mark.bytes < mark.bytes)
  {
    Header header;
    if (!file.read(reinterpret_cast<char *>(&header), sizeof(header)) || header.bytes > mark.bytes)
      throw damaged();
    auto & bytes = records.emplace_back(header.kind, std::string(header.bytes, '\0')).second;
    if (!file.read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
      throw damaged();
    pass(history._mark, header, bytes.data());
  }
  if (history._mark.checksum != mark.checksum)
    throw damaged();

  for (const auto & [kind, bytes] : records)
    if (kind == Rows)
      appendTo(history._table.values, bytes);
    else if (kind == Snapshots)
      appendTo(history._snapshots, bytes);
    else
    {
      std::vector<std::string> columns;
      std::istringstream names(bytes);
      for (std::string name; std::getline(names, name, '\0');)
        columns.push_back(name);
      history._table = history._table.withColumns(columns);
    }
  history._saved_values = history._table.values.size();
  history._saved_snapshots = history._snapshots.size();
  return history;
}

void
History::setColumns(const std::vector<std::string> & columns)
{
  if (columns == _table.columns)
    return;
  if (!_table.columns.empty())
    _saved_values = _saved_values / _table.columns.size() * columns.size();
  _table = _table.withColumns(columns);
  _columns_changed = true;
}

void
History::addRows(const std::vector<double> & values)
{
  _table.values.insert(_table.values.end(), values.begin(), values.end());
}

void
History::branch()
{
  _snapshots.clear();
  forgetFile();
}

void
History::forgetFile()
{
  _mark = {};
  _saved_values = _saved_snapshots = 0;
  _columns_changed = true;
}

void
History::cut(std::int64_t step, double time)
{
  while (!_snapshots.empty() && _snapshots.back() > step)
    _snapshots.pop_back();
  auto & values = _table.values;
  const auto width = _table.columns.size();
  while (!values.empty() && values[values.size() - width] > time)
    values.resize(values.size() - width);
  if (_saved_values > values.size() || _saved_snapshots > _snapshots.size())
    forgetFile();
}

HistoryMark
History::save(const std::string & path)
{
  // The user may have emptied the folder during the run
  if (!files::isFile(path) || files::size(path) < _mark.bytes)
    forgetFile();
  HistoryMark mark = _mark;
  std::string text;
  const auto add = [&](Kind kind, const void * data, std::size_t bytes)
  {
    const Header header{kind, bytes};
    pass(mark, header, data);
    text.append(reinterpret_cast<const char *>(&header), sizeof(header));
    text.append(static_cast<const char *>(data), bytes);
  };
  const auto addFrom = [&](Kind kind, const auto & values, std::size_t first)
  {
    if (first < values.size())
      add(kind, &values[first], (values.size() - first) * sizeof(values[0]));
  };

  if (_columns_changed)
  {
    std::string names;
    for (const auto & name : _table.columns)
      names += name + '\0';
    add(Columns, names.data(), names.size());
  }
  addFrom(Rows, _table.values, _saved_values);
  addFrom(Snapshots, _snapshots, _saved_snapshots);
  files::writeFrom(path, _mark.bytes, text);
  _saved_values = _table.values.size();
  _saved_snapshots = _snapshots.size();
  _columns_changed = false;
  return _mark = mark;
}
} // namespace poet
