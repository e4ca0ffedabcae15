/* The last rank gets five times the work, and the others wait for it. */
#include <mpi.h>
#include <stdio.h>

__attribute__((noinline)) static double relax(long steps)
{
    double sum = 0;
    for (long i = 1; i <= steps; i++)
        sum = sum * 0.5 + 1.0 / (double)i;
    return sum;
}

int main(int argc, char **argv)
{
    int rank, size;
    double total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < 20; round++) {
        double own = relax(rank == size - 1 ? 25000000 : 5000000);
        MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%d ranks\n", size);
    MPI_Finalize();
    return total > 0 ? 0 : 1;
}
