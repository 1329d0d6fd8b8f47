#include "reactor/cache/Cache.h"

#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/cache/Image.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Questions looked up in one batch
constexpr std::size_t batch = 1024;

/// The arrays of store(), in order
enum Stored : std::size_t
{
  StoredEvictions,
  StoredKeying,
  StoredRecords
};
} // namespace

Cache::Cache(MPI_Comm comm,
             const CacheSettings & settings,
             double share,
             const StateLayout & layout,
             Solver solver)
  : _comm(comm),
    _solver(std::move(solver)),
    _record(layout),
    _rounding(settings.mode == CacheSettings::Mode::Digits
                  ? std::make_optional<Rounding>(layout, settings)
                  : std::nullopt),
    _records(comm, settings, share, _record.whole * sizeof(double))
{
}

Key
Cache::tableKey(const double * question)
{
  return _rounding ? _rounding->key(question) : keyOf(question, _record.question);
}

bool
Cache::answer(Inquiry & inquiry)
{
  const std::size_t count = inquiry.keys.size();
  const auto question = [&](std::size_t i) { return &inquiry.questions[i * _record.question]; };
  const auto take = [&](std::size_t i, const double * record)
  { std::copy_n(record + _record.question, _record.answer, &inquiry.answers[i * _record.answer]); };
  inquiry.answers.assign(count * _record.answer, 0);
  std::vector<Key> keys = inquiry.keys;
  for (std::size_t i = 0; _rounding && i < count; ++i)
    keys[i] = _rounding->key(question(i));

  Misses misses(_comm, _record);
  std::vector<std::size_t> open;
  std::vector<double> records(std::min(batch, count) * _record.whole);
  for (std::size_t first = 0; first < count; first += batch)
  {
    const std::vector<bool> found =
        _records.read(&keys[first], std::min(batch, count - first), records.data());
    for (std::size_t i = first; i < first + found.size(); ++i)
      if (found[i - first])
        take(i, &records[(i - first) * _record.whole]);
      else
      {
        open.push_back(i);
        misses.add(keys[i], inquiry.keys[i], question(i), inquiry.costs[i]);
      }
  }
  _records.endReads();
  if (!anyOver(_comm, !open.empty()))
    return true;

  adopt(misses.solve(_solver));
  bool failed = false;
  for (const std::size_t i : open)
  {
    const Misses::Reply & reply = misses.reply(keys[i]);
    inquiry.costs[i] = reply.seconds;
    const bool sound = !std::isnan(reply.record[_record.question]);
    failed |= !sound;
    if (sound || reply.key == inquiry.keys[i])
      take(i, reply.record);
  }
  return !anyOver(_comm, failed);
}

void
Cache::adopt(const std::vector<double> & records)
{
  std::vector<double> sound;
  std::vector<Key> keys;
  for (std::size_t at = 0; at < records.size(); at += _record.whole)
    if (!std::isnan(records[at + _record.question]))
    {
      sound.insert(sound.end(), &records[at], &records[at] + _record.whole);
      keys.push_back(tableKey(&records[at]));
    }
  _records.insert(keys, sound.data());
}

std::vector<double>
Cache::records()
{
  return _records.values(_record.whole);
}

std::int64_t
Cache::evictions() const
{
  return _earlier_evictions + _records.evictions();
}

std::vector<char>
Cache::store()
{
  std::vector<char> bytes;
  Image::append(bytes, std::vector{evictions()});
  Image::append(bytes, std::vector{keying()});
  Image::append(bytes, _records.exportPart());
  return bytes;
}

void
Cache::restore(const std::vector<std::string_view> & parts)
{
  std::vector<Image> images;
  together(_comm, [&] { images = std::vector<Image>(parts.begin(), parts.end()); });

  // A table of the same shape and keys is copied; another takes the solved states anew
  const bool alike =
      images.size() == 1 && images[0].array<Key>(StoredKeying) == std::vector{keying()};
  if (anyOver(_comm, !alike) || !_records.importPart(images[0].bytes(StoredRecords)))
  {
    std::vector<double> records;
    together(_comm,
             [&]
             {
               for (const Image & image : images)
                 _records.appendValues(image.bytes(StoredRecords), _record.whole, records);
             });
    adopt(records);
  }
  _earlier_evictions = -_records.evictions();
  for (const Image & image : images)
    _earlier_evictions += image.array<std::int64_t>(StoredEvictions).at(0);
}
} // namespace poet
