// One unit of a large program, which is many copies of its object. So all that it defines is private.
#include <algorithm>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#ifdef MAIN
#include <cstdio>

extern "C" size_t (*const __start_steps[])(), (*const __stop_steps[])();

// Runs eight of the units, and prints when it ended.
int main()
{
    const size_t units = __stop_steps - __start_steps;
    for (size_t i = 0; clock() < CLOCKS_PER_SEC / 2; i++)
        __start_steps[i % 8 * (units - 1) / 7]();
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    std::printf("program ended %ld.%09ld\n", now.tv_sec, now.tv_nsec);
}
#else
namespace
{

struct Order {
    std::string customer;
    long cents;
};

size_t step()
{
    std::vector<Order> orders;
    std::map<long, Order> largest;
    for (long i = 0; i < 2000; i++)
        orders.push_back({std::to_string(i), i * 7919 % 1009});
    std::sort(orders.begin(), orders.end(), [](const Order &a, const Order &b) { return a.cents < b.cents; });
    for (const Order &order : orders)
        largest[order.cents] = order;
    return largest.size();
}

__attribute__((used, section("steps"))) size_t (*const listed)() = step;

} // namespace
#endif
