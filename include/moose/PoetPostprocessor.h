#pragma once

#include "GeneralPostprocessor.h"

class PoetFields;

/// One of the run's figures: solves, hit rate, evictions, stored moles, a mass balance...
class PoetPostprocessor : public GeneralPostprocessor
{
public:
  static InputParameters validParams();
  PoetPostprocessor(const InputParameters & parameters);

  void initialize() override {}
  void execute() override {}

  // Newer versions of MOOSE call the const one
  virtual PostprocessorValue getValue();
  virtual PostprocessorValue getValue() const;

private:
  const PoetFields & _fields;
  std::size_t _place;
};
