#include "reactor/cache/Cache.h"

#include "parallel/Collective.h"
#include "reactor/cache/Image.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace poet
{
namespace
{
/// Of the cache's memory, what the tree's nodes get
constexpr double node_share = 0.2;
/// Questions looked up in one batch
constexpr std::size_t batch = 1024;
/// Predictions rest, for at most so many steps, once so many solves in a step have led to few
constexpr double longest_rest = 16;
constexpr long fair_trial = 200;
/// The same for steps in a row, each too small for a trial of its own
constexpr double long_trial = 2000;

/**
 * A step's rounds of solves. The first take one miss from each box of these sizes, in units of the
 * root of the tolerance; the next take one in so many, which finds what boxes cannot part; the last
 * takes all.
 */
constexpr std::array<double, 4> spacings{10, 5, 2.5, 1.2};
constexpr std::array<std::uint64_t, 3> thinnings{24, 8, 3};
constexpr std::size_t last_round = spacings.size() + thinnings.size();
/// With no more open cells than this, such a round is not worth its wait
constexpr long few_for_boxes = 3, few_for_thinning = 16;

/// The arrays of store(), in order
enum Stored : std::size_t
{
  StoredCounts,
  StoredScales,
  StoredAudits,
  StoredRest,
  StoredKeying,
  StoredRecords,
  StoredNodes
};

double
toleranceOf(const CacheSettings & settings)
{
  return settings.mode == CacheSettings::Mode::Tolerance ? settings.tolerance : 0;
}

template <std::size_t N>
std::array<long, N>
sumOverRanks(MPI_Comm comm, std::array<long, N> counts)
{
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), N, MPI_LONG, MPI_SUM, comm);
  return counts;
}
} // namespace

struct Cache::Step
{
  struct Open
  {
    std::size_t place;
    Key table_key;
    double doubt = 0;
    std::uint64_t box = 0;
    double chance = 0; ///< of having been picked, for an audit
    std::uint64_t resting = 0;
  };

  Inquiry & inquiry;
  const Record & record;
  bool written;
  std::vector<Open> open{}, audited{};
  long solves = 0, predicted = 0;

  const double * question(const Open & one) const
  {
    return &inquiry.questions[one.place * record.question];
  }
  double * answer(const Open & one) const { return &inquiry.answers[one.place * record.answer]; }
};

Cache::Cache(MPI_Comm comm,
             const CacheSettings & settings,
             const StateLayout & layout,
             Solver solver)
  : _comm(comm),
    _solver(std::move(solver)),
    _space(layout),
    _rounding(settings.mode == CacheSettings::Mode::Digits
                  ? std::make_optional<Rounding>(_space, settings)
                  : std::nullopt),
    _tolerance(toleranceOf(settings)),
    _records(comm,
             settings,
             _tolerance > 0 ? 1 - node_share : 1,
             _space.record().whole * sizeof(double)),
    _scales(_space)
{
  if (_tolerance == 0)
    return;
  _index.emplace(comm, settings, node_share, _space, _records);
  _predictor.emplace(_space, _scales, *_index);
  _audits.emplace(_space, _scales, _tolerance);
}

bool
Cache::answer(Inquiry & inquiry, bool written)
{
  Step step{inquiry, _space.record(), written};
  inquiry.answers.assign(inquiry.keys.size() * step.record.answer, 0);
  lookUp(step);
  if (!_predictor)
    return solveSome(step, last_round);

  // Similar misses are not solved side by side: some are, and the others ask again
  const bool resting = _rest_left > 0;
  if (!resting)
    _index->readAhead();
  bool futile = false;
  long barren = 0; // this step's solves, if they led to few predictions
  for (std::size_t round = 0; round <= last_round; ++round)
  {
    if (!resting)
      predict(step);
    long waiting = 0;
    for (const Step::Open & one : step.open)
      waiting += inquiry.cells[one.place];
    const auto [open, solves, predicted] =
        sumOverRanks<3>(_comm, {waiting, step.solves, step.predicted});
    futile = solves > std::max(fair_trial, open / 10) && predicted < solves / 10;
    barren = predicted < (solves + open) / 10 ? solves + open : 0;
    if (resting || futile || open <= (round < spacings.size() ? few_for_boxes : few_for_thinning))
      round = last_round;
    if (!solveSome(step, round))
      return false;
  }

  see(inquiry);
  _audits->endStep(
      _comm, std::accumulate(inquiry.cells.begin(), inquiry.cells.end(), 0L), step.solves);
  if (resting)
  {
    --_rest_left;
    return true;
  }
  _barren_solves = barren > 0 ? _barren_solves + static_cast<double>(barren) : 0;
  futile = futile || _barren_solves > long_trial;
  _rest_left = _rest_length = futile ? std::min(2 * _rest_length + 1, longest_rest) : 0;
  return true;
}

