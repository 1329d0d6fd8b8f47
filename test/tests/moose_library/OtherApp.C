// The smallest MOOSE application that is not POET. With config/poet.mk, it lists POET.

#include "AppFactory.h"
#include "MooseApp.h"

#ifdef POET_ENABLED
#include "moose/PoetApp.h"
#endif

class OtherApp : public MooseApp
{
public:
  static InputParameters validParams() { return MooseApp::validParams(); }
  OtherApp(const InputParameters & parameters) : MooseApp(parameters)
  {
#ifdef POET_ENABLED
    PoetApp::registerAll(_factory, _action_factory, _syntax);
#endif
  }

  static void registerApps()
  {
    registerApp(OtherApp);
  }
};

#if __has_include("MooseMain.h")
#include "MooseMain.h"

int
main(int argc, char * argv[])
{
  return Moose::main<OtherApp>(argc, argv);
}

#else
#include "MooseInit.h"

libMesh::PerfLog Moose::perf_log("Other");

int
main(int argc, char * argv[])
{
  const MooseInit init(argc, argv);
  OtherApp::registerApps();
  AppFactory::createAppShared("OtherApp", argc, argv)->run();
  return 0;
}
#endif
