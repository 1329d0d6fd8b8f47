#include "reactor/phreeqc/PhreeqcText.h"

#include "model/Error.h"
#include "model/PlainText.h"
#include "model/Text.h"
#include "reactor/phreeqc/BasicPrograms.h"
#include "reactor/phreeqc/Databases.h"

#include <Keywords.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <set>
#include <sstream>

namespace poet
{
namespace
{
namespace fs = std::filesystem;

constexpr std::size_t max_include_depth = 32;
constexpr std::uintmax_t max_bytes = 64 << 20; ///< with all that is included
constexpr std::size_t max_inclusions = 10000;
constexpr double max_numbers = 1e6; ///< in all ranges together; PHREEQC keeps 1 kB or more for each
const char * const blanks = " \t\f\v";

bool
startsWith(const std::string & text, const std::string & start)
{
  return text.compare(0, start.size(), start) == 0;
}

bool
isInclusion(const std::string & word)
{
  return startsWith(word, "include$") || startsWith(word, "include_file");
}

/// The first word in lower case, and the rest
std::pair<std::string, std::string>
splitWord(const std::string & line)
{
  const auto end = std::min(line.find_first_of(blanks), line.size());
  return {lowerCase(line.substr(0, end)), trimmed(line.substr(end))};
}

bool
isFile(const fs::path & path)
{
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// How many numbers a word such as "3-7" stands for; 0 if it is no range
double
rangeLength(const std::string & word)
{
  std::istringstream stream(word);
  long long first = 0, last = 0;
  // A number that is too large fails, and leaves the largest value
  if (!(stream >> first) || stream.get() != '-' || (!(stream >> last) && last == 0))
    return 0;
  return std::abs(static_cast<double>(last) - static_cast<double>(first)) + 1;
}

std::vector<std::string>
tabbedCells(const std::string & line)
{
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, '\t');)
    cells.push_back(lowerCase(trimmed(cell)));
  return cells;
}

/// Counts the numbers for which PHREEQC will make a copy of something
class RangeCounter
{
public:
  /// @param heads  whether the line starts its block
  /// @return the numbers in all lines so far
  double add(const PhreeqcLine & line, bool heads)
  {
    for (const auto & word : heads ? inHead(line) : inBody(line))
      _numbers += rangeLength(word);
    return _numbers;
  }

private:
  static std::vector<std::string> words(const std::string & text)
  {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
  }

  std::vector<std::string> inHead(const PhreeqcLine & line)
  {
    _number_column.reset();
    const auto all = words(line.text);
    const std::size_t at = line.keyword == "COPY" ? 3 : line.keyword == "SAVE" ? 2 : 1;
    if (line.keyword == "TITLE" || at >= all.size())
      return {};
    return {all[at]};
  }

  std::vector<std::string> inBody(const PhreeqcLine & line)
  {
    if (line.keyword == "DELETE" || line.keyword == "RUN_CELLS")
      return words(line.text);
    if (line.keyword != "SOLUTION_SPREAD")
      return {};
    const auto cells = tabbedCells(line.text);
    if (_number_column && *_number_column < cells.size())
      return {cells[*_number_column]};
    if (const auto found = std::find(cells.begin(), cells.end(), "number"); found != cells.end())
      _number_column = found - cells.begin();
    return {};
  }

  double _numbers = 0;
  std::optional<std::size_t> _number_column; ///< of SOLUTION_SPREAD
};

class TextReader
{
public:
  TextReader(std::string parameter, ValueOf value_of)
    : _parameter(std::move(parameter)), _value_of(std::move(value_of))
  {
  }

  void read(const fs::path & file)
  {
    std::istringstream lines(plainText(content(file)));
    _open.push_back(file);
    const auto target = _open_targets.insert(fs::canonical(file)).first;
    files.push_back(file);
    std::string line, pending;
    for (int number = 1; std::getline(lines, line) || !pending.empty(); ++number, line.clear())
    {
      const auto comment = line.find('#');
      line = pending + line.substr(0, comment);
      pending.clear();
      const auto last = line.find_last_not_of(blanks);
      if (comment == std::string::npos && last != std::string::npos && line[last] == '\\')
      {
        pending = line.substr(0, last);
        continue;
      }
      std::istringstream parts(line);
      for (std::string part; std::getline(parts, part, ';');)
      {
        const std::string place = file.string() + ":" + std::to_string(number);
        add(filled(part, place), place);
      }
    }
    _open.pop_back();
    _open_targets.erase(target);
  }

