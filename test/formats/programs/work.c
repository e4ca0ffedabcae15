/* Spends CPU time in two functions, one of them through the other. */
#include <time.h>

static volatile long total;

__attribute__((noinline)) static void inner(clock_t ticks)
{
    for (const clock_t stop = clock() + ticks; clock() < stop;)
        for (long i = 0; i < 100000; i++)
            total += i % 7;
}

__attribute__((noinline)) static void outer(void)
{
    inner(CLOCKS_PER_SEC / 10);
    total++;
}

int main(void)
{
    outer();
    inner(CLOCKS_PER_SEC / 20);
    return 0;
}
