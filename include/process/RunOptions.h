#pragma once

#include <functional>
#include <string>

namespace poet
{
struct CacheHome;

/// What a host tells the processes, beside the settings
struct RunOptions
{
  /// Of the files that processes write, such as FILE_BASE_failure.pqi
  std::string file_base = "poet";
  /// The host will set the permeability, so zones need none
  bool sets_permeability = false;
  /// The host will set the porosity
  bool sets_porosity = false;
  /// The host will set the temperature
  bool sets_temperature = false;
  /// The host will set the Darcy velocity, as Flow/model = moose needs
  bool sets_velocity = false;
  /// As in Reactor's constructor
  CacheHome * cache_home = nullptr;
  /// Shows a warning in the middle of a step. It is called on every rank.
  std::function<void(const std::string &)> warn = {};
};
} // namespace poet
