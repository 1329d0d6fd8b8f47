#include "reactor/Reactor.h"

#include "model/Error.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/cache/Cache.h"
#include "reactor/cache/CacheFile.h"
#include "reactor/cache/Image.h"
#include "reactor/dispatch/Dispatcher.h"
#include "reactor/phreeqc/Chemistry.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace poet
{
namespace
{
constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();
constexpr std::int64_t image_version = 1;
} // namespace

struct Reactor::Implementation
{
  Implementation(MPI_Comm communicator, const ReactorSettings & settings, Chemistry & phreeqc);

  void solve(const double * question, double * answer);
  /// Fills `inquiry` and `places` from the cells
  void gather(const CellStates & cells, double time, double dt, bool distinct);
  /// Gives every question to PHREEQC
  bool solveAll();
  Outcome scatter(CellStates & cells, bool solved);
  CacheFile file(const std::string & path, const std::string & parameter) const
  {
    return {comm, path, cache_settings.path + "/" + parameter, origin};
  }

  MPI_Comm comm;
  const CacheSettings cache_settings;
  Chemistry & chemistry;
  const Record record;
  /// For each zone, the first that reacts as it does
  std::vector<int> like_zone;
  Dispatcher dispatcher;
  std::shared_ptr<Cache> cache;
  CacheFile::Origin origin;

  Inquiry inquiry;
  /// Each cell's place in the inquiry
  std::vector<std::size_t> places;
  /// Seconds that each cell's last solve took
  std::vector<double> costs;
  ReactorCounts counts;
  double dispatch_seconds = 0;
};

Reactor::Implementation::Implementation(MPI_Comm communicator,
                                        const ReactorSettings & settings,
                                        Chemistry & phreeqc)
  : comm(communicator),
    cache_settings(settings.cache),
    chemistry(phreeqc),
    record(phreeqc.layout()),
    dispatcher(communicator,
               record.question,
               record.answer,
               settings.chemistry.batch_size,
               [this](const double * question, double * answer) { solve(question, answer); }),
    origin{phreeqc.layout(), phreeqc.fingerprint(), {}, {}}
{
  std::vector<std::string> & signatures = origin.signatures;
  for (std::size_t zone = 0; zone < settings.zones.size(); ++zone)
  {
    origin.zones.push_back(settings.zones[zone].name);
    signatures.push_back(chemistry.zoneSignature(static_cast<int>(zone)));
    const auto first = std::find(signatures.begin(), signatures.end(), signatures.back());
    like_zone.push_back(static_cast<int>(first - signatures.begin()));
  }
  if (cache_settings.mode == CacheSettings::Mode::Off)
    return;
  cache = std::make_shared<Cache>(
      comm,
      cache_settings,
      chemistry.layout(),
      [this](const std::vector<double> & questions, std::vector<double> & seconds)
      {
        dispatch_seconds -= MPI_Wtime();
        std::vector<double> answers = dispatcher.run(questions, seconds);
        dispatch_seconds += MPI_Wtime();
        return answers;
      });
  if (!cache_settings.save.empty())
    file(cache_settings.save, "save").prepareToSave();
  if (!cache_settings.load.empty())
    file(cache_settings.load, "load").load([this](const auto & records) { cache->adopt(records); });
}

void
Reactor::Implementation::solve(const double * question, double * answer)
{
  bool solved = false;
  try
  {
    solved = chemistry.react(
        Record::conditions(question), question + Record::State, answer, answer + record.state);
  }
  catch (const std::exception &)
  {
    // The other ranks are waiting. The cell's owner solves it again, and reports what happens.
    solved = false;
  }
  if (!solved ||
      !std::all_of(answer, answer + record.state, [](double v) { return std::isfinite(v); }))
    answer[0] = std::numeric_limits<double>::quiet_NaN();
}

void
Reactor::Implementation::gather(const CellStates & cells, double time, double dt, bool distinct)
{
  std::vector<std::array<double, 2>> clocks;
  for (const int zone : like_zone)
    clocks.push_back({chemistry.readsClock(zone) ? time : 0, chemistry.readsStep(zone) ? dt : 0});

  inquiry.questions.resize(cells.size() * record.question);
  inquiry.keys.clear();
  inquiry.cells.clear();
  inquiry.costs.clear();
  costs.resize(cells.size());
  places.assign(cells.size(), nowhere);
  std::size_t mask = 1;
  while (distinct && mask < 2 * cells.size())
    mask = 2 * mask + 1;
  std::vector<std::size_t> slots(mask + 1, nowhere);

  for (std::size_t cell = 0; cell < cells.size(); ++cell)
  {
    if (!cells.reacts[cell])
      continue;
    const std::size_t next = inquiry.cells.size();
    double * question = &inquiry.questions[next * record.question];
    question[Record::Zone] = like_zone[cells.zone[cell]];
    question[Record::Temperature] = cells.temperature[cell];
    question[Record::Time] = clocks[cells.zone[cell]][0];
    question[Record::Step] = clocks[cells.zone[cell]][1];
    std::copy_n(cells.stateOf(cell), record.state, question + Record::State);

    places[cell] = next;
    if (distinct)
    {
      const Key key = keyOf(question, record.question);
      std::size_t slot = key.low & mask;
      while (slots[slot] != nowhere && inquiry.keys[slots[slot]] != key)
        slot = (slot + 1) & mask;
      if (slots[slot] != nowhere)
      {
        places[cell] = slots[slot];
        ++inquiry.cells[slots[slot]];
        continue;
      }
      slots[slot] = next;
      inquiry.keys.push_back(key);
    }
    inquiry.cells.push_back(1);
    inquiry.costs.push_back(costs[cell]);
  }
  inquiry.questions.resize(inquiry.cells.size() * record.question);
}

bool
Reactor::Implementation::solveAll()
{
  dispatch_seconds -= MPI_Wtime();
  inquiry.answers = dispatcher.run(inquiry.questions, inquiry.costs);
  int failed = 0;
  for (std::size_t at = 0; at < inquiry.answers.size(); at += record.answer)
    failed |= std::isnan(inquiry.answers[at]);
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_LOR, comm);
  dispatch_seconds += MPI_Wtime();
  return !failed;
}