  PhreeqcText text;
  std::vector<std::string> files;

private:
  std::string content(const fs::path & file)
  {
    std::ifstream stream(file, std::ios::binary);
    if (!isFile(file) || !stream)
      throw Error(_parameter, "Cannot read the file '" + file.string() + "'.");
    _bytes += fs::file_size(file);
    if (_bytes > max_bytes)
      throw Error(_parameter,
                  "With '" + file.string() + "' the PHREEQC input passes the limit of " +
                      std::to_string(max_bytes >> 20) + " MB.");
    std::ostringstream bytes;
    bytes << stream.rdbuf();
    return bytes.str();
  }

  std::string filled(const std::string & line, const std::string & place)
  {
    if (!_value_of || line.find("${") == std::string::npos)
      return line;
    // Free text may hold anything, such as LaTeX
    const std::string word = splitWord(trimmed(line)).first;
    const auto key = Keywords::Keyword_search(word);
    const auto & block = key == Keywords::KEY_NONE ? _keyword : Keywords::Keyword_name_search(key);
    if ((block == "TITLE" || block == "USER_GRAPH") && !isInclusion(word))
      return line;
    try
    {
      return withValues(line,
                        [this](const std::string & expression)
                        {
                          std::string value = _value_of(expression);
                          if ((_bytes += value.size()) > max_bytes)
                            throw Error("With its values the PHREEQC input passes the limit of " +
                                        std::to_string(max_bytes >> 20) + " MB.");
                          return value;
                        });
    }
    catch (const Error & error)
    {
      throw Error(_parameter, place + ": " + error.what());
    }
  }

  void add(const std::string & line, const std::string & place)
  {
    if (line.find('\0') != std::string::npos)
      throw Error(_parameter, place + ": this is not a text file.");
    const auto [word, rest] = splitWord(trimmed(line));
    if (word.empty())
      return;
    if (isInclusion(word))
      return include(trimmed(rest, "\"'"), place);
    const auto key = Keywords::Keyword_search(word);
    if (key != Keywords::KEY_NONE)
      _keyword = Keywords::Keyword_name_search(key);
    text.push_back({line, _keyword, place}); // leading tabs are columns in SOLUTION_SPREAD
    if (_ranges.add(text.back(), key != Keywords::KEY_NONE) > max_numbers)
      throw Error(_parameter,
                  place + ": with '" + trimmed(line) +
                      "' the ranges of numbers pass the limit of a million. A zone needs only "
                      "one number, however many cells it has.");
  }

  void include(std::string name, const std::string & place)
  {
    std::replace(name.begin(), name.end(), '\\', '/');
    fs::path file = _open.back().parent_path() / name;
    if (!isFile(file))
      file = bundledDatabase(baseName(name));
    if (file.empty())
      throw Error(_parameter,
                  place + ": cannot find the included file '" + name +
                      "'. Its path counts from the file that includes it.");
    if (_open_targets.count(fs::canonical(file)))
      throw Error(_parameter, place + ": '" + name + "' includes itself.");
    if (++_inclusions > max_inclusions)
      throw Error(_parameter,
                  place + ": files are included more than " + std::to_string(max_inclusions) +
                      " times.");
    if (_open.size() > max_include_depth)
      throw Error(_parameter,
                  place + ": files are included more than " + std::to_string(max_include_depth) +
                      " deep.");
    read(file);
  }

  std::string _parameter, _keyword;
  ValueOf _value_of;
  std::vector<fs::path> _open;
  std::set<fs::path> _open_targets; ///< the same files, with links followed
  std::uintmax_t _bytes = 0;
  std::size_t _inclusions = 0;
  RangeCounter _ranges;
};
} // namespace

PhreeqcText
readPhreeqcFile(const std::string & file,
                const std::string & parameter,
                std::vector<std::string> * files,
                const ValueOf & value_of)
{
  TextReader reader(parameter, value_of);
  reader.read(file);
  if (files)
    files->insert(files->end(), reader.files.begin(), reader.files.end());
  return std::move(reader.text);
}