Key
Cache::tableKey(const double * question)
{
  return _rounding ? _rounding->key(question) : keyOf(question, _space.record().question);
}

void
Cache::lookUp(Step & step)
{
  const Record & widths = step.record;
  const std::vector<Key> & exact = step.inquiry.keys;
  std::vector<Key> keys;
  std::vector<double> records(std::min(batch, exact.size()) * widths.whole);
  for (std::size_t first = 0; first < exact.size(); first += batch)
  {
    keys.resize(std::min(batch, exact.size() - first));
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i] = _rounding ? _rounding->key(&step.inquiry.questions[(first + i) * widths.question])
                          : exact[first + i];
    const std::vector<bool> found = _records.read(keys.data(), keys.size(), records.data());
    for (std::size_t i = 0; i < keys.size(); ++i)
    {
      const Step::Open one{first + i, keys[i]};
      if (found[i])
        std::copy_n(&records[i * widths.whole + widths.question], widths.answer, step.answer(one));
      else
        step.open.push_back(one);
    }
  }
}

void
Cache::predict(Step & step)
{
  std::vector<double> point(_space.dimensions());
  for (const Step::Open & one : step.open)
  {
    _space.locate(step.question(one), point.data());
    _scales.seePoint(point.data());
  }
  _scales.agree(_comm);
  _predictor->prepare(_audits->allowance(step.written));

  for (Step::Open & one : step.open)
  {
    _space.locate(step.question(one), point.data());
    one.box = _predictor->box(step.question(one), point.data());
  }
  std::sort(step.open.begin(), step.open.end(), [](auto & a, auto & b) { return a.box < b.box; });

  std::vector<Step::Open> still_open;
  for (Step::Open & one : step.open)
  {
    _space.locate(step.question(one), point.data());
    one.doubt = _predictor->predict(step.question(one), point.data(), step.answer(one));
    if (!(one.doubt <= 1))
    {
      still_open.push_back(one);
      continue;
    }
    const long cells = step.inquiry.cells[one.place];
    step.predicted += cells;
    one.resting = _predictor->resting();
    one.chance = _audits->consider(one.table_key, one.doubt, _predictor->errors(), cells);
    if (one.chance > 0)
      step.audited.push_back(one);
    else
      _counts.predictions += cells;
  }
  step.open = std::move(still_open);
}

std::optional<Key>
Cache::groupOf(const double * question, const Key & key, std::size_t round) const
{
  if (round == last_round)
    return key;
  if (round >= spacings.size())
    return derive(key, round).low % thinnings[round - spacings.size()] == 0 ? std::optional(key)
                                                                            : std::nullopt;
  std::vector<double> point(_space.dimensions());
  _space.locate(question, point.data());
  const double spacing = spacings[round] * std::sqrt(_tolerance);
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    point[axis] = std::floor(point[axis] * _scales.weights()[axis] / spacing + 0.5);
  return keyOf(point.data(), point.size(), _space.family(question).low);
}

bool
Cache::solveSome(Step & step, std::size_t round)
{
  if (sumOverRanks<1>(_comm, {static_cast<long>(step.open.size() + step.audited.size())})[0] == 0)
    return true;

  Inquiry & inquiry = step.inquiry;
  Misses misses(_comm, step.record);
  const auto add = [&](const Key & group, const Step::Open & one)
  {
    misses.add(
        group, inquiry.keys[one.place], step.question(one), one.doubt, inquiry.costs[one.place]);
  };

  std::vector<std::optional<Key>> groups;
  for (const Step::Open & one : step.open)
    if (groups.emplace_back(groupOf(step.question(one), one.table_key, round)))
      add(*groups.back(), one);
  for (const Step::Open & one : step.audited)
    add(one.table_key, one);

  const Record & widths = step.record;
  std::vector<double> records = misses.solve(_solver);
  step.solves += static_cast<long>(records.size() / widths.whole);

  long failures = 0;
  std::vector<Step::Open> still_open;
  for (std::size_t i = 0; i < groups.size(); ++i)
  {
    const Step::Open & one = step.open[i];
    if (!groups[i])
    {
      still_open.push_back(one);
      continue;
    }
    const Misses::Reply & reply = misses.reply(*groups[i]);
    const bool own = reply.key == inquiry.keys[one.place];
    const bool failed = std::isnan(reply.record[widths.question]);
    inquiry.costs[one.place] = reply.seconds;
    failures += failed;
    if (own || (_rounding && !failed))
      std::copy_n(reply.record + widths.question, widths.answer, step.answer(one));
    else
      still_open.push_back(one);
  }
  step.open = std::move(still_open);

  for (const Step::Open & one : step.audited)
  {
    const double * record = misses.reply(one.table_key).record;
    const long cells = inquiry.cells[one.place];
    ++_counts.audits;
    // An audit that PHREEQC fails on says nothing against the prediction
    if (std::isnan(record[widths.question]))
      continue;
    _audits->compare(*_predictor,
                     {record, step.answer(one), one.doubt, one.chance, cells, one.resting},
                     step.written);
    std::copy_n(record + widths.question, widths.answer, step.answer(one));
  }
  step.audited.clear();

  if (_rest_left == 0)
    learn(records);
  return sumOverRanks<1>(_comm, {failures})[0] == 0;
}

