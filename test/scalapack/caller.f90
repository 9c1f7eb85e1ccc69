! A ScaLAPACK program, on four ranks. The factor of the matrix min(i, j) has ones in its triangle.
program caller
    implicit none
    integer, parameter :: order = 50, nb = 4
    integer :: context, rows, columns, row, column, info, descriptor(9), round, m, n
    integer, external :: numroc, indxl2g
    real(8), allocatable :: a(:, :), b(:, :)

    ! The second grid leaves one rank out.
    do round = 1, 2
        call blacs_get(-1, 0, context)
        call blacs_gridinit(context, merge('C', 'R', round == 1), round + 1, 3 - round)
        if (context < 0) cycle
        call blacs_gridinfo(context, rows, columns, row, column)
        m = numroc(order, nb, row, 1, rows)
        n = numroc(order, nb, column, columns - 1, columns)
        allocate (a(m + 2, n), b(m + 2, n))
        call descinit(descriptor, order, order, nb, nb, 1, columns - 1, context, m + 2, info)
        call try_submatrix(0)
        call try_submatrix(3 * nb)
        call try_failures()
        deallocate (a, b)
        if (round == 1) call blacs_gridexit(context)
    end do
    call blacs_exit(0)

contains
    ! Sets x to a pattern from row and column `skipped` + 1 on, or checks that it has that pattern.
    subroutine pattern(x, name, skipped, checks)
        real(8), intent(inout) :: x(:, :)
        character(*), intent(in) :: name
        integer, intent(in) :: skipped
        logical, intent(in) :: checks
        integer :: r, c, i, j
        real(8) :: expected

        do c = 1, n
            do r = 1, m
                i = indxl2g(r, nb, row, 1, rows) - skipped
                j = indxl2g(c, nb, column, columns - 1, columns) - skipped
                expected = min(i, j)
                if (name == 'identity') expected = merge(1, 0, i == j)
                if (name == 'ones') expected = merge(1, 0, i >= j)
                if (i >= j .and. name == 'factor') expected = 1
                if (i >= j .and. name == 'inverse factor') expected = merge(1 - 2 * (i - j), 0, i - j < 2)
                if (i >= j .and. name == 'inverse') expected = merge(2 - 3 * (i - j), 0, i - j < 2)
                if (j == order - skipped .and. i == j .and. name == 'inverse') expected = 1
                if (i < 1 .or. j < 1) expected = -7
                if (.not. checks) x(r, c) = expected
                if (.not. abs(x(r, c) - expected) < 1d-10) error stop 'wrong: ' // name
            end do
        end do
    end subroutine

    subroutine expect_info(expected)
        integer, intent(in) :: expected

        if (info /= expected) error stop 'wrong info'
    end subroutine

    subroutine try_submatrix(skipped)
        integer, intent(in) :: skipped
        integer :: k, first

        k = order - skipped
        first = skipped + 1
        call pattern(a, 'matrix', skipped, .false.)
        call pdpotrf('L', k, a, first, first, descriptor, info)
        call expect_info(0)
        call pattern(a, 'factor', skipped, .true.)

        call pattern(b, 'matrix', skipped, .false.)
        call pdpotrs('Lower', k, k, a, first, first, descriptor, b, first, first, descriptor, info)
        call expect_info(0)
        call pattern(b, 'identity', skipped, .true.)

        call pattern(b, 'ones', skipped, .false.)
        call pdtrsm('r', 'l', 'n', 'n', k, k, 1d0, a, first, first, descriptor, b, first, first, descriptor)
        call pattern(b, 'identity', skipped, .true.)

        b = a
        call pdtrtri('L', 'N', k, b, first, first, descriptor, info)
        call expect_info(0)
        call pattern(b, 'inverse factor', skipped, .true.)

        call pdpotri('L', k, a, first, first, descriptor, info)
        call expect_info(0)
        call pattern(a, 'inverse', skipped, .true.)
    end subroutine

    subroutine try_failures()
        call pattern(a, 'factor', 1, .false.)
        call pattern(b, 'ones', 1, .false.)
        call pdtrsm('L', 'L', 'N', 'N', order - 1, order - 1, 1d0, a, 2, 2, descriptor, b, 2, 2, descriptor)
        call pattern(b, 'identity', 1, .true.)

        call pattern(a, 'matrix', 0, .false.)
        call pdpotrf('X', order, a, 1, 1, descriptor, info)
        call expect_info(-1)
        descriptor(9) = merge(1, m + 2, row == 1)
        call pdpotrf('L', order, a, 1, 1, descriptor, info)
        call expect_info(-609)
        descriptor(9) = m + 2

        call pdelset(a, 23, 23, descriptor, 0d0)
        call pdpotri('U', order, a, 1, 1, descriptor, info)
        call expect_info(23)
        call pdpotrf('U', order, a, 1, 1, descriptor, info)
        call expect_info(23)
    end subroutine
end program
