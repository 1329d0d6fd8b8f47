#pragma once

#include "reactor/basic/BasicGraph.h"
#include "reactor/basic/BasicTape.h"

namespace poet::basic
{
/// Runs bytecode, and keeps the results of the last run
class Machine
{
public:
  /// A number with its derivative
  struct Traced
  {
    double value = 0;
    Tape::Slope slope;
  };
  struct Result
  {
    std::string name;
    Traced saved;
    std::vector<double> punched;
  };

  Machine(Bytecode bytecode, const std::vector<BasicSource> & sources);

  Basic::Status run(const double * inputs, bool record);

  const Bytecode & bytecode() const { return _bytecode; }
  const Result & result(std::size_t program) const { return _results[program]; }
  const std::string & culprit() const { return _results[_culprit].name; }
  std::uint64_t branches() const { return _branches; }
  const std::vector<Traced> & margins() const { return _margins; }
  void gradient(const Traced & of, double * by_input) { _tape.gradient(of.slope, by_input); }

private:
  /// The margin of a deferred comparison, in the list of those that a condition rests on
  struct Reason
  {
    Traced margin;
    Tape::Node next = 0; ///< counts from 1; 0 ends the list
  };

  template <bool record>
  Basic::Status execute(std::int64_t statements_left);
  template <bool record, Op op>
  void calculate(const Instruction & instruction);
  template <bool record>
  bool compare(const Instruction & instruction);
  template <bool record>
  void defer(const Instruction & instruction);
  template <bool record, Op op>
  void combine(const Instruction & instruction);
  template <bool record>
  void kink(const Instruction & instruction, double result);
  void addMargin(double value, const Tape::Slope & a, const Tape::Slope & b = {});
  void noteBranch(std::uint64_t outcome);
  Basic::Status stop(Basic::Status status, const Result * result);

  Bytecode _bytecode; ///< its registers and memory change as it runs
  std::vector<Result> _results;
  std::size_t _culprit = 0;
  std::uint64_t _branches = 0;

  Tape _tape;
  /// Of what registers and memory hold. The node of a deferred condition is its first reason.
  std::vector<Tape::Slope> _slopes, _memory_slopes;
  std::vector<Reason> _reasons;
  std::vector<Traced> _margins;
};
} // namespace poet::basic
