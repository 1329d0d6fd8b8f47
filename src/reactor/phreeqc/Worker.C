#include "reactor/phreeqc/Worker.h"

#include "model/Error.h"
#include "model/Text.h"
#include "reactor/phreeqc/NumberCheck.h"

#include <cctype>
#include <cstring>
#include <sstream>
#include <utility>

namespace poet
{
namespace
{
constexpr std::size_t max_errors = 20, max_kinds_of_warning = 100;
constexpr int max_recoveries = 5000; ///< in one solve
constexpr double phreeqc_tolerance = 1e-8;

/// On one line, without PHREEQC's labels: only POET's own failure may print "ERROR"
std::string
plain(const char * message)
{
  std::istringstream words(message);
  std::string line;
  for (std::string word; words >> word;)
    if (word != "ERROR:" && word != "WARNING:")
      line +=
          (line.empty() ? "" : " ") + (word.find("ERROR") == word.npos ? word : lowerCase(word));
  return line;
}

/// With "#" for each number, so that a warning about many cells counts as one
std::string
withoutNumbers(const std::string & message)
{
  std::string kind;
  for (std::size_t i = 0; i < message.size();)
  {
    const std::size_t digit = i + (message[i] == '-' ? 1 : 0);
    const bool starts_word = i == 0 || message[i - 1] == ' ' || message[i - 1] == '=';
    if (starts_word && std::isdigit(static_cast<unsigned char>(message[digit])))
    {
      char * end = nullptr;
      std::strtod(message.c_str() + i, &end);
      i = end - message.c_str();
      kind += '#';
    }
    else
      kind += message[i++];
  }
  return kind;
}

/// A mineral that may form later, or a step that the integrator takes back, is no cause for alarm
bool
isRoutine(const char * message)
{
  return std::strstr(message, "but is not in solution or other phases") ||
         std::strstr(message, "Element in phase, ") || std::strstr(message, "Recovering...");
}
} // namespace

void
Worker::loadDatabase(const PhreeqcText & text, const std::string & parameter)
{
  refuseMisreadNumbers(text, parameter);
  _database = text;
  start(tight_tolerance, parameter);
}

void
Worker::start(double tolerance, const std::string & parameter)
{
  read(_database, true, parameter);
  phreeqc().pr.status = FALSE;
  phreeqc().convergence_tolerance = tolerance;
  // Without it, Newton's method cannot move an element of less than 1e-15 mol that a phase contains
  phreeqc().diagonal_scale = TRUE;
}

void
Worker::runInput(const PhreeqcText & text, const std::string & parameter)
{
  refuseMisreadNumbers(text, parameter);
  const auto warnings = _warnings;
  try
  {
    read(text, false, parameter);
  }
  catch (const Error &)
  {
    if (_database.empty() || looped())
      throw;
    // Some residuals are absolute, so that a solution of much water cannot meet the tight tolerance
    start(phreeqc_tolerance, parameter);
    _warnings = warnings;
    read(text, false, parameter);
    if (phreeqc().convergence_tolerance == phreeqc_tolerance)
      phreeqc().convergence_tolerance = tight_tolerance;
  }
  _database = {};
}

void
Worker::read(const PhreeqcText & text, bool database, const std::string & parameter)
{
  const std::string joined = joinLines(text);
  phreeqc().count_warnings = 0;
  _reading = &text;
  _lines_read = 0;
  const int faults = database ? LoadDatabaseString(joined.c_str()) : RunString(joined.c_str());
  _reading = nullptr;
  if (faults != 0 || !_errors.empty())
    throw Error(parameter, "PHREEQC cannot use this file:\n" + takeErrors());
}

PHRQ_io::LINE_TYPE
Worker::get_logical_line()
{
  ++_lines_read;
  return IPhreeqcPhast::get_logical_line();
}

void
Worker::error_msg(const char * message, bool stop)
{
  ++io_error_count;
  std::string line = plain(message);
  // At an END, PHREEQC has stopped reading and may be speaking of any line before it
  if (_reading && _lines_read > 0 && _lines_read <= _reading->size())
    if (const auto & at = (*_reading)[_lines_read - 1]; at.keyword != "END")
      line = at.place + ": " + line;
  if (_errors.size() < max_errors && (_errors.empty() || _errors.back() != line))
    _errors.push_back(line);
  if (stop)
    throw IPhreeqcStop();
}

void
Worker::warning_msg(const char * message)
{
  // PHREEQC would shorten its steps for ever
  if (phreeqc().count_warnings > max_recoveries && std::strstr(message, "Recovering..."))
    error_msg(("A rate keeps taking what the water does not have: " + plain(message)).c_str(),
              true);
  if (isRoutine(message))
    return;
  const std::string kind = _reading ? plain(message) : withoutNumbers(plain(message));
  warn(_warnings.size() < max_kinds_of_warning || _warnings.count(kind) ? kind : "Other warnings.");
}

std::string
Worker::takeErrors()
{
  io_error_count = 0;
  return join(std::exchange(_errors, {}), "\n");
}

std::map<std::string, long>
Worker::takeWarnings()
{
  return std::exchange(_warnings, {});
}

void
Worker::punch(const Receiver & receiver)
{
  _receiver = &receiver;
  try
  {
    phreeqc().punch_all();
  }
  catch (...)
  {
    _receiver = nullptr;
    throw;
  }
  _receiver = nullptr;
}

void
Worker::fpunchf(const char * heading, const char *, double value)
{
  if (_receiver)
    (*_receiver)(phreeqc().current_selected_output->Get_n_user(), heading, value);
}

void
Worker::fpunchf(const char * heading, const char *, char *)
{
  if (_receiver)
    (*_receiver)(phreeqc().current_selected_output->Get_n_user(), heading, std::nullopt);
}

void
Worker::fpunchf(const char * heading, const char * format, int value)
{
  fpunchf(heading, format, static_cast<double>(value));
}
} // namespace poet
