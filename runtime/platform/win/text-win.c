#include <stdarg.h>
#include <string.h>
#include <windows.h>

/* wcwidth here needs no locale. */
locale_t newlocale(int mask, const char *name, locale_t base)
{
    (void)mask, (void)name;
    return base;
}

locale_t uselocale(locale_t locale)
{
    return locale;
}

/* Windows has no call for this. These are Unicode's main blocks of combining and of wide characters. */
int wcwidth(int32_t point)
{
    static const struct {
        int32_t first, last, columns;
    } blocks[] = {{0x0300, 0x036f, 0},  {0x1ab0, 0x1aff, 0}, {0x1dc0, 0x1dff, 0}, {0x200b, 0x200f, 0},
                  {0x20d0, 0x20ff, 0},  {0xfe00, 0xfe0f, 0}, {0x1100, 0x115f, 2}, {0x2e80, 0xa4cf, 2},
                  {0xac00, 0xd7a3, 2},  {0xf900, 0xfaff, 2}, {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2},
                  {0x20000, 0x3fffd, 2}};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        if (point >= blocks[i].first && point <= blocks[i].last)
            return blocks[i].columns;
    return 1;
}

int dprintf(int descriptor, const char *text, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, text);
    vsnprintf(line, sizeof line, text, arguments);
    va_end(arguments);
    return write(descriptor, line, (unsigned)strlen(line));
}

void *memmem(const void *text, size_t size, const void *sought, size_t sought_size)
{
    for (size_t at = 0; at + sought_size <= size; at++)
        if (memcmp((const char *)text + at, sought, sought_size) == 0)
            return (char *)text + at;
    return NULL;
}

char *stpcpy(char *to, const char *from)
{
    while ((*to = *from++))
        to++;
    return to;
}

char *strndup(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *strsep(char **rest, const char *separators)
{
    char *field = *rest, *end = field ? strpbrk(field, separators) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return field;
}

int setenv(const char *name, const char *value, int overwrite)
{
    return overwrite || !getenv(name) ? -(_putenv_s(name, value) != 0) : 0;
}

int unsetenv(const char *name)
{
    return setenv(name, "", 1);
}

int timespec_get(struct timespec *now, int base)
{
    return clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}
