#include <math.h>
#include <stdio.h>

enum { POINTS = 28000 };

static double potentials[POINTS];

static void add_potentials(void)
{
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < POINTS; i++)
        for (int j = 0; j < i; j++)
            potentials[i] += 1 / sqrt(1.0 + i - j); /* fault in add_potentials */
}

int main(void)
{
    add_potentials();
    printf("%f\n", potentials[POINTS - 1]);
}
