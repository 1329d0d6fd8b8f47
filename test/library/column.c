/* Flushes a column with calcite and an exchanger: column DATABASE CHEMISTRY. Prints the
 * concentrations, the first block of selected output, a worker's dump and the report. */
#include <IPhreeqc.h>
#include <poet_reactor.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  CELLS = 30,
  STEPS = 20,
  MOST = 64 /* components or columns */
};

static void
check(int status)
{
  if (status < 0)
    exit(1);
}

static void
print(const char * name, const double * values, int count)
{
  printf("\"%s\": [", name);
  for (int i = 0; i < count; ++i)
    printf("%s%.17g", i ? ", " : "", values[i]);
  printf("],\n");
}

static void
run(int id, const char * database, const char * chemistry)
{
  static double values[MOST * CELLS], inflow[MOST], pressures[CELLS], porosities[CELLS];
  static int numbers[7 * CELLS], mapping[CELLS];
  static char report[4000];
  int first = 0;

  check(RM_SetScreenOn(id, 0));
  check(RM_SetTolerance(id, 2e-4));
  check(RM_SetUnitsSolution(id, 2));
  check(RM_UseSolutionDensityVolume(id, 0));
  for (int i = 0; i < CELLS; ++i)
  {
    porosities[i] = i < 10 ? 0.2 : 0.1;
    mapping[i] = CELLS - 1 - i;
  }
  check(RM_SetPorosity(id, porosities));
  check(RM_CreateMapping(id, mapping));
  check(RM_LoadDatabase(id, database));
  check(RM_RunFile(id, 1, 1, 0, chemistry));
  check(RM_RunString(id, 1, 0, 0, "DELETE; -all"));
  const int components = RM_FindComponents(id);
  for (int i = 0; i < 7 * CELLS; ++i)
    numbers[i] = i < 3 * CELLS ? 1 : -1;
  /* The last cells have a rate that only PHREEQC runs, and some a pressure of their own */
  numbers[7 * CELLS - 1] = 2;
  for (int i = 0; i < CELLS; ++i)
    pressures[i] = i < CELLS - 5 ? 1 : i;
  check(RM_InitialPhreeqc2Module(id, numbers, NULL, NULL));
  check(RM_SetPressure(id, pressures));
  check(RM_InitialPhreeqc2Concentrations(id, inflow, 1, &first, NULL, NULL));
  check(RM_SetTimeStep(id, 3600));
  for (int step = 1; step <= STEPS; ++step)
  {
    check(RM_GetConcentrations(id, values));
    for (int k = 0; k < components; ++k)
      for (int i = CELLS - 1; i >= 0; --i)
        values[k * CELLS + i] =
            0.25 * values[k * CELLS + i] + 0.75 * (i ? values[k * CELLS + i - 1] : inflow[k]);
    check(RM_SetConcentrations(id, values));
    check(RM_SetTime(id, 3600. * step));
    check(RM_RunCells(id));
    if (step == STEPS / 2)
      check(RM_RunString(id, 1, 0, 0, "SELECTED_OUTPUT 2; -reset false; -totals Mg"));
  }

  printf("{");
  check(RM_GetConcentrations(id, values));
  print("concentrations", values, components * CELLS);
  check(RM_SetCurrentSelectedOutputUserNumber(id, 1));
  check(RM_GetSelectedOutput(id, values));
  print("output", values, RM_GetSelectedOutputColumnCount(id) * CELLS);

  /* A worker holds its cells when IPhreeqc's calls look */
  const int worker = RM_GetIPhreeqcId(id, 0);
  check(SetDumpStringOn(worker, 1));
  check(-RunString(worker, "DUMP; -equilibrium_phases 4"));
  const char * calcite = strstr(GetDumpString(worker), "Calcite");
  printf("\"dumped\": %.17g,\n", strtod(strstr(calcite, "-moles") + strlen("-moles"), NULL));

  if (RM_GetReport(id, report, RM_GetReportLength(id)) != IRM_INVALIDARG ||
      RM_SetTolerance(id + 1, 0.1) != IRM_BADINSTANCE)
    exit(1);
  check(RM_GetReport(id, report, sizeof report));
  printf("\"report\": %s}\n", report);
}

int
main(int count, char ** arguments)
{
#ifdef USE_MPI
  MPI_Init(&count, &arguments);
  const int id = RM_Create(CELLS, MPI_COMM_WORLD);
#else
  const int id = RM_Create(CELLS, 2);
#endif
  if (count != 3)
    return 2;
  if (RM_GetMpiMyself(id) > 0)
    check(RM_MpiWorker(id));
  else
  {
    run(id, arguments[1], arguments[2]);
    check(RM_MpiWorkerBreak(id));
  }
  check(RM_Destroy(id));
#ifdef USE_MPI
  MPI_Finalize();
#endif
  return 0;
}
