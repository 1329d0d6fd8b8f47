#include "moose/PoetApp.h"

#include "model/Version.h"
#include "moose/Declarations.h"
#include "moose/Objects.h"
#include "moose/PoetBlockAction.h"
#include "moose/PoetMultiphysics.h"
#include "moose/PoetRun.h"

#include "ActionFactory.h"
#include "AppFactory.h"
#include "FEProblemBase.h"
#include "MooseSyntax.h"

#include <dlfcn.h>
#include <link.h>
#include <set>
#include <utility>

// The build writes this. POET_MODULES(X) is X(PorousFlowApp) and so on, for each linked module.
#include "PoetModules.h"

// What MOOSE calls to load a module. With these, POET needs none of the modules' headers.
#define POET_DECLARE(App)                                                                          \
  extern "C" void App##__registerAll(Factory &, ActionFactory &, Syntax &);                        \
  extern "C" void App##__registerApps();
POET_MODULES(POET_DECLARE)

// MOOSE registers a class for each name, and the engine lists its blocks only at run time. So each
// place in that list has a pair of classes, which take their names and parameters from the block.
namespace
{
constexpr std::size_t most_blocks = 24;

template <std::size_t slot>
class SettingsObject : public PoetBlock
{
public:
  static InputParameters validParams()
  {
    return PoetBlock::validParams(poet::objectParameters(poet::syntax()[slot]));
  }
  SettingsObject(const InputParameters & parameters) : PoetBlock(parameters, &poet::syntax()[slot])
  {
  }
};

template <std::size_t slot>
class SettingsAction : public PoetBlockAction
{
public:
  static InputParameters validParams()
  {
    const auto & block = poet::syntax()[slot];
    return PoetBlockAction::validParams(poet::objectType(block), poet::inputParameters(block));
  }
  using PoetBlockAction::PoetBlockAction;
};

class PoetMultiphysicsAction : public PoetBlockAction
{
public:
  static InputParameters validParams()
  {
    return PoetBlockAction::validParams("PoetMultiphysics", PoetMultiphysics::ownParams());
  }
  using PoetBlockAction::PoetBlockAction;
};

/// As MOOSE's macros do, for a name known only at run time. The entry's type varies by version.
template <typename Entry>
void
enrol(char (*add)(const Entry &), const std::string & name, const std::string & task)
{
  Entry entry{};
  entry._label = "PoetApp";
  entry._classname = name;
  entry._name = task;
  entry._file = __FILE__;
  entry._line = __LINE__;
  add(entry);
}

template <std::size_t slot>
void
enrolBlock()
{
  if (slot >= poet::syntax().size())
    return;
  const auto type = poet::objectType(poet::syntax()[slot]);
  enrol(&Registry::addAction<SettingsAction<slot>>, type + "Action", "add_poet_block");

  const std::set<std::string> with_own_class = {"PoetCache", "PoetChemistry", "PoetTransport"};
  if (!with_own_class.count(type))
    enrol(&Registry::add<SettingsObject<slot>>, type, "");
}

template <std::size_t... slots>
bool
enrolBlocks(std::index_sequence<slots...>)
{
  if (poet::syntax().size() > sizeof...(slots))
    mooseError("POET has more input blocks than most_blocks in ", __FILE__);
  (enrolBlock<slots>(), ...);
  return true;
}

void
addTask(Syntax & syntax, const std::string & task, const char * after, const char * before)
{
  syntax.registerTaskName(task, /*should_auto_build=*/task != "add_poet_block");
  syntax.addDependency(task, after);
  syntax.addDependency(before, task);
}
} // namespace

registerMooseAction("PoetApp", PoetMultiphysicsAction, "add_poet_block");

InputParameters
PoetApp::validParams()
{
  InputParameters params = MooseApp::validParams();
  for (const auto * legacy :
       {"use_legacy_material_output", "use_legacy_initial_residual_evaluation_behavior"})
    if (params.have_parameter<bool>(legacy))
      params.set<bool>(legacy) = false;
  return params;
}

PoetApp::PoetApp(const InputParameters & parameters) : MooseApp(parameters)
{
  registerAll(_factory, _action_factory, _syntax);
}

PoetApp::~PoetApp()
{
  // MOOSE closes the libraries that it has loaded while its registry still points into them
  std::vector<std::string> libraries;
  const auto note = [](dl_phdr_info * library, std::size_t, void * names)
  {
    static_cast<std::vector<std::string> *>(names)->push_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &libraries);
  for (const auto & library : libraries)
    dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

std::string
PoetApp::getVersion() const
{
#define POET_NAME(App) ", " #App
  return std::string(poet::version) + " (MOOSE " + getFrameworkVersion() +
         POET_MODULES(POET_NAME) ")";
}

void
PoetApp::executeExecutioner()
{
  MooseApp::executeExecutioner();
  if (const auto & problem = actionWarehouse().problemBase())
    if (auto * run = poet::findObject<PoetRun>(*problem))
      run->guarded([&] { run->backup().seal(); });
}

void
PoetApp::registerApps()
{
  registerApp(PoetApp);
#define POET_REGISTER_APPS(App) App##__registerApps();
  POET_MODULES(POET_REGISTER_APPS)
}

void
PoetApp::registerAll(Factory & factory, ActionFactory & actions, Syntax & syntax)
{
  [[maybe_unused]] static const bool once = enrolBlocks(std::make_index_sequence<most_blocks>());
  if (syntax.hasTask("add_poet_block"))
    return;
#define POET_REGISTER_ALL(App) App##__registerAll(factory, actions, syntax);
  POET_MODULES(POET_REGISTER_ALL)
  Registry::registerObjectsTo(factory, {"PoetApp"});
  Registry::registerActionsTo(actions, {"PoetApp"});

  addTask(syntax, "check_poet_mesh_files", "set_global_params", "check_copy_nodal_vars");
  addTask(syntax, "choose_poet_checkpoint", "set_global_params", "setup_recover_file_base");
  addTask(syntax, "add_poet_block", "add_periodic_bc", "add_user_object");
  addTask(syntax, "set_up_poet", "add_poet_block", "add_user_object");
  addTask(syntax, "set_up_poet_by_hand", "add_user_object", "add_distribution");
  addTask(syntax, "add_poet_time_stepper", "add_preconditioning", "add_time_stepper");
  syntax.addDependency("add_time_steppers", "add_poet_time_stepper");
  addTask(syntax, "choose_poet_time_stepper", "setup_time_steppers", "ready_to_init");
  addTask(syntax, "add_poet_output", "add_output", "auto_checkpoint_action");
  addTask(syntax, "add_poet_checkpoint", "auto_checkpoint_action", "add_postprocessor");

  const auto associate = [&](const std::string & action, const std::string & path)
  { syntax.registerActionSyntax(action, path, "", __FILE__, __LINE__); };
  associate("ReactiveTransportAction", "ReactiveTransport");
  associate("PoetMultiphysicsAction", "ReactiveTransport/Multiphysics");
  for (const auto & block : poet::syntax())
    associate(poet::objectType(block) + "Action", block.path(block.repeated ? "*" : ""));
}

// What MOOSE calls after it has loaded the library; it prescribes the names
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void
PoetApp__registerAll(Factory & factory, ActionFactory & actions, Syntax & syntax)
{
  PoetApp::registerAll(factory, actions, syntax);
}

extern "C" void
PoetApp__registerApps()
{
  PoetApp::registerApps();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
