/* PhreeqcRM's C interface, with POET's table and equations behind RM_RunCells: doc/library.md */
#ifndef POET_REACTOR_H
#define POET_REACTOR_H

#include <RM_interface_C.h>

#ifdef __cplusplus
extern "C"
{
#endif

  /* The relative error that is accepted, between 0 and 1. Under MPI, the root calls these. */
  IRM_RESULT RM_SetTolerance(int id, double tolerance);
  double RM_GetTolerance(int id);
  /* "tolerance", "equations" or "off" */
  IRM_RESULT RM_SetCacheMode(int id, const char * mode);
  /* Who has answered for the cells, as JSON. `size` must be more than the length. */
  int RM_GetReportLength(int id);
  IRM_RESULT RM_GetReport(int id, char * report, int size);

#ifdef __cplusplus
}
#endif
#endif
