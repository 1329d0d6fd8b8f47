#include "reactor/Reactor.h"

#include "model/Error.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "parallel/Stopwatch.h"
#include "reactor/EquationStep.h"
#include "reactor/PhreeqcStep.h"
#include "reactor/cache/CacheFile.h"
#include "reactor/cache/FirstImage.h"
#include "reactor/cache/Image.h"

#include <algorithm>

namespace poet
{
namespace
{
constexpr std::int64_t image_version = 2;

/// The arrays of store(), in order
enum ReactorArray : std::size_t
{
  StoredPhreeqc,
  StoredSeconds,
  StoredCache,
  StoredEquations
};

/// Of the cache's memory, the part for PHREEQC's answers
double
exactShare(const CacheSettings & settings, const EquationZones & zones)
{
  using Mode = CacheSettings::Mode;
  if (settings.mode == Mode::Off || settings.mode == Mode::Equations || zones.all())
    return 0;
  return zones.any() ? 0.5 : 1;
}
} // namespace

struct Reactor::Implementation
{
  Implementation(MPI_Comm communicator, const ReactorSettings & settings, Chemistry & chemistry);

  Outcome react(CellStates & cells, double time, double dt, const ReadCells & read);
  void adopt(const CacheFile::Records & records);
  CacheFile file(const std::string & path, const std::string & parameter) const
  {
    return {comm, path, cache_settings.path + "/" + parameter, origin};
  }
  bool keepsStates() const { return phreeqc.cache || (equations && equations->table()); }

