#include "test/formats/example.h"

static const char SOURCE[] =
    "\xef\xbb\xbf"
    "function price(order)\r\n"
    "\tlock(guard)\r\n"
    "    total = sum(order.items) # </script><img src=x onerror=alert(1)> \033[2J\r\n"
    "    sleep(0.01)\r\n"
    "end\r\n"
    "walk(n) = n == 0 ? price(n) : walk(n - 1)\r\n"
    "main() = walk(3)";

#define MAIN "start@run.c:9 main@shop.jl:7 "
#define WALK MAIN "walk@shop.jl:6 walk@shop.jl:6 walk@shop.jl:6 "

static uint64_t clocks[3];

/* Each thread's samples follow one another. */
static void add_next(const char *stack, uint32_t thread, uint64_t ticks, lapse_sample sample)
{
    sample.thread = thread;
    sample.task = 10 * (uint64_t)thread;
    sample.mode = LAPSE_MODE_WALL;
    sample.weight = ticks * MILLISECOND;
    sample.time_ns = 5000 * MILLISECOND + (clocks[thread] += sample.weight);
    add_sample(stack, sample);
}

static void add_facts(void)
{
    made_up->recorded = true;
    made_up->start_unix_ns = UINT64_C(1700000000) * 1000 * MILLISECOND;
    made_up->stats =
        (lapse_stats){.regions = 1, .elapsed_ns = 1000 * MILLISECOND, .stacks_walked = 900, .ticks = 990};
    profile_set_names(made_up, &made_up->threads, (lapse_name[]){{1, "main"}, {2, "<b>worker</b>;"}}, 2);
    profile_set_names(made_up, &made_up->tasks, (lapse_name[]){{20, "pricing"}}, 1);
    profile_add_source(
        made_up, (profile_source){profile_string(made_up, "shop.jl"), SOURCE, .size = sizeof SOURCE - 1});
}

void example_of_time(void)
{
    clocks[1] = clocks[2] = 0;
    for (int i = 0; i < 400; i++)
        add_next(WALK "price@shop.jl:3+sum@libreduce.jl:40", 1, 1, (lapse_sample){0});
    add_next(WALK "price@shop.jl:3 collect@gc.c:77", 1, 100,
             (lapse_sample){.activity = LAPSE_ACTIVITY_COLLECTING});
    add_next(WALK "price@shop.jl:4", 1, 500, (lapse_sample){.state = LAPSE_STATE_SLEEP});
    add_next("a</script><script>alert(2)</script>@evil.jl:1", 2, 100, (lapse_sample){0});
    add_next("b;\"quoted\"\\&amp;@evil.jl:2", 2, 100, (lapse_sample){0});
    add_next("c\033[31m\n\xff日本@evil.jl:3 f(x,Int)@evil.jl:4", 2, 200, (lapse_sample){0});
    add_next("lost@shop.jl:1", 2, 60, (lapse_sample){0});
    made_up->stacks.items[made_up->stacks.count - 1].cut = true;
    add_next("", 2, 40, (lapse_sample){0});
    add_next("serve@shop.jl:7 price@shop.jl:2", 2, 500,
             (lapse_sample){.state = LAPSE_STATE_LOCK, .holder = 10});
    made_up->frames.items[1].interpreted = true;
    add_facts();
    made_up->stats.losses[LAPSE_LOSS_CUT] = 60;
    made_up->stats.losses[LAPSE_LOSS_NO_STACK] = 40;
}

void example_of_allocations(void)
{
    made_up->store = LAPSE_STORE_ALLOCATIONS;
    for (uint64_t i = 1; i <= 30; i++)
        add_sample(i % 3 ? WALK "price@shop.jl:3" : MAIN "walk@shop.jl:6",
                   (lapse_sample){.weight = 1000 * i,
                                  .count = 62.5 * (double)i,
                                  .time_ns = i * MILLISECOND,
                                  .type = i % 2 ? "Vector{Int64}" : "String",
                                  .mode = LAPSE_MODE_ALLOCATIONS});
    add_facts();
}
