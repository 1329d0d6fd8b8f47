#pragma once

#include "model/CellStates.h"
#include "model/StateLayout.h"

#include <cstddef>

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

  /// Widths
  std::size_t state, question, answer, whole;
};
} // namespace poet
