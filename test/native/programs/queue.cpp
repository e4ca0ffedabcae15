#include <iostream>
#include <string>
#include <vector>

namespace jobs {
class Queue {
  public:
    void push(std::string job) { pending.push_back(std::move(job)); }
    bool empty() const { return pending.empty(); }
    std::string pop()
    {
        std::string first = pending.front();
        pending.erase(pending.begin()); // fault in jobs::Queue::pop, calling std::vector::erase
        return first;
    }

  private:
    std::vector<std::string> pending;
};
} // namespace jobs

int main()
{
    jobs::Queue queue;
    for (int i = 0; i < 15000; i++)
        queue.push("resize the picture with number " + std::to_string(i));
    size_t total = 0;
    while (!queue.empty())
        total += queue.pop().size();
    std::cout << total << "\n";
}
