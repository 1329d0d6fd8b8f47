#pragma once

#include "MooseApp.h"

/// POET as a MOOSE application. Another application gains all of it by calling registerAll().
class PoetApp : public MooseApp
{
public:
  static InputParameters validParams();
  PoetApp(const InputParameters & parameters);
  ~PoetApp() override;

  std::string getPrintableName() const override { return "POET"; }
  std::string getVersion() const override;
  /// Also seals the last checkpoint, which no call to an object may follow
  void executeExecutioner() override;

  static void registerApps();
  static void registerAll(Factory & factory, ActionFactory & actions, Syntax & syntax);
};
