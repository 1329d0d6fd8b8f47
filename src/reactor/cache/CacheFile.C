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
constexpr std::size_t portion = 1 << 16;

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
  std::size_t rows = 0, width = 0;
  std::vector<int> columns; ///< the file's, for each of a record; -1 for none
  std::vector<int> zones;   ///< this run's, for each of the file; -1 for none
};

Translation
translate(const Hdf5Reader & file, const CacheFile::Origin & origin)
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

  // A zone more or less is no other chemistry, but a zone in place of another is
  Names our_zones = digests(origin.zones, origin.signatures);
  Names their_zones = lines(file.text("/", "zones"));
  for (Names * zones : {&our_zones, &their_zones})
    std::transform(zones->begin(), zones->end(), zones->begin(), digestOf);
  const std::vector<int> zones = placesIn(our_zones, their_zones);
  const std::vector<int> known = placesIn(their_zones, our_zones);
  for (std::size_t zone = 0; zone < known.size(); ++zone)
    if (known[zone] < 0 && std::count(zones.begin(), zones.end(), -1) > 0)
      differences.insert("the reactants of zone '" + origin.zones[zone] + "' or their constants");

  if (!differences.empty())
    throw Error("it was made with another chemistry, which differs in: " +
                join({differences.begin(), differences.end()}, "; "));
  const std::vector<std::size_t> shape = file.shape("/states");
  if (shape.size() != 2 || shape[1] != theirs.size())
    throw Error("it is damaged");
  return {shape[0], shape[1], placesIn(theirs, ours), zones};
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
  std::vector<std::int64_t> checksums;
  for (std::size_t at = 0; at < records.size(); at += width)
    checksums.push_back(checksum(&records[at], width * sizeof(double)));

  auto part = files::partName(_path);
  broadcast(_comm, part, 0);
  try
  {
    std::uint64_t bytes = (records.size() + checksums.size()) * sizeof(double);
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
    file.array("/states", records, width);
    file.array("/checksums", checksums);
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
CacheFile::load(const std::function<void(const Records &)> & learn) const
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
        plan = translate(file.emplace(_path), _origin);
      });

  const auto rank = static_cast<std::size_t>(rankOf(_comm));
  const auto ranks = static_cast<std::size_t>(sizeOf(_comm));
  for (std::size_t start = 0; start < plan.rows; start += portion)
  {
    const std::size_t all = std::min(portion, plan.rows - start);
    const std::size_t first = start + all * rank / ranks;
    const std::size_t count = start + all * (rank + 1) / ranks - first;
    Records records;
    reading(
        [&]
        {
          const std::vector<double> rows = file->rows<double>("/states", first, count);
          const auto checksums = file->rows<std::int64_t>("/checksums", first, count);
          for (std::size_t i = 0; i < count; ++i)
          {
            const double * row = &rows[i * plan.width];
            if (checksums[i] != checksum(row, plan.width * sizeof(double)))
              throw Error("it is damaged, in row " + std::to_string(first + i));
            const int zone =
                plan.zones.at(static_cast<std::size_t>(row[plan.columns[Record::Zone]]));
            if (zone < 0)
              continue;
            const bool ours = plan.columns.back() >= 0 && row[plan.columns.back()] != 0;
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
