module checks
  implicit none
contains
  integer function digit_count(number)
    integer, intent(in) :: number
    character(16) :: text
    write (text, '(I0)') number ! fault in digit_count, calling gfortran
    digit_count = len_trim(text)
  end function
end module

program digits
  use checks
  implicit none
  integer :: i, total
  total = 0
  do i = 1, 600000
    total = total + digit_count(i)
  end do
  print *, total
end program
