#include "moose/InputVariables.h"

#include "model/Error.h"

#include "MooseApp.h"
#include "Parser.h"

#include <type_traits>

namespace poet
{
namespace
{
#if __has_include("Builder.h")
hit::Node &
rootOf(MooseApp & app)
{
  return app.parser().getRoot();
}

void
markUsed(MooseApp & app, const std::string & path)
{
  hit::Node * const field = rootOf(app).find(path);
  auto params = emptyInputParameters();
  params.addParam<std::string>(field->path(), "A variable of the PHREEQC file");
  app.builder().extractParams(field->parent(), params);
}
#else
/// This MOOSE shows its tree only to classes derived from the parser
struct ParserMembers : Parser
{
  static constexpr auto root = &ParserMembers::_root;
  static constexpr auto used = &ParserMembers::_extracted_vars;
};

hit::Node &
rootOf(MooseApp & app)
{
  return *(app.parser().*ParserMembers::root);
}

void
markUsed(MooseApp & app, const std::string & path)
{
  (app.parser().*ParserMembers::used).insert(path);
}
#endif

/// Without its place, which is not that of the expression. The type varies by version.
template <typename Message>
std::string
reasonOf(const Message & error, hit::Node & field)
{
  if constexpr (std::is_same_v<Message, std::string>)
  {
    const std::size_t end = error.find(": ", field.filename().size());
    return MooseUtils::trim(error.substr(end == std::string::npos ? 0 : end + 2));
  }
  else
    return error.message;
}
} // namespace

std::string
evaluateAt(MooseApp & app, const std::string & parameter, const std::string & expression)
{
  auto * field = dynamic_cast<hit::Field *>(rootOf(app).find(parameter));
  if (!field)
    throw Error("${...} needs the input to set " + parameter + ".");
  if (MooseUtils::trim(expression).empty())
    throw Error("${} is empty.");

  hit::RawEvaler raw;
  hit::EnvEvaler env;
  hit::ReplaceEvaler replace;
  FuncParseEvaler fparse;
  UnitsConversionEvaler units;
  hit::BraceExpander expander;
  expander.registerEvaler("raw", raw);
  expander.registerEvaler("env", env);
  expander.registerEvaler("replace", replace);
  expander.registerEvaler("fparse", fparse);
  expander.registerEvaler("units", units);

  // The evaluators change the kind of the field that asks
  const auto kind = field->kind();
  std::string value;
  try
  {
    value = expander.expand(field, "${" + expression + "}");
  }
  catch (const hit::Error & error)
  {
    throw Error(error.what());
  }
  field->setVal(field->val(), kind);
  if (!expander.errors.empty())
    throw Error(reasonOf(expander.errors.front(), *field));
  for (const auto & path : expander.used)
    markUsed(app, path);
  return value;
}
} // namespace poet
