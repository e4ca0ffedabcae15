#include <cstdio>
#include <string>
#include <vector>

struct Book {
    std::string title;
    std::vector<std::string> pages;
};

__attribute__((noinline)) size_t page_count(Book book)
{
    return book.pages.size();
}

int main()
{
    const Book book = {"a title", std::vector<std::string>(400, std::string(200, 'x'))};
    size_t total = 0;
    for (int i = 0; i < 10000; i++)
        total += page_count(book); // fault in main, calling Book::Book
    printf("%zu\n", total);
}
