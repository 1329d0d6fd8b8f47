// What the table and the audits have learned, on its way to and from cache files and checkpoints
#include "reactor/EquationStep.h"

#include "model/Text.h"
#include "model/Version.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/cache/Image.h"

#include <algorithm>
#include <set>
#include <sstream>

namespace poet
{
namespace
{
/// The arrays of store(), in order
enum Stored : std::size_t
{
  StoredCounts,
  StoredProgress,
  StoredBudget,
  StoredThrift,
  StoredObstacles,
  StoredSetting,
  StoredTable,
  StoredQuestions,
  StoredCopies
};

/// Changes with the meaning of an entry's numbers or key. Other entries are made anew from their
/// questions.
constexpr double entry_format = 2;

/// What stands before an entry's own numbers in a cache file
enum EntryHead : std::size_t
{
  EntryZone,
  EntryKey, ///< and the next: its halves
  EntryColdest = EntryKey + 2,
  EntryWarmest,
  EntryNumbers
};
} // namespace

void
EquationStep::adopt(const std::vector<double> & questions)
{
  if (!_table)
    return;
  const Record record(_layout);
  struct Candidate
  {
    Key key;
    const double * question;
    std::vector<double> reported;
  };
  std::vector<Candidate> candidates;
  for (std::size_t at = 0; at < questions.size(); at += record.question)
  {
    const double * question = &questions[at];
    std::vector<double> reported(_layout.reported.size());
    if (Equations * equations = _zones.equations(Record::conditions(question).zone);
        equations && equations->hasTangents() &&
        equations->react(
            Record::conditions(question), question + Record::State, _next.data(), reported.data()))
      candidates.push_back({keyOf(question, record.question), question, std::move(reported)});
    noteTemperature(question[Record::Temperature]);
  }
  setTemperatures(-maxOver(_comm, -_coldest), maxOver(_comm, _warmest));
  std::sort(candidates.begin(), candidates.end(), [](auto & a, auto & b) { return a.key < b.key; });

  _thrift.grant(sumOver(_comm, static_cast<double>(candidates.size())));

  // Each round fills one more level of boxes
  const std::vector<double> unbounded(_layout.width(), 1e100);
  for (int round = 0; round < TangentTable::levels && anyOver(_comm, !candidates.empty()); ++round)
  {
    std::set<Key> taken;
    std::vector<Candidate> later;
    for (Candidate & one : candidates)
    {
      const Conditions conditions = Record::conditions(one.question);
      Equations & equations = *_zones.equations(conditions.zone);
      const double *state = one.question + Record::State, *next_guess = nullptr;
      TangentTable::Search search;
      do
        search = _table->search(equations,
                                conditions,
                                state,
                                &one.reported[_layout.firstGuess()],
                                {1, unbounded.data()},
                                _next.data(),
                                next_guess);
      while (_table->fetch());
      if (search.outcome != TangentTable::Search::Vacant)
        continue;
      _reported = one.reported;
      if (taken.insert(search.key).second)
        _table->solveAndOffer(equations,
                              conditions,
                              search,
                              recipe(one.key, equations),
                              state,
                              _next.data(),
                              _reported.data());
      later.push_back(std::move(one));
    }
    _table->publish(true);
    candidates = std::move(later);
  }
}

std::vector<double>
EquationStep::records()
{
  const Record record(_layout);
  const std::vector<double> questions = _table ? _table->questions() : std::vector<double>();
  std::vector<double> records;
  for (std::size_t at = 0; at < questions.size(); at += record.question)
  {
    const double * question = &questions[at];
    _reported.assign(_layout.reported.size(), 0);
    Equations * equations = _zones.equations(Record::conditions(question).zone);
    if (!equations ||
        !equations->react(
            Record::conditions(question), question + Record::State, _next.data(), _reported.data()))
      continue;
    records.insert(records.end(), question, question + record.question);
    records.insert(records.end(), _next.begin(), _next.end());
    records.insert(records.end(), _reported.data(), _reported.data() + _layout.firstGuess());
  }
  return records;
}

std::size_t
EquationStep::entryWidth() const
{
  return _table ? EntryNumbers + _table->numbers() : 0;
}

std::string
EquationStep::entryKind() const
{
  if (!_table)
    return "";
  // Entries name species by their place
  std::string species;
  for (int zone = 0; zone < static_cast<int>(_zones.size()); ++zone)
    if (const Equations * equations = _zones.equations(zone))
      for (const auto & one : equations->system.species)
        species += one.name + ' ';
  return join({version,
               numberText(entry_format),
               numberText(_tolerance),
               std::to_string(entryWidth()),
               std::to_string(_layout.guesses),
               std::to_string(std::hash<std::string>()(species))},
              " ");
}

std::vector<double>
EquationStep::entries()
{
  if (!_table)
    return {};
  const std::size_t numbers = _table->numbers();
  const std::vector<double> values = _table->table().values(numbers);
  std::vector<double> rows;
  const double * entry = values.data();
  for (const Key & key : _table->table().keys())
  {
    const double * question = Tangent(entry).tail() + _layout.guesses;
    rows.insert(rows.end(),
                {question[Record::Zone],
                 static_cast<double>(key.high),
                 static_cast<double>(key.low),
                 _coldest,
                 _warmest});
    rows.insert(rows.end(), entry, entry + numbers);
    entry += numbers;
  }
  return rows;
}

void
EquationStep::adoptEntries(const std::vector<double> & rows)
{
  std::vector<Key> keys;
  std::vector<double> values;
  for (const double * row = rows.data(); row < rows.data() + rows.size(); row += entryWidth())
  {
    keys.push_back(
        {static_cast<std::uint64_t>(row[EntryKey]), static_cast<std::uint64_t>(row[EntryKey + 1])});
    values.insert(values.end(), row + EntryNumbers, row + entryWidth());
    // The entries of a run with one temperature must not make it an input in this run
    if (row[EntryWarmest] > row[EntryColdest])
      for (const double celsius : {row[EntryColdest], row[EntryWarmest]})
        noteTemperature(celsius);
  }
  setTemperatures(-maxOver(_comm, -_coldest), maxOver(_comm, _warmest));
  _thrift.grant(sumOver(_comm, static_cast<double>(keys.size())));
  _table->table().insert(keys, values.data());
  _table->copies().clear();
}

std::vector<char>
EquationStep::store()
{
  const ReactorCounts all = counts();
  std::string obstacles;
  for (int zone = 0; zone < static_cast<int>(_zones.size()); ++zone)
    obstacles += _zones.disagreement(zone) + '\n';
  std::vector<char> bytes;
  Image::append(bytes,
                std::vector{all.solves,
                            all.equation_solves,
                            all.audits,
                            all.lookups,
                            all.hits,
                            all.predictions,
                            all.evictions});
  Image::append(bytes, std::vector{_steps, _updates, _audits, _coldest, _warmest});
  Image::append(bytes, _budget.memory());
  Image::append(bytes, _thrift.memory);
  Image::append(bytes, std::vector<char>(obstacles.begin(), obstacles.end()));
  Image::append(bytes, std::vector{entry_format, _tolerance});
  Image::append(bytes, _table ? _table->table().exportPart() : std::vector<char>());
  Image::append(bytes, _table ? _table->questions() : std::vector<double>());
  Image::append(bytes, _table ? _table->copies().store() : std::vector<double>());
  return bytes;
}

void
EquationStep::restore(const std::vector<std::string_view> & parts)
{
  std::vector<Image> images;
  together(_comm, [&] { images = std::vector<Image>(parts.begin(), parts.end()); });
  const auto holder = static_cast<int>(maxOver(_comm, images.empty() ? -1 : rankOf(_comm)));
  if (holder < 0)
    return;

  // What all ranks knew alike goes from one that was given a part to all
  std::string shared = holder == rankOf(_comm) ? std::string(images[0].head(StoredTable)) : "";
  broadcast(_comm, shared, holder);
  const Image common(shared);
  _gathered = {};
  const auto progress = common.array<double>(StoredProgress);
  _steps = progress.at(0);
  _updates = progress.at(1);
  _audits = progress.at(2);
  setTemperatures(progress.at(3), progress.at(4));
  if (const auto memory = common.array<double>(StoredBudget);
      memory.size() == _budget.memory().size())
    _budget.recall(memory);
  _thrift.memory = common.array<double>(StoredThrift);
  std::istringstream lines{std::string(common.bytes(StoredObstacles))};
  std::string line;
  for (int zone = 0; zone < static_cast<int>(_zones.size()) && std::getline(lines, line); ++zone)
    if (!line.empty() && _zones.equations(zone))
      _zones.giveUp(zone, line);

  if (_table)
  {
    const bool alike =
        images.size() == 1 &&
        common.array<double>(StoredSetting) == std::vector{entry_format, _tolerance} &&
        !images[0].bytes(StoredTable).empty();
    if (anyOver(_comm, !alike) || !_table->table().importPart(images[0].bytes(StoredTable)))
    {
      std::vector<double> questions;
      for (const Image & image : images)
        for (const double number : image.array<double>(StoredQuestions))
          questions.push_back(number);
      _table->copies().clear();
      adopt(questions);
    }
    else
      _table->copies().restore(images[0].array<double>(StoredCopies));
  }

  _counts = {};
  _earlier_evictions = _table ? -_table->table().evictions() : 0;
  for (const Image & image : images)
  {
    const auto stored = image.array<std::int64_t>(StoredCounts);
    std::size_t i = 0;
    for (auto * count : {&_counts.solves,
                         &_counts.equation_solves,
                         &_counts.audits,
                         &_counts.lookups,
                         &_counts.hits,
                         &_counts.predictions,
                         &_earlier_evictions})
      *count += stored.at(i++);
  }
}
} // namespace poet
