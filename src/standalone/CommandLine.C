#include "standalone/CommandLine.h"

#include "model/Error.h"
#include "model/Text.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace poet
{
namespace
{
bool
isFlag(const std::string & argument)
{
  return argument.size() > 1 && argument[0] == '-' &&
         !std::isdigit(static_cast<unsigned char>(argument[1]));
}

/// A file's name may hold '=', as in sweep/dt=10.i
bool
isAssignment(const std::string & argument, bool among_inputs)
{
  const bool is_input = argument.size() > 2 && argument.substr(argument.size() - 2) == ".i";
  return argument.find('=') != std::string::npos && !(among_inputs && is_input);
}

/// One of ours that lacks a dash is not: with `-recover`, the run would start afresh
bool
isForPetsc(const std::string & flag)
{
  return flag.size() > 2 && flag[1] != '-' && flag != "-recover" && flag != "-check-input" &&
         flag != "-mesh-only";
}

/// Flags of MOOSE's TestHarness about things that this host does not have, or always does
const std::map<std::string, bool> &
idleFlags()
{
  static const std::map<std::string, bool> takes_value = {{"--allow-test-objects", false},
                                                          {"--color", true},
                                                          {"--compute-device", true},
                                                          {"--disable-perf-graph-live", false},
                                                          {"--distributed-mesh", false},
                                                          {"--error-deprecated", false},
                                                          {"--error-override", false},
                                                          {"--keep-cout", false},
                                                          {"--n-threads", true},
                                                          {"--no-color", false},
                                                          {"--no-gdb-backtrace", false},
                                                          {"--recoversuffix", true},
                                                          {"--required-capabilities", true},
                                                          {"--test-restep", false},
                                                          {"--testharness-capabilities", true},
                                                          {"--timing", false},
                                                          {"-o", false},
                                                          {"-t", false}};
  return takes_value;
}
} // namespace

CommandLine::CommandLine(const std::vector<std::string> & arguments)
{
  bool strict = false;
  const std::map<std::string, bool *> switches = {
      {"--help", &help},
      {"-h", &help},
      {"--version", &version},
      {"-v", &version},
      {"--json", &json},
      {"--show-capabilities", &capabilities},
      {"--check-input", &check_input},
      {"--show-input", &show_input},
      {"--allow-unused", &allow_unused},
      {"-w", &allow_unused},
      {"--error", &strict},
      {"--error-unused", &strict},
      {"-e", &strict},
      {"--half-transient", &half_transient},
      {"--test-checkpoint-half-transient", &half_transient}};

  for (auto next = arguments.begin(); next != arguments.end();)
  {
    const std::string & argument = *next++;
    const auto valueFollows = [&](bool among_inputs = false)
    { return next != arguments.end() && !isFlag(*next) && !isAssignment(*next, among_inputs); };
    const auto equals = argument.find('=');
    const std::string flag = argument.substr(0, equals);
    const auto value = [&]
    {
      if (equals != std::string::npos)
        return argument.substr(equals + 1);
      return valueFollows() ? *next++ : "";
    };

    if (!isFlag(argument) && equals == std::string::npos)
      throw Error("'" + argument + "' is neither a flag nor of the form Block/parameter=value. " +
                  "Name an input file with -i.");
    if (!isFlag(argument))
      assignments.push_back(argument);
    else if (argument == "-i")
    {
      if (!valueFollows(true))
        throw Error("-i needs the name of an input file.");
      while (valueFollows(true))
        inputs.push_back(*next++);
    }
    else if (switches.count(argument))
      *switches.at(argument) = true;
    else if (flag == "--mesh-only")
      mesh_only = value();
    else if (flag == "--recover")
      recover = value();
    else if (idleFlags().count(flag))
      idleFlags().at(flag) ? value() : "";
    else if (isForPetsc(flag))
    {
      petsc_options.push_back(argument);
      if (valueFollows())
        petsc_options.push_back(*next++);
    }
    else
    {
      std::vector<std::string> known = {"--mesh-only", "--recover"};
      for (const auto & entry : switches)
        if (entry.first.size() > 2)
          known.push_back(entry.first);
      throw Error("'" + argument + "' is no flag of the standalone build." +
                  nearestHint(flag, known) + " See --help.");
    }
  }
  allow_unused = allow_unused && !strict;
  if (inputs.empty() && !help && !version && !json && !capabilities)
    throw Error("No input file is named. Run 'poet-opt -i input.i', or see --help.");
}

const char *
CommandLine::usage()
{
  return R"(Usage: mpiexec -n RANKS poet-opt -i FILE... [Block/parameter=value ...] [flags]

  -i FILE...          the input; later files and assignments override earlier ones
  --check-input       read the input, mesh and chemistry, report the faults, and run nothing
  --mesh-only [FILE]  write the mesh as Exodus II, by default to INPUT_in.e, and stop
  --recover [BASE]    continue from the newest whole checkpoint
  --allow-unused      only warn of unknown parameters, unless --error or --error-unused is given
  --show-input        first print the input as it was read: merged, expanded, the active blocks
  --json              print the input's syntax
  --help, --version

Options with one dash, such as -log_view, go to PETSc. The flags of MOOSE's TestHarness are taken.
)";
}
} // namespace poet
