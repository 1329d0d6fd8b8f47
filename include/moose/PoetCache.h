#pragma once

#include "moose/PoetBlock.h"
#include "reactor/Reactor.h"

/**
 * Owns the hash table of solved states, spread over the ranks, and decides on which steps it may
 * answer. The table outlasts every step that MOOSE takes back.
 */
class PoetCache : public PoetBlock
{
public:
  static InputParameters validParams();
  PoetCache(const InputParameters & parameters);

  /// Where the engine is to build the table
  poet::CacheHome & home() { return _home; }

  /// Finds what in MOOSE reads POET's fields, once the outputs exist
  void findReaders();
  /// The table has no pH and other reported values, so it serves only steps that nobody reads
  bool mayAnswer(int step, bool last) const;

private:
  poet::CacheHome _home;
  bool _always_read = true;
  std::vector<unsigned int> _output_intervals;
};
