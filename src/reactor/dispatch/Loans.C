#include "reactor/dispatch/Loans.h"

#include "parallel/Collective.h"
#include "parallel/Stopwatch.h"

#include <algorithm>
#include <numeric>

namespace poet
{
namespace
{
/// A rank keeps a surplus of this part of the mean, and no loan is smaller than half of it
constexpr double kept_part = 0.04;
constexpr int lend_tag = 1, return_tag = 2;
} // namespace

Loans::Loans(MPI_Comm comm)
{
  MPI_Comm_dup(comm, &_comm);
}

Loans::~Loans()
{
  MPI_Comm_free(&_comm);
}

void
Loans::plan(double load, double least)
{
  lent.clear();
  borrowed.clear();
  const int ranks = sizeOf(_comm), self = rankOf(_comm);
  std::vector<double> surplus(ranks);
  {
    const Waiting waiting;
    MPI_Allgather(&load, 1, MPI_DOUBLE, surplus.data(), 1, MPI_DOUBLE, _comm);
  }
  const double mean = std::accumulate(surplus.begin(), surplus.end(), 0.) / ranks;
  least = std::max(least, kept_part * mean / 2);
  for (double & value : surplus)
    value -= mean;

  // Lenders and borrowers are each taken in the order of their ranks, which keeps pairs from step
  // to step
  for (int lender = 0, borrower = 0; lender < ranks && borrower < ranks;)
    if (surplus[lender] < 2 * least)
      ++lender;
    else if (-surplus[borrower] < least)
      ++borrower;
    else
    {
      const double part = std::min(surplus[lender], -surplus[borrower]);
      surplus[lender] -= part;
      surplus[borrower] += part;
      if (lender == self)
        lent.push_back({borrower, part, {}});
      if (borrower == self)
        borrowed.push_back({lender, part, {}});
    }
}

void
Loans::pass(const std::vector<Loan> & outgoing, std::vector<Loan> & incoming, int tag) const
{
  const Waiting waiting;
  std::vector<MPI_Request> sends(outgoing.size());
  for (std::size_t i = 0; i < outgoing.size(); ++i)
    MPI_Isend(outgoing[i].rows.data(),
              asCount(outgoing[i].rows.size()),
              MPI_DOUBLE,
              outgoing[i].rank,
              tag,
              _comm,
              &sends[i]);
  for (Loan & loan : incoming)
  {
    loan.rows.clear();
    receive(_comm, loan.rank, tag, loan.rows);
  }
  MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
}

void
Loans::lend()
{
  pass(lent, borrowed, lend_tag);
}

void
Loans::giveBack()
{
  pass(borrowed, lent, return_tag);
}
} // namespace poet
