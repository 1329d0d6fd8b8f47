#include "process/Notices.h"

#include "parallel/Collective.h"

#include <numeric>
#include <sstream>
#include <utility>

namespace poet
{
void
Notices::say(const std::string & topic, const std::string & text)
{
  if (!text.empty() && _said.insert(topic).second)
    _pending.push_back(text);
}

void
Notices::sayNow(const std::string & topic, const std::string & text)
{
  if (!_print)
    say(topic, text);
  else if (_said.insert(topic).second)
    _print(text);
}

std::vector<std::string>
Notices::take()
{
  return std::exchange(_pending, {});
}

void
Notices::count(const Counts & warnings)
{
  for (const auto & [text, times] : warnings)
  {
    _counts[text] += times;
    _total += times;
    if (_said.count(text) == 0)
      _unsaid[text] = times;
  }
}

void
Notices::sayWarnings()
{
  for (const auto & [text, times] : gather(std::exchange(_unsaid, {})))
    say(text, "PHREEQC warns: " + text);
}

Notices::Counts
Notices::allCounts() const
{
  return gather(_counts);
}

void
Notices::restore(const Counts & all)
{
  _counts.clear();
  _unsaid.clear();
  _total = 0;
  for (const auto & [text, times] : all)
    _said.insert(text);
  if (rankOf(_comm) == 0)
    count(all);
}

Notices::Counts
Notices::gather(const Counts & own) const
{
  std::string packed;
  for (const auto & [text, times] : own)
    packed += std::to_string(times) + ' ' + text + '\0';
  const auto length = static_cast<int>(packed.size());
  std::vector<int> lengths(sizeOf(_comm)), starts(lengths.size());
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, _comm);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(starts.back() + lengths.back(), '\0');
  MPI_Allgatherv(
      packed.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, _comm);

  Counts counts;
  std::istringstream stream(all);
  std::string text;
  for (long times = 0; stream >> times && stream.ignore() && std::getline(stream, text, '\0');)
    counts[text] += times;
  return counts;
}
} // namespace poet
