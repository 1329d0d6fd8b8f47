#pragma once

#include "model/CellStates.h"
#include "model/StateLayout.h"

#include <cstddef>
#include <vector>

namespace poet
{
/**
 * How a solve is laid out as a row of numbers. The question is the conditions and the state, the
 * answer the next state and the reported values but the guess; a record is the one followed by the
 * other.
 */
struct Record
{
  enum Place : std::size_t
  {
    Zone,
    Temperature,
    Time,
    Step,
    State
  };

  explicit Record(const StateLayout & layout)
    : state(layout.width()),
      question(State + state),
      answer(state + layout.firstGuess()),
      whole(question + answer)
  {
  }

  static Conditions conditions(const double * question)
  {
    return {
        static_cast<int>(question[Zone]), question[Temperature], question[Time], question[Step]};
  }

  /// Appends a question
  void ask(const Conditions & c, const double * of_state, std::vector<double> & questions) const
  {
    questions.insert(questions.end(), {static_cast<double>(c.zone), c.temperature, c.time, c.dt});
    questions.insert(questions.end(), of_state, of_state + state);
  }

  /// Widths
  std::size_t state, question, answer, whole;
};
} // namespace poet
