#include "reactor/cache/CacheFile.h"

#include "model/Error.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "reactor/cache/Record.h"
#include "storage/Files.h"
#include "storage/Hdf5.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include <xxhash.h>

namespace poet
{
namespace
{
using Names = std::vector<std::string>;

constexpr std::int64_t cache_file_version = 2;
constexpr const char * format = "POET cache";
/// The last column, which version 1 lacks
constexpr const char * by_equations = "by_equations";
/// Rows that all ranks together load at once
constexpr std::size_t portion = 1 << 16, portion_of_entries = 1 << 12;

Names
columnNames(const StateLayout & layout)
{
  Names names{"zone", "temperature", "time", "dt"};
  for (const char * side : {"before/", "after/"})
    for (const StateLayout::Variable & variable : layout.variables)
      names.push_back(side + variable.name);
  for (std::size_t i = 0; i < layout.firstGuess(); ++i)
    names.push_back("reported/" + layout.reported[i].name);
  names.emplace_back(by_equations);
  return names;
}

std::int64_t
checksum(const void * data, std::size_t bytes)
{
  return static_cast<std::int64_t>(XXH3_64bits(data, bytes));
}

std::vector<std::int64_t>
checksums(const std::vector<double> & rows, std::size_t width)
{
  std::vector<std::int64_t> all;
  for (std::size_t at = 0; at < rows.size(); at += width)
    all.push_back(checksum(&rows[at], width * sizeof(double)));
  return all;
}

/// Rows of numbers, with an array of their checksums
struct Array
{
  const char *name, *checksums;
  std::size_t rows = 0, width = 0;

  void measure(const Hdf5Reader & file)
  {
    const std::vector<std::size_t> shape = file.shape(name);
    if (shape.size() != 2 || shape[1] == 0)
      throw Error("it is damaged");
    rows = shape[0];
    width = shape[1];
  }

