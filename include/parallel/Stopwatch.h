#pragma once

namespace poet
{
/// Seconds since this process began
double processSeconds();

/// Marks its life as time that this rank spends waiting for others
class Waiting
{
public:
  Waiting() = default;
  ~Waiting();
  Waiting(const Waiting &) = delete;
  Waiting & operator=(const Waiting &) = delete;

private:
  double _start = processSeconds();
};

/// The seconds of one kind of work on this rank
struct Seconds
{
  double work = 0, wait = 0;
};

/// Adds the time of its life to a total, with what was marked as Waiting apart
class Stopwatch
{
public:
  explicit Stopwatch(Seconds & total);
  ~Stopwatch();
  Stopwatch(const Stopwatch &) = delete;
  Stopwatch & operator=(const Stopwatch &) = delete;

private:
  Seconds & _total;
  double _start, _waited_before;
};
} // namespace poet