void
Cache::learn(const std::vector<double> & records)
{
  const Record & widths = _space.record();
  std::vector<double> sound, point(_space.dimensions());
  std::vector<Key> keys;
  for (std::size_t at = 0; at < records.size(); at += widths.whole)
    if (!std::isnan(records[at + widths.question]))
    {
      sound.insert(sound.end(), &records[at], &records[at] + widths.whole);
      keys.push_back(tableKey(&records[at]));
      _scales.seeAnswer(&records[at + widths.question]);
    }
  _records.insert(keys, sound.data());
  if (!_index)
    return;
  _scales.agree(_comm);
  _index->insert(sound, _scales.weights());
}

void
Cache::adopt(const std::vector<double> & records)
{
  // Errors are measured against this run's amounts, however large the other's were
  const std::vector<double> own = _scales.maxima();
  learn(records);
  _scales.maxima() = own;
  _scales.agree(_comm);
}

void
Cache::see(const Inquiry & inquiry)
{
  for (std::size_t at = 0; at < inquiry.answers.size(); at += _space.record().answer)
    _scales.seeAnswer(&inquiry.answers[at]);
  _scales.agree(_comm);
}

std::vector<double>
Cache::records()
{
  return _records.values(_space.record().whole);
}

std::int64_t
Cache::evictions() const
{
  return _earlier_evictions + _records.evictions();
}

std::optional<std::pair<double, std::string>>
Cache::estimate() const
{
  if (!_audits)
    return std::nullopt;
  return _audits->estimate();
}

std::vector<char>
Cache::store()
{
  std::vector<char> bytes;
  Image::append(bytes, std::vector{_counts.audits, _counts.predictions, evictions()});
  Image::append(bytes, _scales.maxima());
  Image::append(bytes, _audits ? _audits->memory() : std::vector<double>());
  Image::append(bytes, std::vector{_rest_left, _rest_length, _barren_solves});
  Image::append(bytes, std::vector{_rounding ? _rounding->digest() : Key()});
  Image::append(bytes, _records.exportPart());
  Image::append(bytes, _index ? _index->nodes().exportPart() : std::vector<char>());
  return bytes;
}

void
Cache::restore(const std::vector<std::string_view> & parts)
{
  std::vector<Image> images;
  together(_comm, [&] { images = std::vector<Image>(parts.begin(), parts.end()); });

  // What all ranks knew alike now goes from those that were given a part to all
  const auto recall = [&](Stored what, std::vector<double> & values)
  {
    const std::vector<double> stored =
        images.empty() ? std::vector<double>() : images.front().array<double>(what);
    int holder = stored.size() == values.size() ? rankOf(_comm) : sizeOf(_comm);
    MPI_Allreduce(MPI_IN_PLACE, &holder, 1, MPI_INT, MPI_MIN, _comm);
    if (holder == rankOf(_comm))
      values = stored;
    if (holder < sizeOf(_comm))
      MPI_Bcast(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, holder, _comm);
  };
  std::vector<double> rest(3);
  recall(StoredRest, rest);
  _rest_left = _index ? rest[0] : 0;
  _rest_length = rest[1];
  _barren_solves = rest[2];
  recall(StoredScales, _scales.maxima());
  _scales.agree(_comm);
  if (_audits)
    recall(StoredAudits, _audits->memory());

  // Tables of the same shape and keys are copied; others take the solved states anew
  const Key keying = _rounding ? _rounding->digest() : Key();
  const bool alike = images.size() == 1 &&
                     images[0].array<Key>(StoredKeying) == std::vector{keying} &&
                     images[0].bytes(StoredNodes).empty() == !_index;
  if (sumOverRanks<1>(_comm, {!alike})[0] == 0 &&
      _records.importPart(images[0].bytes(StoredRecords)))
  {
    if (_index && _index->nodes().importPart(images[0].bytes(StoredNodes)))
      _index->forget();
  }
  else
  {
    std::vector<double> records;
    together(_comm,
             [&]
             {
               for (const Image & image : images)
                 _records.appendValues(image.bytes(StoredRecords), _space.record().whole, records);
             });
    adopt(records);
  }

  _counts = {};
  _earlier_evictions = -_records.evictions();
  for (const Image & image : images)
  {
    const auto counts = image.array<std::int64_t>(StoredCounts);
    _counts.audits += counts.at(0);
    _counts.predictions += counts.at(1);
    _earlier_evictions += counts.at(2);
  }
}
} // namespace poet
