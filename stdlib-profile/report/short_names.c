#include "stdlib-profile/report/short_names.h"

#include <ctype.h>
#include <string.h>

/* Brackets inside this many others are left out, which bounds the recursion on a name from a file. */
enum { DEEPEST_NESTING = 4 };

typedef struct {
    const char *at, *end;
} span;

typedef struct {
    char *start, *end;
    bool keeps_parameters;
    unsigned template_depth; /* arguments that are nested more deeply are left out */
} shortener;

/* Qualifiers that tell a reader nothing. */
static const char *const NOISE[] = {"(anonymous namespace)::", "__cxx11::", "__1::", "[abi:cxx11]"};

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' || character & 0x80;
}

static bool opens_with(span text, const char *prefix)
{
    return (size_t)(text.end - text.at) >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

static void put(shortener *self, const char *start, const char *end)
{
    memcpy(self->end, start, (size_t)(end - start));
    self->end += end - start;
}

/* The length of a C++ operator's name, whose signs are not brackets. Zero if the text starts with none. */
static size_t operator_length(span text)
{
    static const char *const SIGNS[] = {"()", "[]", "<=>", "<<=", ">>=", "<<",
                                        ">>", "<=", ">=",  "->",  "<",   ">"};
    if (!opens_with(text, "operator"))
        return 0;
    text.at += strlen("operator");
    for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS; i++)
        if (opens_with(text, SIGNS[i]))
            return strlen("operator") + strlen(SIGNS[i]);
    return text.at < text.end && is_in_word(*text.at) ? 0 : strlen("operator");
}

/* The end of the bracket with which the text starts. That of the text if it is never closed. */
static const char *after_bracket(span text)
{
    for (size_t depth = 0; text.at < text.end;) {
        const size_t skipped = opens_with(text, "->") ? strlen("->") : operator_length(text);
        const char next = *text.at;
        text.at += skipped ? skipped : 1;
        depth += !skipped && strchr("<([{", next);
        if (!skipped && strchr(">)]}", next) && --depth == 0)
            break;
    }
    return text.at;
}

/* The first place outside all brackets at which the text has `word`, or else its end. */
static const char *find_outside(span text, const char *word)
{
    while (text.at < text.end && !opens_with(text, word))
        text.at = strchr("<([{", *text.at) ? after_bracket(text) : text.at + 1;
    return text.at;
}

static size_t noise_length(span text)
{
    for (size_t i = 0; i < sizeof NOISE / sizeof *NOISE; i++)
        if (opens_with(text, NOISE[i]))
            return strlen(NOISE[i]);
    return 0;
}

static void put_part(shortener *self, span text, unsigned depth, unsigned nesting);

/* `depth` counts the template brackets around a text, and `nesting` all the brackets. */
static void put_bracket(shortener *self, span bracket, unsigned depth, unsigned nesting)
{
    const bool is_template = *bracket.at == '<', is_parameters = *bracket.at == '(';
    const bool follows_name = self->end > self->start && self->end[-1] != ':';
    span inside = {bracket.at + 1, bracket.end - 1};
    if (inside.at > inside.end || nesting == DEEPEST_NESTING)
        return;
    if (is_template && self->end == self->start) {
        /* Rust names a method `<Type as Trait>::method`. */
        inside.end = self->template_depth ? inside.end : find_outside(inside, " as ");
        put_part(self, inside, depth, nesting + 1);
    } else if (is_template ? depth < self->template_depth : !is_parameters || self->keeps_parameters) {
        put(self, bracket.at, inside.at);
        put_part(self, inside, depth + is_template, nesting + 1);
        put(self, inside.end, bracket.end);
    } else if (is_template && !follows_name && self->end - self->start >= 2) {
        /* It also writes `slice::<impl [T]>::sort` and `parse::<f64>`. */
        self->end -= strlen("::");
    }
}

static void put_part(shortener *self, span text, unsigned depth, unsigned nesting)
{
    bool is_operator = false;
    while (text.at < text.end) {
        const bool starts_word = self->end == self->start || !is_in_word(self->end[-1]);
        const size_t signs = starts_word ? operator_length(text) : 0, noise = noise_length(text);
        const char *next = text.at + (noise ? noise : signs ? signs : 1);
        is_operator |= signs > 0;
        if (!noise && !signs && strchr("<([{", *text.at)) {
            next = after_bracket(text);
            put_bracket(self, (span){text.at, next}, depth, nesting);
            /* What qualifies the parameters, such as `const`, goes with them. */
            if (*text.at == '(' && !self->keeps_parameters && next < text.end && *next == ' ')
                next = find_outside((span){next, text.end}, "::");
        } else if (*text.at == ' ' && nesting == 0 && !is_operator &&
                   !memchr(self->start, '(', (size_t)(self->end - self->start))) {
            /* All that came before was the type that the function returns. */
            self->end = self->start;
        } else if (!noise) {
            put(self, text.at, next);
        }
        text.at = next;
    }
}