Reactor::Outcome
Reactor::Implementation::scatter(CellStates & cells, bool solved)
{
  Outcome outcome;
  outcome.solved = solved;
  for (std::size_t cell = 0; cell < cells.size() && !outcome.failure; ++cell)
  {
    if (places[cell] == nowhere)
      continue;
    double * answer = &inquiry.answers[places[cell] * record.answer];
    if (solved)
    {
      std::copy_n(answer, record.state, cells.stateOf(cell));
      std::copy(answer + record.state, answer + record.answer, cells.reportedOf(cell));
      costs[cell] = inquiry.costs[places[cell]];
    }
    else if (std::isnan(answer[0]))
    {
      // It may have failed on another rank, and fails here in the same way
      const double * question = &inquiry.questions[places[cell] * record.question];
      solve(question, answer);
      outcome.failure = {
          cell,
          chemistry.lastFailure(),
          chemistry.reproduction(Record::conditions(question), question + Record::State)};
    }
  }
  return outcome;
}

Reactor::Reactor(MPI_Comm comm,
                 const ReactorSettings & settings,
                 Chemistry & chemistry,
                 CacheHome * home)
  : _implementation(std::make_unique<Implementation>(comm, settings, chemistry))
{
  if (home)
    home->cache = _implementation->cache;
}

Reactor::~Reactor() = default;

Reactor::Outcome
Reactor::equilibrate(CellStates & cells)
{
  Implementation & self = *_implementation;
  self.gather(cells, 0, 0, true);
  const bool solved = self.solveAll();
  if (solved && self.cache)
    self.cache->see(self.inquiry);
  return self.scatter(cells, solved);
}

