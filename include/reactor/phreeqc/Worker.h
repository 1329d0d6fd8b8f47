#pragma once

#include "reactor/phreeqc/PhreeqcText.h"

#include <IPhreeqcPhast.h>
#include <Phreeqc.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace poet
{
/// PhreeqcRM's worker, made silent: it writes no file and hands its messages and columns to us
class Worker : public IPhreeqcPhast
{
public:
  /// Of convergence, where PHREEQC would take 1e-8
  static constexpr double tight_tolerance = 1e-12;

  /// Both throw Error for `parameter`, with PHREEQC's own messages and their lines
  void loadDatabase(const PhreeqcText & text, const std::string & parameter);
  void runInput(const PhreeqcText & text, const std::string & parameter);

  Phreeqc & phreeqc() { return *PhreeqcPtr; }
  /// Works with another PHREEQC from now on, and returns the last. Its own must come back.
  Phreeqc * exchange(Phreeqc * other) { return std::exchange(PhreeqcPtr, other); }

  /// What PHREEQC has reported since the last call
  std::string takeErrors();
  std::map<std::string, long> takeWarnings();
  /// Whether the last solve was stopped in a BASIC program that does not end; no retry mends that
  bool looped() { return phreeqc().shortcuts.limit.reached; }
  /// Drops the errors, and puts these in place of the warnings
  void forgetAllBut(std::map<std::string, long> warnings)
  {
    takeErrors();
    _warnings = std::move(warnings);
  }
  void warn(const std::string & message, long count = 1) { _warnings[message] += count; }

  /// Evaluates SELECTED_OUTPUT and USER_PUNCH for the last solve; a text has no value
  using Receiver =
      std::function<void(int block, const char * heading, std::optional<double> value)>;
  void punch(const Receiver & receiver);

  void error_msg(const char * message, bool stop) override;
  void warning_msg(const char * message) override;
  void log_msg(const char *) override {}
  void output_msg(const char *) override {}
  void punch_msg(const char *) override {}
  void screen_msg(const char *) override {}
  void fpunchf(const char * heading, const char * format, double value) override;
  void fpunchf(const char * heading, const char * format, int value) override;
  void fpunchf(const char * heading, const char * format, char * text) override;
  void fpunchf_end_row(const char *) override {}
  LINE_TYPE get_logical_line() override;

private:
  void read(const PhreeqcText & text, bool database, const std::string & parameter);
  /// Forgets all but the database
  void start(double tolerance, const std::string & parameter);

  PhreeqcText _database; ///< until the first input has run
  const PhreeqcText * _reading = nullptr;
  std::size_t _lines_read = 0;
  const Receiver * _receiver = nullptr;
  std::vector<std::string> _errors;
  std::map<std::string, long> _warnings;
};
} // namespace poet
