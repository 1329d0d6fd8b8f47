#pragma once

#include "reactor/cache/Cache.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace poet::toy
{
/// Ions A+ and B-, a trace T+, the salt AB in equilibrium, and an exchanger for A and T
enum Variable : std::size_t
{
  A = StateLayout::first_element,
  B,
  T,
  Salt,
  SorbedA,
  SorbedT,
  Width
};

constexpr double solubility_product = 1e-7, sites = 1e-4, affinity = 50;

inline const StateLayout &
layout()
{
  static const StateLayout built = []
  {
    using Kind = StateLayout::Kind;
    StateLayout made;
    made.components = Salt;
    made.masters.resize(Salt);
    made.masters[A].charge = made.masters[T].charge = 1;
    made.masters[B].charge = -1;
    const auto add = [&](const char * name, Kind kind, const std::vector<std::size_t> & holds)
    {
      const bool is_signed = made.variables.size() < A;
      made.variables.push_back({name, kind, is_signed, std::vector<double>(Salt)});
      for (const std::size_t component : holds)
        made.variables.back().content[component] = 1;
    };
    for (const char * name : {"H2O", "H", "O", "Charge", "A", "B", "T"})
      add(name, Kind::Component, {made.variables.size()});
    add("equilibrium_phases:Salt", Kind::EquilibriumPhase, {A, B});
    add("exchange:X:A", Kind::Sorbed, {A});
    add("exchange:X:T", Kind::Sorbed, {T});

    made.reported = {{"Salt", StateLayout::Reported::Kind::User}};
    made.fields = {{"A", "mol/L", {A}, -1}, {"T", "mol/L", {T}, -1}, {"Salt", "mol/L", {Salt}, -1}};
    return made;
  }();
  return built;
}

inline void
react(const double * state, double * next)
{
  std::copy_n(state, Width, next);
  const double trace = state[T] + state[SorbedT];
  next[SorbedT] = trace * affinity * sites / (affinity * sites + state[A] + 1e-3);
  next[T] = trace - next[SorbedT];
  next[SorbedA] = sites - next[SorbedT];
  const double a = state[A] + state[SorbedA] - next[SorbedA] + state[Salt];
  const double b = state[B] + state[Salt];
  next[Salt] = std::max(0.0, (a + b - std::sqrt((a - b) * (a - b) + 4 * solubility_product)) / 2);
  next[A] = a - next[Salt];
  next[B] = b - next[Salt];
  next[Width] = std::log10(std::max(next[A] * next[B], 1e-99) / solubility_product);
}

/// Counts the solves that this rank is asked for. It fails on a negative temperature.
inline Solver
solver(long & solves)
{
  return [&solves](const std::vector<double> & questions, std::vector<double> & costs)
  {
    const Record record(layout());
    std::vector<double> answers(costs.size() * record.answer);
    for (std::size_t i = 0; i < costs.size(); ++i, ++solves)
    {
      const double * question = &questions[i * record.question];
      react(question + Record::State, &answers[i * record.answer]);
      if (question[Record::Temperature] < 0)
        answers[i * record.answer] = std::nan("");
    }
    return answers;
  };
}

using Question = std::vector<double>;

/// Mixtures of two waters, on both sides of saturation, with a trace that spans 20 decades
inline std::vector<Question>
questions(std::mt19937_64 & random, std::size_t count)
{
  std::uniform_real_distribution<double> share;
  std::vector<Question> all(count, Question(Record::State + Width));
  for (Question & question : all)
  {
    question[Record::Temperature] = 25;
    double * state = &question[Record::State];
    const double mixing = share(random);
    state[StateLayout::water] = 55.5;
    state[A] = 1e-3 * (1.01 - mixing);
    state[B] = 1e-3 * mixing;
    state[T] = 1e-9 * std::pow(share(random), 8);
    state[StateLayout::charge] = state[A] + state[T] - state[B];
    state[Salt] = std::max(0.0, 4e-4 * (share(random) - 0.5));
    state[SorbedA] = sites;
  }
  return all;
}

inline Inquiry
inquiry(const std::vector<Question> & questions)
{
  Inquiry made;
  for (const Question & question : questions)
  {
    made.questions.insert(made.questions.end(), question.begin(), question.end());
    made.keys.push_back(keyOf(question.data(), question.size()));
  }

  made.costs.assign(questions.size(), 0);
  return made;
}
} // namespace poet::toy