  /// This rank's share of at most `most` rows from `start` on
  std::vector<double>
  read(MPI_Comm comm, const Hdf5Reader & file, std::size_t start, std::size_t most) const
  {
    const auto rank = static_cast<std::size_t>(rankOf(comm));
    const auto ranks = static_cast<std::size_t>(sizeOf(comm));
    const std::size_t all = std::min(most, rows - start), first = start + all * rank / ranks;
    const std::size_t count = start + all * (rank + 1) / ranks - first;
    std::vector<double> values = file.rows<double>(name, first, count);
    const auto stored = file.rows<std::int64_t>(checksums, first, count);
    for (std::size_t i = 0; i < count; ++i)
      if (stored[i] != checksum(&values[i * width], width * sizeof(double)))
        throw Error("it is damaged, in row " + std::to_string(first + i));
    return values;
  }
};
constexpr Array states_array{"/states", "/checksums"},
    entries_array{"/entries", "/entry_checksums"};

Names
lines(const std::string & text)
{
  Names all;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    all.push_back(line);
  return all;
}

/// Lines of "digest name": the fingerprint, or the zones
Names
digests(const Names & names, const Names & values)
{
  Names all;
  for (std::size_t i = 0; i < names.size(); ++i)
    all.push_back(std::to_string(checksum(values[i].data(), values[i].size())) + " " + names[i]);
  return all;
}

Names
digests(const std::map<std::string, std::string> & fingerprint)
{
  Names names, values;
  for (const auto & [name, value] : fingerprint)
  {
    names.push_back(name);
    values.push_back(value);
  }
  return digests(names, values);
}

std::string
digestOf(const std::string & line)
{
  return line.substr(0, line.find(' '));
}

std::string
nameOf(const std::string & line)
{
  return line.substr(line.find(' ') + 1);
}

/// For each of `wanted`, its first place in `given`, or -1
std::vector<int>
placesIn(const Names & given, const Names & wanted)
{
  std::vector<int> places;
  for (const std::string & name : wanted)
  {
    const auto found = std::find(given.begin(), given.end(), name);
    places.push_back(found == given.end() ? -1 : static_cast<int>(found - given.begin()));
  }
  return places;
}

/// The lines that only one of two lists has
Names
unshared(Names ours, Names theirs)
{
  std::sort(ours.begin(), ours.end());
  std::sort(theirs.begin(), theirs.end());
  Names only;
  std::set_symmetric_difference(
      ours.begin(), ours.end(), theirs.begin(), theirs.end(), std::back_inserter(only));
  return only;
}

/// How a file's columns and zones answer to this run's
struct Translation
{
  Array states = states_array, entries = entries_array; ///< with no rows if they are of no use
  std::vector<int> columns; ///< the file's, for each of a record; -1 for none
  std::vector<int> zones;   ///< this run's, for each of the file; -1 for none
};

Translation
translate(const Hdf5Reader & file, const CacheFile::Origin & origin, bool skip_other)
{
  if (!file.hasAttribute("/", "format") || file.text("/", "format") != format)
    throw Error("it is not a cache file of POET");
  if (file.integer("/", "format_version") > cache_file_version)
    throw Error("a later release wrote it, in format version " +
                std::to_string(file.integer("/", "format_version")));

  std::set<std::string> differences;
  for (const std::string & line :
       unshared(digests(origin.fingerprint), lines(file.text("/", "fingerprint"))))
    differences.insert(nameOf(line));
  const Names ours = columnNames(origin.layout), theirs = lines(file.text("/", "columns"));
  // Version 1 has valence states and saturations, which solved states serve without
  for (const std::string & column : unshared(ours, theirs))
    if (column != by_equations && column.rfind("reported/valence:", 0) != 0 &&
        column.rfind("reported/saturation:", 0) != 0)
      differences.insert("whether there is " + column.substr(column.find('/') + 1));

  if (skip_other && !differences.empty())
    return {};

  // A zone more or less is no other chemistry, but a zone in place of another is
  Names our_zones = digests(origin.zones, origin.signatures);
  Names their_zones = lines(file.text("/", "zones"));
  for (Names * zones : {&our_zones, &their_zones})
    std::transform(zones->begin(), zones->end(), zones->begin(), digestOf);
  const std::vector<int> zones = placesIn(our_zones, their_zones);
  const std::vector<int> known = placesIn(their_zones, our_zones);
  for (std::size_t zone = 0; zone < known.size(); ++zone)
    if (!skip_other && known[zone] < 0 && std::count(zones.begin(), zones.end(), -1) > 0)
      differences.insert("the reactants of zone '" + origin.zones[zone] + "' or their constants");

  if (!differences.empty())
    throw Error("it was made with another chemistry, which differs in: " +
                join({differences.begin(), differences.end()}, "; "));
  Translation plan{states_array, entries_array, placesIn(theirs, ours), zones};
  plan.states.measure(file);
  if (plan.states.width != theirs.size())
    throw Error("it is damaged");

  // An entry's key holds the number of its zone, which is the first with that chemistry
  const std::vector<int> firsts = placesIn(their_zones, their_zones);
  bool same_numbers = true;
  for (std::size_t zone = 0; zone < zones.size(); ++zone)
    same_numbers &= zones[zone] < 0 || zones[zone] == firsts[zone];
  if (same_numbers && ours == theirs && file.hasAttribute("/", "entry_kind") &&
      file.text("/", "entry_kind") == origin.entry_kind)
    plan.entries.measure(file);
  return plan;
}
} // namespace

CacheFile::CacheFile(MPI_Comm comm, std::string path, std::string parameter, const Origin & origin)
  : _comm(comm), _path(std::move(path)), _parameter(std::move(parameter)), _origin(origin)
{
}

void
CacheFile::prepareToSave() const
{
  try
  {
    onRoot(_comm,
           [this]
           {
             if (files::isFolder(_path))
               throw Error("'" + _path + "' is a folder. Name a file.");
             files::prepareFolder(files::folderOf(_path));
           });
  }
  catch (const Error & error)
  {
    throw Error(_parameter, error.what());
  }
}

void
CacheFile::save(const Records & given) const
{
  const std::size_t width = Record(_origin.layout).whole + 1;
  std::vector<double> records;
  for (const auto * kind : {&given.of_phreeqc, &given.of_equations})
    for (std::size_t at = 0; at < kind->size(); at += width - 1)
    {
      records.insert(records.end(), &(*kind)[at], &(*kind)[at] + width - 1);
      records.push_back(kind == &given.of_equations);
    }
  const auto write = [](Hdf5Writer & file, const Array & array, const auto & rows, auto columns)
  {
    file.array(array.name, rows, columns);
    file.array(array.checksums, checksums(rows, columns));
  };

  auto part = files::partName(_path);
  broadcast(_comm, part, 0);
  try
  {
    std::uint64_t bytes =
        (records.size() + given.entries.size() + 2 * records.size() / width) * sizeof(double);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_SUM, _comm);
    onRoot(_comm,
           [&]
           {
             const std::string lack = files::lackOfRoom(_path, bytes + (1 << 16));
             if (!lack.empty())
               throw Error(lack);
           });
    Hdf5Writer file(_comm, part);
    file.attribute("/", "format", std::string(format));
    file.attribute("/", "format_version", cache_file_version);
    file.attribute("/", "columns", join(columnNames(_origin.layout), "\n"));
    file.attribute("/", "fingerprint", join(digests(_origin.fingerprint), "\n"));
    file.attribute("/", "zones", join(digests(_origin.zones, _origin.signatures), "\n"));
    write(file, states_array, records, width);
    if (given.entry_width > 0)
    {
      file.attribute("/", "entry_kind", _origin.entry_kind);
      write(file, entries_array, given.entries, given.entry_width);
    }
    file.close();
    onRoot(_comm, [this] { files::commit(_path); });
  }
  catch (const Error & error)
  {
    files::discard(part);
    throw Error(_parameter, "Cannot save the cache to '" + _path + "': " + error.what());
  }
}

