#include "stdlib-profile/report/page.h"

#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static const char ELLIPSIS[] = "…";

typedef struct {
    size_t size,
        columns;    /* the bytes that it takes from the text, and the columns that it takes on the page */
    char escape[8]; /* empty if it is written as it is */
} glyph;

static char *extend(page *out, size_t size)
{
    if (out->capacity - out->size <= size) {
        size_t capacity = 2 * out->capacity + size + 4096;
        char *bytes = realloc(out->bytes, capacity);
        if (!bytes)
            longjmp(out->memory->failure, 1);
        out->bytes = bytes;
        out->capacity = capacity;
    }
    out->size += size;
    return out->bytes + out->size - size;
}

static void put(page *out, const char *bytes, size_t size)
{
    memcpy(extend(out, size), bytes, size);
}

static void put_string(page *out, const char *string)
{
    put(out, string, strlen(string));
}

static locale_t unicode;

static void open_locale(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t columns_of(uint32_t point)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_locale);
    locale_t hosts = uselocale(unicode);
    int columns = wcwidth((int32_t)point);
    uselocale(hosts);
    return columns < 0 ? 1 : (size_t)columns;
}

/* The size of the well-formed sequence of several bytes at `text`, or zero. */
static size_t decode(const unsigned char *text, uint32_t *point)
{
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = text[0] >= 0xf8 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc0 ? 2 : 0;
    *point = text[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (text[i] & 0x3fU);
    }
    return *point >= SMALLEST[size] && *point <= 0x10ffff && *point >> 11 != 0xd800 >> 11 ? size : 0;
}

/* The second range of controls, line separators, and the marks that reorder text. */
static bool is_control(uint32_t point)
{
    return point < 0xa0 || (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static glyph glyph_at(const char *text)
{
    glyph found = {.size = 1, .columns = 1};
    if (is_plain(*text))
        return found;
    uint32_t point = 0;
    size_t size = decode((const unsigned char *)text, &point);
    if (size == 0) {
        found.columns = (size_t)snprintf(found.escape, sizeof found.escape, "\\x%02x", (unsigned char)*text);
        return found;
    }
    found.size = size;
    found.columns = is_control(point)
                        ? (size_t)snprintf(found.escape, sizeof found.escape, "\\u%04x", (uint16_t)point)
                        : columns_of(point);
    return found;
}

/* Writes bytes that cannot be split. */
static void put_visible(page *out, const char *bytes, size_t size, size_t columns)
{
    if (out->is_cut)
        return;
    if (out->column < out->width)
        out->cut_size = out->size;
    out->column += columns;
    out->is_cut = out->width && out->column > out->width;
    if (out->is_cut)
        out->size = out->cut_size;
    put(out, out->is_cut ? ELLIPSIS : bytes, out->is_cut ? strlen(ELLIPSIS) : size);
}

void page_run(page *out, const char *bytes, size_t size, size_t columns)
{
    if (out->width == 0 || out->column + columns < out->width) {
        put(out, bytes, size);
        out->column += columns;
        return;
    }
    for (const char *end = bytes + size; bytes < end && !out->is_cut;) {
        glyph next = glyph_at(bytes);
        put_visible(out, bytes, next.size, next.columns);
        bytes += next.size;
    }
}

void page_text(page *out, const char *text)
{
    while (*text && !out->is_cut) {
        size_t run = 0;
        while (is_plain(text[run]))
            run++;
        page_run(out, text, run, run);
        text += run;
        if (*text) {
            glyph next = glyph_at(text);
            put_visible(out, next.escape[0] ? next.escape : text, next.escape[0] ? next.columns : next.size,
                        next.columns);
            text += next.size;
        }
    }
}

size_t page_columns(const char *text)
{
    size_t columns = 0;
    while (*text) {
        glyph next = glyph_at(text);
        columns += next.columns;
        text += next.size;
    }
    return columns;
}

void page_tail(page *out, const char *text, size_t columns)
{
    size_t left = page_columns(text);
    if (left > columns) {
        page_text(out, ELLIPSIS);
        while (*text && left >= columns) {
            glyph next = glyph_at(text);
            left -= next.columns;
            text += next.size;
        }
    }
    page_text(out, text);
}

void page_spaces(page *out, size_t count)
{
    static const char SPACES[] = "                                ";
    for (size_t run = 0; count > 0; count -= run) {
        run = count < strlen(SPACES) ? count : strlen(SPACES);
        page_run(out, SPACES, run, run);
    }
}

void page_set_ink(page *out, page_ink ink)
{
    static const char *const CODES[] = {"\033[0m", "\033[0;1m", "\033[0;2m", "\033[0;1;31m", "\033[0;36m"};
    if (!out->color || out->is_cut || (ink == INK_PLAIN && !out->is_inked))
        return;
    put_string(out, CODES[ink]);
    out->is_inked = ink != INK_PLAIN;
}

static void put_address(page *out, const char *path)
{
    put_string(out, "file://");
    for (; *path; path++) {
        char escaped[4];
        snprintf(escaped, sizeof escaped, "%%%02X", (unsigned char)*path);
        bool safe = is_plain(*path) && !strchr(" \"#%;<>?[\\]^`{|}", *path);
        put(out, safe ? path : escaped, safe ? 1 : 3);
    }
}

void page_set_link(page *out, const char *path)
{
    bool links = path && path[0] == '/';
    if (!out->color || out->is_cut || (!links && !out->is_linked))
        return;
    put_string(out, "\033]8;;");
    if (links)
        put_address(out, path);
    put_string(out, "\033\\");
    out->is_linked = links;
}

void page_newline(page *out)
{
    /* Cutting may have taken back the codes that ended an ink or a link. */
    out->is_inked |= out->is_cut;
    out->is_linked |= out->is_cut;
    out->is_cut = false;
    page_set_link(out, NULL);
    page_set_ink(out, INK_PLAIN);
    put(out, "\n", 1);
    out->bytes[out->size] = 0;
    out->column = 0;
}

size_t page_lines_since(const page *out, size_t start)
{
    size_t count = 0;
    for (size_t i = start; i < out->size; i++)
        count += out->bytes[i] == '\n';
    return count;
}

void page_wrap_since(page *out, size_t start, size_t columns)
{
    char *space = NULL; /* at which the line would break: after its last sentence, or else its last word */
    size_t column = 0;
    for (char *at = out->bytes + start; at < out->bytes + out->size;) {
        const bool is_ink = *at == '\033';
        const glyph next = glyph_at(at);
        if (*at == ' ' && column > 0 && (at[-1] == '.' || !space || space[-1] != '.'))
            space = at;
        column += is_ink || *at == '\n' ? 0 : next.columns;
        if (column > columns && space)
            *(at = space) = '\n';
        if (*at == '\n') {
            column = 0;
            space = NULL;
        }
        at += *at == '\n' ? 1 : is_ink ? strcspn(at, "m") + 1 : next.size;
    }
}

const char *page_format(page *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(out->memory, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
