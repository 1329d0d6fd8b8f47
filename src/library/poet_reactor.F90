! PhreeqcRM's Fortran module, and the calls that poet_reactor.h adds to it
module poet_reactor
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_null_char
  use PhreeqcRM
  implicit none
  private :: c_char, c_double, c_int, c_null_char

  interface
    integer(c_int) function RM_SetTolerance(id, tolerance) bind(c, name='RM_SetTolerance')
      import
      integer(c_int), value :: id
      real(c_double), value :: tolerance
    end function

    real(c_double) function RM_GetTolerance(id) bind(c, name='RM_GetTolerance')
      import
      integer(c_int), value :: id
    end function
  end interface

contains

  integer function RM_SetCacheMode(id, mode)
    integer, intent(in) :: id
    character(len=*), intent(in) :: mode
    interface
      integer(c_int) function set_mode(id, mode) bind(c, name='RM_SetCacheMode')
        import
        integer(c_int), value :: id
        character(kind=c_char), intent(in) :: mode(*)
      end function
    end interface

    RM_SetCacheMode = set_mode(id, trim(mode)//c_null_char)
  end function

  integer function RM_GetReport(id, report)
    integer, intent(in) :: id
    character(len=:), allocatable, intent(out) :: report
    integer :: length
    interface
      integer(c_int) function report_length(id) bind(c, name='RM_GetReportLength')
        import
        integer(c_int), value :: id
      end function

      integer(c_int) function copy_report(id, report, size) bind(c, name='RM_GetReport')
        import
        integer(c_int), value :: id, size
        character(kind=c_char), intent(out) :: report(*)
      end function
    end interface

    length = max(report_length(id), 0)
    report = repeat(' ', length + 1)
    RM_GetReport = copy_report(id, report, length + 1)
    report = report(:length)
  end function
end module
