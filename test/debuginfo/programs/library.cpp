// Much of the standard library, inlined. Only its addresses are looked up.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace
{

struct Order {
    std::string customer;
    long cents;
};

inline long scaled(const Order &order, unsigned long times)
{
    return order.cents * static_cast<long>(times) / 7;
}

inline long scaled(const char *const text, double times)
{
    return static_cast<long>(text[0] * times);
}

} // namespace

int main(int count, char **words)
{
    std::vector<Order> orders;
    std::map<std::string, long> totals;
    orders.reserve(count);
    for (int i = 0; i < count; i++)
        orders.push_back({words[i], scaled(words[i], i)});
    std::sort(orders.begin(), orders.end(), [](const Order &a, const Order &b) { return a.cents < b.cents; });
    std::sort(orders.begin(), orders.end(), [](const Order &a, const Order &b) { return a.cents > b.cents; });
    for (const Order &order : orders)
        totals[order.customer] += scaled(order, orders.size());
    return totals.size() == 2;
}
