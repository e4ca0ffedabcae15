#include "stdlib-profile/files/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* These bound the memory that Jansson takes for one item, and the recursion of json_skip. */
enum { MOST_ITEM_BYTES = 4 << 20, MOST_NESTING = 2048 };

static byte_span without_space(byte_span text)
{
    while (text.at < text.end && (byte_is_blank(*text.at) || *text.at == '\n' || *text.at == '\r'))
        text.at++;
    return text;
}

bool json_recognize(byte_span bytes)
{
    bytes = without_space(span_without_marks(bytes));
    /* In collapsed stacks a frame may start with a bracket too, as "[unknown]" and "{closure}" do. */
    if (collapsed_could_start(bytes) && memchr(bytes.at, '\n', span_size(bytes)))
        return false;
    if (span_drop_start(&bytes, "["))
        return span_starts_with(bytes = without_space(bytes), "{") || span_starts_with(bytes, "]");
    return span_drop_start(&bytes, "{") &&
           (span_starts_with(bytes = without_space(bytes), "\"") || span_starts_with(bytes, "}"));
}

void json_refuse(const json_cursor *self, const char *fault)
{
    size_t line = 1;
    for (const unsigned char *at = self->start; at < self->rest.at; at++)
        line += *at == '\n';
    if (self->rest.at == self->rest.end)
        reading_refuse(self->file, "is cut short: its JSON ends early");
    reading_refuse(self->file, "is corrupt: line %zu %s", line, fault);
}

static bool take_mark(json_cursor *self, char mark)
{
    self->rest = without_space(self->rest);
    return span_drop_start(&self->rest, (const char[]){mark, 0});
}

void json_enter(json_cursor *self, char bracket)
{
    if (!take_mark(self, bracket))
        json_refuse(self, bracket == '{' ? "lacks an object" : "lacks an array");
    self->is_first = true;
}

static bool step(json_cursor *self, char closing)
{
    const bool is_first = self->is_first;
    self->is_first = false;
    if (take_mark(self, closing))
        return false;
    if (!is_first && !take_mark(self, ','))
        json_refuse(self, "lacks a comma or a closing bracket");
    return true;
}

bool json_next_item(json_cursor *self)
{
    return step(self, ']');
}

const char *json_next_member(json_cursor *self)
{
    if (!step(self, '}'))
        return NULL;
    const char *name = json_string_value(json_take(self));
    if (!name || !take_mark(self, ':'))
        json_refuse(self, "lacks a name and a colon");
    return name;
}

json_t *json_take(json_cursor *self)
{
    reading *file = self->file;
    self->rest = without_space(self->rest);
    const size_t size = span_size(self->rest) < MOST_ITEM_BYTES ? span_size(self->rest) : MOST_ITEM_BYTES;
    json_error_t error;
    json_decref(file->decoded);
    file->decoded = json_loadb((const char *)self->rest.at, size,
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
    self->rest.at += error.position;
    if (file->decoded)
        return file->decoded;
    if (error.position == MOST_ITEM_BYTES)
        reading_refuse(file, "has an item longer than the limit of %d MiB", MOST_ITEM_BYTES >> 20);
    char fault[sizeof error.text + 32];
    snprintf(fault, sizeof fault, "is not JSON: %s", error.text);
    json_refuse(self, fault);
}

double json_take_number(json_cursor *self)
{
    return json_number_in(self, json_take(self));
}

static void skip(json_cursor *self, size_t depth)
{
    if (depth == MOST_NESTING)
        json_refuse(self, "is nested too deeply");
    const bool is_array = take_mark(self, '[');
    if (!is_array && !take_mark(self, '{')) {
        json_take(self);
        return;
    }
    for (self->is_first = true; is_array ? json_next_item(self) : json_next_member(self) != NULL;)
        skip(self, depth + 1);
}

void json_skip(json_cursor *self)
{
    skip(self, 0);
}

double json_number_in(const json_cursor *self, const json_t *value)
{
    if (!json_is_number(value))
        json_refuse(self, "lacks a number");
    return json_number_value(value);
}

uint32_t json_index_in(const json_cursor *self, const json_t *value)
{
    const double number = json_number_in(self, value);
    if (number < 0 || number >= NO_INDEX || number != floor(number))
        json_refuse(self, "has an index that is out of range");
    return (uint32_t)number;
}

uint32_t json_line_in(const json_t *value)
{
    const double number = json_number_value(value);
    return number > 0 && number < INT32_MAX ? (uint32_t)number : 0;
}

byte_span json_text_in(const json_t *value)
{
    return span_of(json_is_string(value) ? json_string_value(value) : "");
}

const char *json_path_of(const json_cursor *self, byte_span url)
{
    if (!span_drop_start(&url, "file://"))
        return reading_name(self->file, url);
    /* A path on Windows has a slash before its drive. */
    url.at += span_size(url) > 2 && url.at[0] == '/' && url.at[2] == ':';
    unsigned char *path = arena_resize(self->file->memory, NULL, span_size(url) + 1, 1), *end = path;
    while (url.at < url.end) {
        const bool is_escape =
            span_size(url) > 2 && url.at[0] == '%' && isxdigit(url.at[1]) && isxdigit(url.at[2]);
        *end++ = is_escape
                     ? (unsigned char)strtol((const char[]){(char)url.at[1], (char)url.at[2], 0}, NULL, 16)
                     : *url.at;
        url.at += is_escape ? 3 : 1;
    }
    const char *name = reading_name(self->file, (byte_span){path, end});
    arena_release(path);
    return name;
}

uint64_t json_weight_of(const json_cursor *self, double amount)
{
    if (amount < 0)
        reading_refuse(self->file, "has negative values, which a report cannot show");
    return reading_weight(self->file, amount < 0x1p63 ? (uint64_t)round(amount) : UINT64_MAX, 1);
}

/* The first member with one of these names tells a document's format. */
static const struct {
    const char *member, *refusal;
} OTHER_FORMATS[] = {
    {"meta", "is a Firefox Profiler file"},
    {"libs", "is a Firefox Profiler file"},
    {"traceEvents", "is a trace of Chrome's events"},
    {"head", "is a heap profile of V8, or a CPU profile in its old form"},
    {"snapshot", "is a heap snapshot of V8"},
};

void json_read(reading *file, byte_span bytes, const char *sample_type)
{
    json_cursor whole = {file, bytes.at, span_without_marks(bytes), false}, search = whole;
    search.is_first = take_mark(&search, '{');
    const char *member = search.is_first ? json_next_member(&search) : NULL;
    for (; member && strcmp(member, "nodes") != 0 && strcmp(member, "profiles") != 0;
         member = json_next_member(&search)) {
        for (size_t i = 0; i < sizeof OTHER_FORMATS / sizeof *OTHER_FORMATS; i++)
            if (strcmp(member, OTHER_FORMATS[i].member) == 0)
                reading_refuse(file, "%s; " READABLE_FORMATS, OTHER_FORMATS[i].refusal);
        json_skip(&search);
    }
    if (!member)
        reading_refuse(file, "is JSON of an unknown kind; " READABLE_FORMATS);
    if (strcmp(member, "profiles") == 0)
        speedscope_read(&whole, sample_type);
    else if (sample_type)
        reading_refuse(file, "is a .cpuprofile, which has no sample types to choose from");
    else
        cpuprofile_read(&whole);
    whole.rest = without_space(whole.rest);
    if (whole.rest.at < whole.rest.end)
        json_refuse(&whole, "has text after the end of the JSON");
}
