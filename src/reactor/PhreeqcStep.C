#include "reactor/PhreeqcStep.h"

#include "parallel/Reduce.h"
#include "reactor/cache/KeyPlaces.h"
#include "reactor/equations/ColumnSources.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace poet
{
PhreeqcStep::PhreeqcStep(MPI_Comm comm,
                         const ReactorSettings & settings,
                         double share,
                         Chemistry & chemistry,
                         const EquationZones & zones)
  : _comm(comm),
    _chemistry(chemistry),
    _zones(zones),
    _record(chemistry.layout()),
    _merges(settings.cache.mode != CacheSettings::Mode::Off),
    _dispatcher(comm,
                _record.question,
                _record.answer,
                settings.chemistry.batch_size,
                [this](const double * question, double * answer) { solve(question, answer); })
{
  if (share > 0)
    cache = std::make_shared<Cache>(
        comm,
        settings.cache,
        share,
        chemistry.layout(),
        [this](const std::vector<double> & questions, std::vector<double> & seconds)
        { return dispatch(questions, seconds); });
}

void
PhreeqcStep::solve(const double * question, double * answer)
{
  bool solved = false;
  try
  {
    solved = _chemistry.react(
        Record::conditions(question), question + Record::State, answer, answer + _record.state);
  }
  catch (const std::exception &)
  {
    // The other ranks are waiting. The cell's owner solves it again, and reports what happens.
    solved = false;
  }
  if (!solved)
    answer[0] = std::numeric_limits<double>::quiet_NaN();
}

std::vector<double>
PhreeqcStep::dispatch(const std::vector<double> & questions, std::vector<double> & seconds)
{
  const double began = MPI_Wtime(), worked_before = _dispatcher.workSeconds();
  const std::size_t done_before = _dispatcher.tasksDone();
  std::vector<double> answers = _dispatcher.run(questions, seconds);
  if (!_counted)
    return answers;
  const double worked = _dispatcher.workSeconds() - worked_before, passed = MPI_Wtime() - began;
  counts.solves += static_cast<std::int64_t>(_dispatcher.tasksDone() - done_before);
  counts.chemistry_seconds += worked;
  counts.wait_seconds += passed - worked;
  _dispatch_seconds += passed;
  return answers;
}

void
PhreeqcStep::gather(const CellStates & cells,
                    const std::vector<std::size_t> & which,
                    double time,
                    double dt,
                    bool distinct)
{
  _inquiry.questions.clear();
  _inquiry.costs.clear();
  _costs.resize(cells.size());
  _places.clear();
  KeyPlaces places;

  for (const std::size_t cell : which)
  {
    const std::size_t next = _inquiry.costs.size();
    const int zone = _zones.like(cells.zone[cell]);
    _record.ask({zone,
                 cells.temperature[cell],
                 _chemistry.readsClock(zone) ? time : 0,
                 _chemistry.readsStep(zone) ? dt : 0},
                cells.stateOf(cell),
                _inquiry.questions);
    const double * question = &_inquiry.questions[next * _record.question];
    _places.push_back(distinct ? places.place(keyOf(question, _record.question)) : next);
    if (_places.back() == next)
      _inquiry.costs.push_back(_costs[cell]);
    _inquiry.questions.resize(_inquiry.costs.size() * _record.question);
  }
  _inquiry.keys = places.keys();
}

bool
PhreeqcStep::solveAll()
{
  _inquiry.answers = dispatch(_inquiry.questions, _inquiry.costs);
  bool failed = false;
  for (std::size_t at = 0; at < _inquiry.answers.size(); at += _record.answer)
    failed |= std::isnan(_inquiry.answers[at]);
  return !anyOver(_comm, failed);
}

Reactor::Outcome
PhreeqcStep::scatter(CellStates & cells, const std::vector<std::size_t> & which, bool solved)
{
  Reactor::Outcome outcome;
  outcome.solved = solved;
  for (std::size_t i = 0; i < which.size() && !outcome.failure; ++i)
  {
    const std::size_t cell = which[i];
    double * answer = &_inquiry.answers[_places[i] * _record.answer];
    if (solved)
    {
      std::copy_n(answer, _record.state, cells.stateOf(cell));
      std::copy(answer + _record.state, answer + _record.answer, cells.reportedOf(cell));
      _costs[cell] = _inquiry.costs[_places[i]];
    }
    else if (std::isnan(answer[0]))
    {
      // It may have failed on another rank, and fails here in the same way
      const double * question = &_inquiry.questions[_places[i] * _record.question];
      solve(question, answer);
      outcome.failure = {
          cell,
          _chemistry.lastFailure(),
          _chemistry.reproduction(Record::conditions(question), question + Record::State)};
    }
  }
  return outcome;
}

Reactor::Outcome
PhreeqcStep::react(CellStates & cells,
                   const std::vector<std::size_t> & which,
                   double time,
                   double dt)
{
  const double began = MPI_Wtime();
  const std::int64_t solves_before = counts.solves;
  _counted = dt > 0;
  _dispatch_seconds = 0;
  gather(cells, which, time, dt, _merges || !_counted);
  Reactor::Outcome outcome =
      scatter(cells, which, cache && _counted ? cache->answer(_inquiry) : solveAll());
  if (!_counted)
    return outcome;
  (cache ? counts.cache_seconds : counts.chemistry_seconds) +=
      MPI_Wtime() - began - _dispatch_seconds;
  if (_merges)
  {
    const auto lookups = static_cast<std::int64_t>(which.size());
    counts.lookups += lookups;
    counts.hits += lookups - (counts.solves - solves_before);
  }
  return outcome;
}

void
PhreeqcStep::punch(CellStates & cells,
                   const std::vector<std::size_t> & which,
                   const std::vector<double> & questions)
{
  std::vector<double> seconds(which.size());
  const std::vector<double> answers = dispatch(questions, seconds);
  const auto & reported = _chemistry.layout().reported;
  for (std::size_t i = 0; i < which.size(); ++i)
  {
    const double * answer = &answers[i * _record.answer];
    if (std::isnan(answer[0]))
      _chemistry.warn(
          "PHREEQC could not solve a cell for its output columns, which read -999.999 there.");
    for (std::size_t r = 0; r < reported.size(); ++r)
      if (reported[r].kind == StateLayout::Reported::Kind::User)
        cells.reportedOf(which[i])[r] =
            std::isnan(answer[0]) ? no_column_value : answer[_record.state + r];
  }
}
} // namespace poet