void
CacheFile::load(bool skip_other, const std::function<void(const Records &)> & learn) const
{
  const auto reading = [this](const std::function<void()> & work)
  {
    try
    {
      together(_comm, work);
    }
    catch (const Error & error)
    {
      throw Error(_parameter, "Cannot load the cache file '" + _path + "': " + error.what());
    }
  };

  std::optional<Hdf5Reader> file;
  Translation plan;
  reading(
      [&]
      {
        if (!files::isFile(_path))
          throw Error("there is no such file");
        plan = translate(file.emplace(_path), _origin, skip_other);
      });

  for (std::size_t start = 0; start < plan.entries.rows; start += portion_of_entries)
  {
    Records records;
    const std::size_t width = records.entry_width = plan.entries.width;
    reading(
        [&]
        {
          const auto rows = plan.entries.read(_comm, *file, start, portion_of_entries);
          for (const double * row = rows.data(); row < rows.data() + rows.size(); row += width)
            if (plan.zones.at(static_cast<std::size_t>(row[0])) >= 0)
              records.entries.insert(records.entries.end(), row, row + width);
        });
    learn(records);
  }
  for (std::size_t start = 0; start < plan.states.rows; start += portion)
  {
    Records records;
    reading(
        [&]
        {
          const auto rows = plan.states.read(_comm, *file, start, portion);
          for (std::size_t first = 0; first < rows.size(); first += plan.states.width)
          {
            const double * row = &rows[first];
            const int zone =
                plan.zones.at(static_cast<std::size_t>(row[plan.columns[Record::Zone]]));
            const bool ours = plan.columns.back() >= 0 && row[plan.columns.back()] != 0;
            if (zone < 0 || (ours && plan.entries.rows > 0))
              continue;
            std::vector<double> & kind = ours ? records.of_equations : records.of_phreeqc;
            const std::size_t at = kind.size();
            for (std::size_t c = 0; c + 1 < plan.columns.size(); ++c)
              kind.push_back(row[plan.columns[c]]);
            kind[at + Record::Zone] = zone;
          }
        });
    learn(records);
  }
}
} // namespace poet
