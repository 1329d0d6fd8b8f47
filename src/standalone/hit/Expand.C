#include "standalone/hit/Expand.h"

#include "model/Text.h"
#include "standalone/hit/Formula.h"
#include "standalone/hit/Units.h"
#include "standalone/hit/Values.h"

#include <cmath>
#include <cstdlib>
#include <set>

namespace poet::hit
{
namespace
{
/// An Error that already names its line
struct Located : Error
{
  explicit Located(const Error & error) : Error(error) {}
};

class Expander
{
public:
  void expandAll(Block & block)
  {
    for (auto & field : block.fields)
      expandField(block, field);
    for (auto & child : block.blocks)
      expandAll(child);
  }

  std::string evaluateAt(Block & block, const Field & asker, const std::string & expression)
  {
    std::size_t at = 0;
    return substitute(block, asker, "${" + expression + "}", at, false);
  }

private:
  void expandField(Block & block, Field & field)
  {
    if (_done.count(&field) || field.value.find("${") == std::string::npos)
      return;
    if (!_under_way.insert(&field).second)
      throw Error("'" + field.name + "' is defined in terms of itself.");
    try
    {
      std::size_t at = 0;
      field.value = substitute(block, field, field.value, at, false);
    }
    catch (const Located &)
    {
      throw;
    }
    catch (const Error & error)
    {
      throw Located(field.place.error(block.path(field.name) + ": " + error.what()));
    }
    _under_way.erase(&field);
    _done.insert(&field);
  }

  /// Expands from `at` to the end of the text or, if `inside` braces, to just past their '}'
  std::string substitute(
      Block & block, const Field & field, const std::string & text, std::size_t & at, bool inside)
  {
    std::string result;
    while (at < text.size())
      if (text.compare(at, 2, "${") == 0)
      {
        if (++_depth > limit::nesting)
          throw Error("${...} is nested deeper than the limit of " +
                      std::to_string(limit::nesting) + ".");
        at += 2;
        const auto piece = run(block, field, words(substitute(block, field, text, at, true)));
        --_depth;
        _bytes += piece.size();
        if (_bytes > limit::bytes)
          throw Error("${...} expands to more than the limit of " +
                      std::to_string(limit::bytes >> 20) + " MB.");
        result += piece;
      }
      else if (const char c = text[at++]; inside && c == '}')
        return result;
      else
        result += c;
    if (inside)
      throw Error("The '${' is never closed.");
    return result;
  }

  std::string run(Block & block, const Field & field, std::vector<std::string> arguments)
  {
    if (arguments.empty())
      throw Error("${} is empty.");
    if (arguments.size() == 1)
      return valueOf(block, field, arguments[0]);
    const std::string command = arguments[0];
    arguments.erase(arguments.begin());
    if (command == "raw")
      return join(arguments, "");
    if (command == "fparse")
      return formula(block, field, join(arguments, " "));
    if (command == "units")
      return units(arguments);
    if (command != "replace" && command != "env")
      throw Error("${" + command + " ...} is none of: fparse, units, raw, replace, env." +
                  nearestHint(command, {"fparse", "units", "raw", "replace", "env"}));
    if (arguments.size() != 1)
      throw Error("${" + command + " ...} takes one name.");
    if (command == "replace")
      return valueOf(block, field, arguments[0]);
    const char * const value = std::getenv(arguments[0].c_str());
    return value ? value : "";
  }

  /// The nearest field of that name in `block` or around it, other than the one that asks
  const Field * lookUp(Block & block, const Field & asker, const std::string & name)
  {
    for (Block * scope = &block; scope; scope = scope->parent)
      if (Field * found = scope->field(name); found && found != &asker)
      {
        const auto slash = name.rfind('/');
        expandField(slash == std::string::npos ? *scope : *scope->block(name.substr(0, slash)),
                    *found);
        found->used = true;
        return found;
      }
    return nullptr;
  }

  std::string valueOf(Block & block, const Field & asker, const std::string & name)
  {
    if (const Field * found = lookUp(block, asker, name))
      return found->value;
    std::vector<std::string> known;
    for (const Block * scope = &block; scope; scope = scope->parent)
      for (const auto & field : scope->fields)
        if (&field != &asker)
          known.push_back(field.name);
    throw Error("No variable '" + name + "' is set." + nearestHint(name, known));
  }

  std::string formula(Block & block, const Field & asker, const std::string & text)
  {
    const auto variables = [&](const std::string & name) -> std::optional<double>
    {
      const Field * found = lookUp(block, asker, name);
      return found ? std::optional(toNumber(found->value)) : std::nullopt;
    };
    const double result = evaluate(text, variables);
    if (!std::isfinite(result))
      throw Error("The formula '" + text + "' has no finite value.");
    return numberText(result);
  }

  static std::string units(const std::vector<std::string> & arguments)
  {
    const bool converts = arguments.size() == 4 && arguments[2] == "->";
    if (!converts && arguments.size() != 2)
      throw Error("Write ${units number unit -> unit}, or ${units number unit}.");
    return numberText(convertUnits(toNumber(arguments[0]), arguments[1], arguments.back()));
  }

  std::set<const Field *> _under_way, _done;
  int _depth = 0;
  std::size_t _bytes = 0;
};
} // namespace

void
expand(Block & root)
{
  Expander().expandAll(root);
}

std::string
evaluateAt(Block & block, const Field & asker, const std::string & expression)
{
  return Expander().evaluateAt(block, asker, expression);
}
} // namespace poet::hit
