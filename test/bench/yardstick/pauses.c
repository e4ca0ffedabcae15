/* Reads the clock in a loop, 32 frames deep, and prints the part of the time that went in short pauses. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { DEPTH = 32, RUN_NS = 200000000 };
/* A longer one is the doing of the scheduler or the hypervisor. */
enum { SHORTEST_PAUSE_NS = 500, LONGEST_PAUSE_NS = 200000 };

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((noinline)) static int64_t lost_ns(int depth)
{
    volatile int64_t lost = depth ? lost_ns(depth - 1) : 0;
    for (int64_t last = now_ns(), end = last + RUN_NS, next; !depth && last < end; last = next) {
        next = now_ns();
        if (next - last > SHORTEST_PAUSE_NS && next - last < LONGEST_PAUSE_NS)
            lost += next - last;
    }
    return lost;
}

int main(void)
{
    printf("lost percent %f\n", 100.0 * (double)lost_ns(DEPTH) / RUN_NS);
    return 0;
}