  MPI_Comm comm;
  const CacheSettings cache_settings;
  CacheFile::Origin origin;
  EquationZones zones;
  PhreeqcStep phreeqc;
  std::optional<EquationStep> equations;
  std::vector<std::size_t> reacting;
};

Reactor::Implementation::Implementation(MPI_Comm communicator,
                                        const ReactorSettings & settings,
                                        Chemistry & chemistry)
  : comm(communicator),
    cache_settings(settings.cache),
    origin{chemistry.layout(), chemistry.fingerprint(), {}, {}},
    zones(settings, chemistry),
    phreeqc(comm, settings, exactShare(settings.cache, zones), chemistry, zones)
{
  for (std::size_t zone = 0; zone < settings.zones.size(); ++zone)
  {
    origin.zones.push_back(settings.zones[zone].name);
    origin.signatures.push_back(chemistry.zoneSignature(static_cast<int>(zone)));
  }
  if (zones.any())
    equations.emplace(
        comm, cache_settings, 1 - exactShare(cache_settings, zones), chemistry, zones);
  if (equations)
    origin.entry_kind = equations->entryKind();
  if (!keepsStates())
    return;
  if (!cache_settings.save.empty())
    file(cache_settings.save, "save").prepareToSave();
  if (!cache_settings.load.empty())
    file(cache_settings.load, "load")
        .load(cache_settings.skip_other_chemistry,
              [this](const auto & records) { adopt(records); });
}

/// Only PHREEQC's own answers can be exact matches, but any question can make an entry of the table
void
Reactor::Implementation::adopt(const CacheFile::Records & records)
{
  if (records.entry_width > 0)
    return equations->adoptEntries(records.entries);
  const Record record(origin.layout);
  std::vector<double> exact, questions;
  for (const auto * kind : {&records.of_phreeqc, &records.of_equations})
    for (std::size_t at = 0; at < kind->size(); at += record.whole)
    {
      const double * row = &(*kind)[at];
      if (zones.equations(Record::conditions(row).zone))
        questions.insert(questions.end(), row, row + record.question);
      else if (kind == &records.of_phreeqc)
        exact.insert(exact.end(), row, row + record.whole);
    }
  if (phreeqc.cache)
    phreeqc.cache->adopt(exact);
  if (equations)
    equations->adopt(questions);
}

Reactor::Outcome
Reactor::Implementation::react(CellStates & cells, double time, double dt, const ReadCells & read)
{
  if (!equations)
  {
    for (ChangeLog * changes : {cells.state_changes, cells.reported_changes})
      if (changes)
        changes->touchAll();
    reacting.clear();
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
      if (cells.reacts[cell])
        reacting.push_back(cell);
    return phreeqc.react(cells, reacting, time, dt);
  }

  Seconds seconds;
  const double in_table = equations->tableSeconds();
  const auto & rest = [&]() -> const EquationStep::Rest &
  {
    const Stopwatch stopwatch(seconds);
    return equations->react(cells, time, dt, read);
  }();
  if (dt > 0)
  {
    phreeqc.counts.cache_seconds += equations->tableSeconds() - in_table;
    phreeqc.counts.chemistry_seconds += seconds.work - (equations->tableSeconds() - in_table);
    phreeqc.counts.wait_seconds += seconds.wait;
  }
  if (rest.failed || !rest.anywhere)
    return {!rest.failed, rest.failure};

  Outcome outcome = phreeqc.react(cells, rest.cells, time, dt);
  if (outcome.solved && anyOver(comm, !rest.punched.empty()))
  {
    phreeqc.punch(cells, rest.punched, rest.questions);
    for (const auto & [cell, equal] : rest.twins)
      std::copy_n(cells.reportedOf(equal), cells.reported_width, cells.reportedOf(cell));
  }
  return outcome;
}

Reactor::Reactor(MPI_Comm comm,
                 const ReactorSettings & settings,
                 Chemistry & chemistry,
                 CacheHome * home)
  : _implementation(std::make_unique<Implementation>(comm, settings, chemistry))
{
  const Implementation & self = *_implementation;
  if (home)
    home->tables = {self.phreeqc.cache, self.equations ? self.equations->table() : nullptr};
}

Reactor::~Reactor() = default;

Reactor::Outcome
Reactor::equilibrate(CellStates & cells)
{
  return _implementation->react(cells, 0, 0, {true, {}});
}

Reactor::Outcome
Reactor::react(CellStates & cells, double time, double dt, const ReadCells & read)
{
  return _implementation->react(cells, time, dt, read);
}

void
Reactor::finish()
{
  Implementation & self = *_implementation;
  if (!self.keepsStates() || self.cache_settings.save.empty())
    return;
  CacheFile::Records records;
  if (self.phreeqc.cache)
    records.of_phreeqc = self.phreeqc.cache->records();
  if (self.equations)
  {
    records.of_equations = self.equations->records();
    records.entries = self.equations->entries();
    records.entry_width = self.equations->entryWidth();
  }
  self.file(self.cache_settings.save, "save").save(records);
}

ReactorCounts
Reactor::counts() const
{
  const Implementation & self = *_implementation;
  ReactorCounts counts = self.phreeqc.counts;
  if (self.phreeqc.cache)
    counts.evictions = self.phreeqc.cache->evictions();
  if (!self.equations)
    return counts;
  const ReactorCounts more = self.equations->counts();
  counts.solves += more.solves;
  counts.equation_solves += more.equation_solves;
  counts.audits += more.audits;
  counts.lookups += more.lookups;
  counts.hits += more.hits;
  counts.predictions += more.predictions;
  counts.evictions += more.evictions;
  return counts;
}

std::vector<Coverage>
Reactor::coverage() const
{
  std::vector<Coverage> zones;
  for (const auto & name : _implementation->origin.zones)
    zones.push_back({name, _implementation->zones.obstacle(static_cast<int>(zones.size()))});
  return zones;
}

std::optional<ErrorEstimate>
Reactor::estimate() const
{
  const auto & equations = _implementation->equations;
  return equations ? std::optional(equations->estimate()) : std::nullopt;
}

std::vector<char>
Reactor::store() const
{
  Implementation & self = *_implementation;
  const ReactorCounts & counts = self.phreeqc.counts;
  std::vector<char> bytes;
  Image::append(bytes, std::vector{image_version, counts.solves, counts.lookups, counts.hits});
  Image::append(bytes,
                std::vector{counts.chemistry_seconds, counts.cache_seconds, counts.wait_seconds});
  Image::append(bytes, self.phreeqc.cache ? self.phreeqc.cache->store() : std::vector<char>());
  Image::append(bytes, self.equations ? self.equations->store() : std::vector<char>());
  return bytes;
}

void
Reactor::restore(const std::vector<std::vector<char>> & parts,
                 const std::vector<std::string> & reported)
{
  Implementation & self = *_implementation;
  ReactorCounts & counts = self.phreeqc.counts = {};
  std::vector<std::string_view> caches, equations, of_version_1;
  together(self.comm,
           [&]
           {
             for (const std::vector<char> & part : parts)
             {
               const Image image({part.data(), part.size()});
               const auto whole = image.array<std::int64_t>(StoredPhreeqc);
               if (whole.at(0) > image_version)
                 throw Error("A later release wrote this checkpoint's copy of the cache.");
               counts.solves += whole.at(1);
               counts.lookups += whole.at(2);
               counts.hits += whole.at(3);
               const auto seconds = image.array<double>(StoredSeconds);
               counts.chemistry_seconds += seconds.at(0);
               counts.cache_seconds += seconds.at(1);
               counts.wait_seconds += seconds.at(2);
               if (!image.bytes(StoredCache).empty())
                 (whole[0] == 1 ? of_version_1 : caches).push_back(image.bytes(StoredCache));
               if (whole[0] > 1 && !image.bytes(StoredEquations).empty())
                 equations.push_back(image.bytes(StoredEquations));
             }
           });
  if (self.phreeqc.cache)
    self.phreeqc.cache->restore(caches);
  if (self.equations)
    self.equations->restore(equations);
  if (self.keepsStates() && anyOver(self.comm, !of_version_1.empty()))
    self.adopt({recordsOfFirstImages(self.comm, of_version_1, self.origin.layout, reported), {}});
}
} // namespace poet
