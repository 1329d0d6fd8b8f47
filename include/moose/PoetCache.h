#pragma once

#include "moose/PoetBlock.h"
#include "reactor/Reactor.h"

/// Owns the hash table of solved states, spread over the ranks
class PoetCache : public PoetBlock
{
public:
  static InputParameters validParams();
  PoetCache(const InputParameters & parameters);

  /// Where the engine is to build the table
  poet::CacheHome & home() { return _home; }

private:
  poet::CacheHome _home;
};
