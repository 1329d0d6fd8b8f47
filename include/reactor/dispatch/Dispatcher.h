#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace poet
{
/**
 * Has all ranks work off the tasks that any of them holds.
 *
 * Tasks are dealt out like cards, dearest first, so that the neighbouring cells of a front land on
 * different ranks. A rank that runs dry takes batches from others, which answer between two tasks:
 * that needs neither a master nor progress in the background. Timing decides who does a task, so
 * the work must not depend on the rank.
 */
class Dispatcher
{
public:
  /// Turns one task into one result
  using Work = std::function<void(const double * task, double * result)>;

  /**
   * Collective.
   * @param task_width, result_width  numbers in a task and in a result
   * @param batch_size  tasks that a rank takes at once; 0 for half of the giver's expected work
   */
  Dispatcher(MPI_Comm comm,
             std::size_t task_width,
             std::size_t result_width,
             std::size_t batch_size,
             Work work);
  ~Dispatcher();
  Dispatcher(const Dispatcher &) = delete;
  Dispatcher & operator=(const Dispatcher &) = delete;

  /**
   * Collective. Returns the results in the order of the tasks.
   * @param costs  a task's expected seconds, 0 if unknown; on return, those that it took
   */
  std::vector<double> run(const std::vector<double> & tasks, std::vector<double> & costs);

  /// Seconds that this rank has spent in the work itself
  double workSeconds() const { return _work_seconds; }
  /// Tasks that this rank has done
  std::size_t tasksDone() const { return _tasks_done; }

private:
  void deal(const std::vector<double> & tasks, const std::vector<double> & costs);
  void enqueue(const std::vector<double> & parcels);
  void workOffQueues();
  void doNext();
  double usualCost() const;
  bool timeToServe();
  /// Answers every rank that asks for work
  void serve();
  /// Takes the batch that `giver` has answered with; returns its size, or -1 if it has not come
  int receive(int giver);

  MPI_Comm _comm = MPI_COMM_NULL;
  const std::size_t _task_width, _result_width, _batch_size;
  const Work _work;

  /// Tasks with their labels, the dearest last
  std::vector<double> _queue;
  /// Results with their labels, by the rank that wants them
  std::vector<std::vector<double>> _finished;
  /// Batches on their way to other ranks
  std::vector<std::vector<double>> _given;
  std::vector<MPI_Request> _sends;

  double _work_seconds = 0, _last_served = 0;
  std::size_t _tasks_done = 0;
};
} // namespace poet
