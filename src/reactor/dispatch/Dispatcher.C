#include "reactor/dispatch/Dispatcher.h"

#include "parallel/Collective.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace poet
{
namespace
{
/// The label in front of each task and result that travels
enum Label : std::size_t
{
  Origin,
  Place,
  Cost,
  LabelWidth
};

constexpr int ask_tag = 1, give_tag = 2;
/// Seconds
constexpr double longest_silence = 0.02;
} // namespace

Dispatcher::Dispatcher(MPI_Comm comm,
                       std::size_t task_width,
                       std::size_t result_width,
                       std::size_t batch_size,
                       Work work)
  : _task_width(task_width),
    _result_width(result_width),
    _batch_size(batch_size),
    _work(std::move(work))
{
  MPI_Comm_dup(comm, &_comm);
}

Dispatcher::~Dispatcher()
{
  MPI_Comm_free(&_comm);
}

std::vector<double>
Dispatcher::run(const std::vector<double> & tasks, std::vector<double> & costs)
{
  _finished.assign(sizeOf(_comm), {});
  deal(tasks, costs);
  workOffQueues();

  const std::vector<double> returned = allToAll(_comm, _finished);
  _finished.clear();
  std::vector<double> results(costs.size() * _result_width);
  for (std::size_t at = 0; at < returned.size(); at += LabelWidth + _result_width)
  {
    const auto place = static_cast<std::size_t>(returned[at + Place]);
    costs[place] = returned[at + Cost];
    std::copy_n(&returned[at + LabelWidth], _result_width, &results[place * _result_width]);
  }
  return results;
}

void
Dispatcher::deal(const std::vector<double> & tasks, const std::vector<double> & costs)
{
  const int rank = rankOf(_comm), ranks = sizeOf(_comm);
  std::vector<std::size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return costs[a] > costs[b]; });

  // Each rank goes on dealing where the one before it stops
  long count = static_cast<long>(costs.size()), turn = 0;
  MPI_Scan(&count, &turn, 1, MPI_LONG, MPI_SUM, _comm);
  turn -= count;

  std::vector<std::vector<double>> hands(ranks);
  for (const std::size_t place : order)
  {
    std::vector<double> & hand = hands[turn++ % ranks];
    const double cost = costs[place] > 0 ? costs[place] : usualCost();
    hand.insert(hand.end(), {static_cast<double>(rank), static_cast<double>(place), cost});
    hand.insert(hand.end(), &tasks[place * _task_width], &tasks[place * _task_width] + _task_width);
  }
  enqueue(allToAll(_comm, hands));
}

void
Dispatcher::enqueue(const std::vector<double> & parcels)
{
  const std::size_t width = LabelWidth + _task_width;
  std::vector<const double *> order;
  for (std::size_t at = 0; at < parcels.size(); at += width)
    order.push_back(&parcels[at]);
  std::stable_sort(order.begin(), order.end(), [](auto a, auto b) { return a[Cost] < b[Cost]; });
  for (const double * parcel : order)
    _queue.insert(_queue.end(), parcel, parcel + width);
}

void
Dispatcher::workOffQueues()
{
  const int rank = rankOf(_comm), ranks = sizeOf(_comm);

  while (ranks == 1 && !_queue.empty())
    doNext();

  // A rank turns to those 1, 2, 4... places on, each until it has nothing to give. It asks as it
  // starts on its last task, so that the answer is there when it is done.
  int distance = 1;
  bool asked = false;
  while (!_queue.empty() || distance < ranks)
  {
    const int giver = (rank + distance) % ranks;
    if (!asked && distance < ranks && _queue.size() <= LabelWidth + _task_width)
    {
      MPI_Isend(nullptr, 0, MPI_BYTE, giver, ask_tag, _comm, &_sends.emplace_back());
      asked = true;
    }
    if (!_queue.empty())
      doNext();
    if (!asked && !timeToServe())
      continue;
    const int received = asked ? receive(giver) : -1;
    if (received >= 0)
      asked = false;
    if (received == 0)
      distance *= 2;
    serve();
  }

  // Nobody enters the barrier with a question open, so past it no message is under way
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(_comm, &barrier);
  for (int done = 0; !done; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE))
    serve();
  MPI_Waitall(static_cast<int>(_sends.size()), _sends.data(), MPI_STATUSES_IGNORE);
  _sends.clear();
  _given.clear();
}

bool
Dispatcher::timeToServe()
{
  // A probe costs a system call, or on a crowded node the rest of a time slice. While much work is
  // left, whoever asks can wait for a small share of it.
  const auto queued =
      static_cast<double>(_queue.size()) / static_cast<double>(LabelWidth + _task_width);
  const double patience = std::min(longest_silence, queued * usualCost() / 16);
  if (_work_seconds - _last_served < patience)
    return false;
  _last_served = _work_seconds;
  return true;
}

double
Dispatcher::usualCost() const
{
  return _tasks_done ? _work_seconds / static_cast<double>(_tasks_done) : 1e-3;
}

void
Dispatcher::doNext()
{
  const std::size_t start = _queue.size() - LabelWidth - _task_width;
  const double * parcel = &_queue[start];
  std::vector<double> & finished = _finished[static_cast<std::size_t>(parcel[Origin])];
  const std::size_t at = finished.size();
  finished.resize(at + LabelWidth + _result_width);
  finished[at + Place] = parcel[Place];

  const double began = MPI_Wtime();
  _work(parcel + LabelWidth, &finished[at + LabelWidth]);
  finished[at + Cost] = MPI_Wtime() - began;

  _work_seconds += finished[at + Cost];
  ++_tasks_done;
  _queue.resize(start);
}

void
Dispatcher::serve()
{
  const std::size_t width = LabelWidth + _task_width;
  while (true)
  {
    int asked = 0;
    MPI_Status status;
    // A first probe may only move the message to where the second finds it
    for (int probe = 0; probe < 2 && !asked; ++probe)
      MPI_Iprobe(MPI_ANY_SOURCE, ask_tag, _comm, &asked, &status);
    if (!asked)
      return;
    MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, ask_tag, _comm, MPI_STATUS_IGNORE);

    // The cheap end goes, and never the task that this rank is about to start
    const std::size_t queued = _queue.size() / width;
    std::size_t count = std::min(_batch_size, queued ? queued - 1 : 0);
    if (_batch_size == 0)
    {
      double spare = 0;
      for (std::size_t task = 0; task < queued; ++task)
        spare += _queue[task * width + Cost] / 2;
      for (; count + 1 < queued && _queue[count * width + Cost] <= spare; ++count)
        spare -= _queue[count * width + Cost];
    }
    const auto end = _queue.begin() + static_cast<std::ptrdiff_t>(count * width);
    const std::vector<double> & batch = _given.emplace_back(_queue.begin(), end);
    _queue.erase(_queue.begin(), end);
    MPI_Isend(batch.data(),
              static_cast<int>(batch.size()),
              MPI_DOUBLE,
              status.MPI_SOURCE,
              give_tag,
              _comm,
              &_sends.emplace_back());
  }
}

int
Dispatcher::receive(int giver)
{
  int arrived = 0, size = 0;
  MPI_Status status;
  MPI_Iprobe(giver, give_tag, _comm, &arrived, &status);
  if (!arrived)
    return -1;
  MPI_Get_count(&status, MPI_DOUBLE, &size);
  std::vector<double> batch(size);
  MPI_Recv(batch.data(), size, MPI_DOUBLE, giver, give_tag, _comm, MPI_STATUS_IGNORE);
  enqueue(batch);
  return size;
}
} // namespace poet
