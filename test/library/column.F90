! The column of column.c, of which it prints the concentrations and the report
program column
#ifdef USE_MPI
  use mpi
#endif
  use poet_reactor
  implicit none
  integer, parameter :: cells = 30, steps = 20
  integer :: id, status

#ifdef USE_MPI
  call MPI_Init(status)
  id = RM_Create(cells, MPI_COMM_WORLD)
#else
  id = RM_Create(cells, 1)
#endif
  if (RM_GetMpiMyself(id) > 0) then
    call check(RM_MpiWorker(id))
  else
    call run()
    call check(RM_MpiWorkerBreak(id))
  end if
  status = RM_Destroy(id)
#ifdef USE_MPI
  call MPI_Finalize(status)
#endif

contains

  subroutine check(code)
    integer, intent(in) :: code

    if (code < 0) error stop 1
  end subroutine

  subroutine run()
    character(len=1000) :: database, chemistry
    character(len=:), allocatable :: report
    real(kind=8), allocatable :: values(:, :), inflow(:, :), pressures(:), porosities(:)
    integer, allocatable :: numbers(:, :), first(:), mapping(:)
    integer :: components, i

    call get_command_argument(1, database)
    call get_command_argument(2, chemistry)
    call check(RM_SetScreenOn(id, 0))
    call check(RM_SetTolerance(id, 2d-4))
    call check(RM_SetCacheMode(id, 'tolerance'))
    call check(RM_SetUnitsSolution(id, 2))
    call check(RM_UseSolutionDensityVolume(id, 0))
    porosities = [(merge(0.2d0, 0.1d0, i <= 10), i=1, cells)]
    mapping = [(cells - i, i=1, cells)]
    call check(RM_SetPorosity(id, porosities))
    call check(RM_CreateMapping(id, mapping))
    call check(RM_LoadDatabase(id, trim(database)))
    call check(RM_RunFile(id, 1, 1, 0, trim(chemistry)))
    call check(RM_RunString(id, 1, 0, 0, 'DELETE; -all'))
    components = RM_FindComponents(id)
    allocate (numbers(cells, 7), values(cells, components), inflow(1, components))
    numbers = -1
    numbers(:, 1:3) = 1
    numbers(cells, 7) = 2
    pressures = [(merge(1, i, i < cells - 5), i=0, cells - 1)]
    first = [0]
    call check(RM_InitialPhreeqc2Module(id, numbers))
    call check(RM_SetPressure(id, pressures))
    call check(RM_InitialPhreeqc2Concentrations(id, inflow, 1, first))
    call check(RM_SetTimeStep(id, 3600d0))
    do i = 1, steps
      call check(RM_GetConcentrations(id, values))
      values = 0.25d0*values + 0.75d0*eoshift(values, -1, inflow(1, :))
      call check(RM_SetConcentrations(id, values))
      call check(RM_SetTime(id, 3600d0*i))
      call check(RM_RunCells(id))
    end do
    call check(RM_GetConcentrations(id, values))
    call check(RM_GetReport(id, report))
    write (*, '(a, *(es25.16e3, :, ","))', advance='no') '{"concentrations": [', values
    write (*, '(3a)') '], "report": ', report, '}'
  end subroutine
end program
