module series
  implicit none
contains
  subroutine append(values, next)
    real(8), allocatable, intent(inout) :: values(:)
    real(8), intent(in) :: next
    values = [values, next] ! fault in append
  end subroutine
end module

program growing
  use series
  implicit none
  real(8), allocatable :: values(:)
  integer :: i
  allocate(values(0))
  do i = 1, 30000
    call append(values, sqrt(real(i, 8)))
  end do
  print *, sum(values)
end program