Reactor::Outcome
Reactor::react(CellStates & cells, double time, double dt, const ReadCells & read)
{
  Implementation & self = *_implementation;
  const double began = MPI_Wtime(), worked_before = self.dispatcher.workSeconds();
  const std::size_t done_before = self.dispatcher.tasksDone();
  self.dispatch_seconds = 0;

  const bool written = anyOver(self.comm, read.all || !read.some.empty());
  self.gather(cells, time, dt, self.cache != nullptr);
  Outcome outcome =
      self.scatter(cells, self.cache ? self.cache->answer(self.inquiry, written) : self.solveAll());

  const double worked = self.dispatcher.workSeconds() - worked_before;
  const auto solves = static_cast<std::int64_t>(self.dispatcher.tasksDone() - done_before);
  self.counts.solves += solves;
  self.counts.chemistry_seconds += worked;
  self.counts.wait_seconds += self.dispatch_seconds - worked;
  (self.cache ? self.counts.cache_seconds : self.counts.chemistry_seconds) +=
      MPI_Wtime() - began - self.dispatch_seconds;
  if (self.cache)
  {
    const auto lookups = std::accumulate(self.inquiry.cells.begin(), self.inquiry.cells.end(), 0L);
    self.counts.lookups += lookups;
    self.counts.hits += lookups - solves;
  }
  return outcome;
}

void
Reactor::finish()
{
  const Implementation & self = *_implementation;
  if (self.cache && !self.cache_settings.save.empty())
    self.file(self.cache_settings.save, "save").save(self.cache->records());
}

ReactorCounts
Reactor::counts() const
{
  ReactorCounts counts = _implementation->counts;
  if (const auto & cache = _implementation->cache)
  {
    counts.audits = cache->counts().audits;
    counts.predictions = cache->counts().predictions;
    counts.evictions = cache->evictions();
  }
  return counts;
}

std::vector<Coverage>
Reactor::coverage() const
{
  std::vector<Coverage> zones;
  for (const auto & name : _implementation->origin.zones)
    zones.push_back({name, "This mode does not use them."});
  return zones;
}

std::optional<ErrorEstimate>
Reactor::estimate() const
{
  const auto & cache = _implementation->cache;
  const auto estimate = cache ? cache->estimate() : std::nullopt;
  if (!estimate)
    return std::nullopt;
  return ErrorEstimate{estimate->first, estimate->second};
}

std::vector<char>
Reactor::store() const
{
  const Implementation & self = *_implementation;
  const ReactorCounts & counts = self.counts;
  std::vector<char> bytes;
  Image::append(bytes, std::vector{image_version, counts.solves, counts.lookups, counts.hits});
  Image::append(bytes,
                std::vector{counts.chemistry_seconds, counts.cache_seconds, counts.wait_seconds});
  Image::append(bytes, self.cache ? self.cache->store() : std::vector<char>());
  return bytes;
}

void
Reactor::restore(const std::vector<std::vector<char>> & parts)
{
  Implementation & self = *_implementation;
  ReactorCounts & counts = self.counts = {};
  std::vector<std::string_view> caches;
  together(self.comm,
           [&]
           {
             for (const std::vector<char> & part : parts)
             {
               const Image image({part.data(), part.size()});
               const auto whole = image.array<std::int64_t>(0);
               if (whole.at(0) != image_version)
                 throw Error("A later release wrote this checkpoint's copy of the cache.");
               counts.solves += whole.at(1);
               counts.lookups += whole.at(2);
               counts.hits += whole.at(3);
               const auto seconds = image.array<double>(1);
               counts.chemistry_seconds += seconds.at(0);
               counts.cache_seconds += seconds.at(1);
               counts.wait_seconds += seconds.at(2);
               if (!image.bytes(2).empty())
                 caches.push_back(image.bytes(2));
             }
           });
  if (self.cache)
    self.cache->restore(caches);
}
} // namespace poet