/* Such as `ns::f`, `f(int)` or `f<int>`, and not `(function at 0x10)`, `<<` or `main (app.py:3)`. */
static bool is_signature(const char *name)
{
    const char *open = strpbrk(name, "(<");
    if (strstr(name, "::"))
        return !strchr(name, '/');
    return open && open > name && (is_in_word(open[-1]) || strstr(name, "operator")) && !strpbrk(name, "/:");
}

/* Go writes `github.com/user/module/package.Function[go.shape.int]`. */
static const char *without_go_details(arena *memory, const char *whole)
{
    const size_t head = strcspn(whole, "[( :");
    const char *slash = NULL, *shape = strstr(whole, "[go.shape.");
    shape = shape ? shape : strstr(whole, "[...]");
    for (const char *at = whole; at < whole + head; at++)
        slash = *at == '/' ? at : slash;
    const bool has_host = slash && strcspn(whole, ".") < strcspn(whole, "/") && strchr(slash, '.');
    const char *start = has_host && whole[head] != ' ' && whole[head] != ':' ? slash + 1 : whole;
    if (!shape)
        return start;
    const char *end = whole + strlen(whole), *rest = after_bracket((span){shape, end});
    char *name = arena_copy(memory, start, (size_t)(end - start));
    memcpy(name + (shape - start), rest, (size_t)(end - rest) + 1);
    return name;
}

/* gcc names a lambda's body `{lambda(int)#1}::operator()`, and clang `$_0::operator()`. */
static void drop_call_operator(char *name)
{
    static const char CALL[] = "::operator()";
    for (char *at = name; (at = strstr(at, CALL));) {
        const char *type = at;
        while (type > name && type[-1] != ':')
            type--;
        if ((at > name && at[-1] == '}') || *type == '$')
            memmove(at, at + strlen(CALL), strlen(at + strlen(CALL)) + 1);
        else
            at++;
    }
}

const char *short_name(arena *memory, const char *whole, name_detail detail)
{
    if (detail == NAME_WHOLE)
        return whole;
    if (!is_signature(whole))
        return detail == NAME_PLAIN ? without_go_details(memory, whole) : whole;
    char *name = arena_allocate(memory, strlen(whole) + 1, 1);
    shortener self = {name, name, detail == NAME_WITH_PARAMETERS || detail == NAME_WITH_BOTH,
                      detail >= NAME_WITH_TEMPLATES};
    put_part(&self, (span){whole, whole + strlen(whole)}, 0, 0);
    while (self.end > name && self.end[-1] == ' ')
        self.end--;
    *self.end = 0;
    drop_call_operator(name);
    return *name ? name : whole;
}

/* The C library has a variant of each string and maths function for each kind of CPU, and private aliases. */
static const char *without_variant(arena *memory, const char *name)
{
    static const char *const ALIASES[] = {"__GI___libc_", "__GI___",  "__GI__IO_", "__GI_",
                                          "__libc_",      "_IO_new_", "_IO_",      "__ieee754_"};
    static const char *const VARIANTS[] = {"_sse", "_ssse",    "_avx",  "_evex", "_erms",
                                           "_fma", "_generic", "_simd", "_sve",  "_internal"};
    const char *start = name, *end = name + strlen(name);
    for (size_t i = 0; i < sizeof ALIASES / sizeof *ALIASES && start == name; i++)
        start += opens_with((span){name, end}, ALIASES[i]) ? strlen(ALIASES[i]) : 0;
    for (size_t i = 0; i < sizeof VARIANTS / sizeof *VARIANTS && opens_with((span){name, end}, "__"); i++) {
        const char *variant = strstr(start, VARIANTS[i]);
        start += variant ? strspn(start, "_") : 0;
        end = variant && variant < end ? variant : end;
    }
    if (strcmp(name, "cfree") == 0)
        return "free";
    return start < end && (start > name || *end) ? arena_copy(memory, start, (size_t)(end - start)) : name;
}

const char *short_name_as_called(arena *memory, const char *plain)
{
    enum { LONGEST = 28 };
    const char *end = plain + strlen(plain), *name = plain;
    /* The last qualifier stays: it is the type that a method belongs to. */
    for (const char *next; end - name > LONGEST && (next = strstr(name, "::")) && strstr(next + 2, "::");)
        name = next + 2;
    return without_variant(memory, name);
}

bool short_name_is_special_member(const char *plain)
{
    const char *last = short_name_last_part(plain);
    const size_t length = strlen(last), qualified = length + strlen("::");
    const bool is_constructor =
        (size_t)(last - plain) >= qualified && strncmp(last - qualified, last, length) == 0;
    return is_constructor || strstr(plain, "::~") || strcmp(last, "operator=") == 0;
}

const char *short_name_last_part(const char *plain)
{
    const char *part = plain;
    for (const char *at = plain; at[0] && at[1]; at++)
        if ((*at == ':' || *at == '.') && is_in_word(at[1]) && at > plain)
            part = at + 1;
    return part;
}
