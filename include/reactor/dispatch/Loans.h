#pragma once

#include <mpi.h>

#include <vector>

namespace poet
{
/**
 * Evens out one step's work by counted cost: ranks with more than the mean lend rows to those with
 * less, and get the results back. No clock is read, so the same loads give the same loans.
 */
class Loans
{
public:
  /// Collective
  explicit Loans(MPI_Comm comm);
  ~Loans();
  Loans(const Loans &) = delete;
  Loans & operator=(const Loans &) = delete;

  struct Loan
  {
    int rank = 0; ///< the other
    double load = 0;
    std::vector<double> rows;
  };

  /// Collective. Sets the ranks and loads. A loan of less than `least` is not worth its messages.
  void plan(double load, double least);
  /// From the rows of `lent` to those of the other ranks' `borrowed`, and the reverse
  void lend();
  void giveBack();

  /// At most one of them has any
  std::vector<Loan> lent, borrowed;

private:
  void pass(const std::vector<Loan> & outgoing, std::vector<Loan> & incoming, int tag) const;

  MPI_Comm _comm = MPI_COMM_NULL;
};
} // namespace poet