PhreeqcText
readDatabase(const std::string & name,
             const std::string & parameter,
             std::vector<std::string> * files,
             const ValueOf & value_of)
{
  const std::string file = isFile(name) ? name : bundledDatabase(name);
  if (file.empty())
    throw Error(parameter,
                "'" + name + "' is neither a file nor a database that comes with PhreeqcRM: " +
                    join(bundledDatabases(), ", ") + ".");

  // Two of PhreeqcRM's databases are additions to another
  const std::map<std::string, std::string> bases{{"Concrete_PHR.dat", "phreeqc.dat"},
                                                 {"Concrete_PZ.dat", "pitzer.dat"}};
  PhreeqcText text;
  if (const auto base = bases.find(baseName(file)); base != bases.end())
    text = readDatabase(base->second, parameter, files);
  for (auto & line : readPhreeqcFile(file, parameter, files, value_of))
  {
    if (line.keyword == "END")
      break;
    if (!line.keyword.empty()) // pitzer.dat starts with a stray full stop
      text.push_back(std::move(line));
  }
  return text;
}

std::vector<std::string>
removeDesktopBlocks(PhreeqcText & text, const std::string & database)
{
  const std::set<std::string> noted{"TRANSPORT", "ADVECTION", "INVERSE_MODELING"};
  const std::set<std::string> silent{"DATABASE", "USER_GRAPH", "USER_PRINT", "DUMP"};
  std::vector<std::string> notes;
  std::set<std::string> seen;
  const auto calls = [](const PhreeqcLine & line, const std::string & function)
  { return (" " + canonical(line.text)).find(" " + function + " (") != std::string::npos; };
  const bool rates_get =
      std::any_of(text.begin(),
                  text.end(),
                  [&](const auto & line) { return line.keyword == "RATES" && calls(line, "get"); });
  PhreeqcText kept;
  for (auto & line : text)
  {
    if (rates_get && silent.count(line.keyword) && calls(line, "put"))
      throw Error(line.place + ": " + line.keyword +
                  " is not run, so a rate cannot GET what it PUTs. Give the rate -parms.");
    const bool first = seen.insert(line.keyword).second;
    if (first && noted.count(line.keyword))
      notes.push_back(line.place + ": " + line.keyword + " is not run.");
    if (first && line.keyword == "DATABASE")
    {
      const auto named = baseName(trimmed(splitWord(trimmed(line.text)).second, "\"'"));
      if (lowerCase(named) != lowerCase(baseName(database)))
        notes.push_back(line.place + ": DATABASE names " + named + ", but the run uses " +
                        baseName(database) + ".");
    }
    if (!noted.count(line.keyword) && !silent.count(line.keyword))
      kept.push_back(std::move(line));
  }
  text = std::move(kept);
  return notes;
}

bool
definesChemistry(const std::string & keyword)
{
  static const std::set<std::string> keywords{"SOLUTION_MASTER_SPECIES",
                                              "SOLUTION_SPECIES",
                                              "EXCHANGE_MASTER_SPECIES",
                                              "EXCHANGE_SPECIES",
                                              "SURFACE_MASTER_SPECIES",
                                              "SURFACE_SPECIES",
                                              "PHASES",
                                              "RATES",
                                              "KNOBS",
                                              "PITZER",
                                              "SIT",
                                              "LLNL_AQUEOUS_MODEL_PARAMETERS",
                                              "NAMED_EXPRESSIONS",
                                              "CALCULATE_VALUES",
                                              "ISOTOPES",
                                              "ISOTOPE_RATIOS",
                                              "ISOTOPE_ALPHAS",
                                              "RATE_PARAMETERS_PK",
                                              "RATE_PARAMETERS_SVD",
                                              "RATE_PARAMETERS_HERMANSKA",
                                              "MEAN_GAMMAS",
                                              "GAS_BINARY_PARAMETERS"};
  return keywords.count(keyword) > 0;
}

std::string
joinLines(const PhreeqcText & text)
{
  std::string joined;
  for (const auto & line : text)
    joined += line.text + '\n';
  return joined;
}
} // namespace poet
