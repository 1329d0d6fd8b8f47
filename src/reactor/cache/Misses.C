#include "reactor/cache/Misses.h"

#include "parallel/Collective.h"

#include <algorithm>
#include <cstring>

namespace poet
{
namespace
{
/// The label in front of a question on its way out, and of a record on its way back
enum Label : std::size_t
{
  Group,
  Cost = Group + sizeof(Key) / sizeof(double),
  Origin,
  LabelWidth
};

Key
groupOf(const double * parcel)
{
  Key group;
  std::memcpy(static_cast<void *>(&group), parcel + Group, sizeof group);
  return group;
}

double *
appendLabel(std::vector<double> & parcels, const Key & group, const double * row, std::size_t width)
{
  const std::size_t at = parcels.size();
  parcels.resize(at + LabelWidth);
  parcels.insert(parcels.end(), row, row + width);
  std::memcpy(&parcels[at + Group], &group, sizeof group);
  return &parcels[at];
}
} // namespace

void
Misses::offer(Groups & groups, const Key & group, const Candidate & candidate)
{
  Candidate & best = groups.try_emplace(group, candidate).first->second;
  if (best.key < candidate.key)
    best = candidate;
}

void
Misses::add(const Key & group, const Key & key, const double * question, double cost)
{
  offer(_groups, group, {key, question, cost});
}

std::vector<double>
Misses::solve(const Solver & solver)
{
  // Each group's candidates meet on one rank
  const int rank = rankOf(_comm);
  std::vector<std::vector<double>> outgoing(sizeOf(_comm));
  for (const auto & [group, candidate] : _groups)
  {
    double * label = appendLabel(
        outgoing[group.high % outgoing.size()], group, candidate.question, _record.question);
    label[Cost] = candidate.cost;
    label[Origin] = rank;
  }
  const std::vector<double> asked = allToAll(_comm, outgoing);
  const std::size_t asked_width = LabelWidth + _record.question;
  Groups chosen;
  for (std::size_t at = 0; at < asked.size(); at += asked_width)
  {
    const double * question = &asked[at + LabelWidth];
    offer(chosen,
          groupOf(&asked[at]),
          {keyOf(question, _record.question), question, asked[at + Cost]});
  }

  std::vector<double> questions, costs;
  std::unordered_map<Key, std::size_t, Key::Hash> places;
  for (const auto & [group, candidate] : chosen)
  {
    places.emplace(group, costs.size());
    questions.insert(questions.end(), candidate.question, candidate.question + _record.question);
    costs.push_back(candidate.cost);
  }
  const std::vector<double> answers = solver(questions, costs);
  std::vector<double> records(costs.size() * _record.whole);
  for (std::size_t i = 0; i < costs.size(); ++i)
  {
    double * record = &records[i * _record.whole];
    std::copy_n(&questions[i * _record.question], _record.question, record);
    std::copy_n(&answers[i * _record.answer], _record.answer, record + _record.question);
  }

  outgoing.assign(outgoing.size(), {});
  for (std::size_t at = 0; at < asked.size(); at += asked_width)
  {
    const Key group = groupOf(&asked[at]);
    const std::size_t place = places.at(group);
    std::vector<double> & to = outgoing[static_cast<std::size_t>(asked[at + Origin])];
    appendLabel(to, group, &records[place * _record.whole], _record.whole)[Cost] = costs[place];
  }
  _received = allToAll(_comm, outgoing);
  for (std::size_t at = 0; at < _received.size(); at += LabelWidth + _record.whole)
  {
    const double * record = &_received[at + LabelWidth];
    _replies[groupOf(&_received[at])] = {
        keyOf(record, _record.question), record, _received[at + Cost]};
  }
  return records;
}
} // namespace poet
