/* A run of bytes that belong to someone else, and the ways in which the readers take text apart. */
#ifndef LAPSE_PROFILE_FILES_SPAN_H
#define LAPSE_PROFILE_FILES_SPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const unsigned char *at, *end;
} byte_span;

static inline bool byte_is_blank(unsigned char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool byte_is_digit(unsigned char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline byte_span span_of(const char *string)
{
    return (byte_span){(const unsigned char *)string, (const unsigned char *)string + strlen(string)};
}

static inline size_t span_size(byte_span bytes)
{
    return (size_t)(bytes.end - bytes.at);
}

static inline bool span_starts_with(byte_span bytes, const char *start)
{
    return span_size(bytes) >= strlen(start) && memcmp(bytes.at, start, strlen(start)) == 0;
}

static inline bool span_ends_with(byte_span bytes, const char *end)
{
    return span_size(bytes) >= strlen(end) && memcmp(bytes.end - strlen(end), end, strlen(end)) == 0;
}

static inline bool span_is(byte_span bytes, const char *string)
{
    return span_size(bytes) == strlen(string) && span_starts_with(bytes, string);
}

/* These two say whether the text was there to drop. */
static inline bool span_drop_start(byte_span *bytes, const char *start)
{
    const bool found = span_starts_with(*bytes, start);
    bytes->at += found ? strlen(start) : 0;
    return found;
}

static inline bool span_drop_end(byte_span *bytes, const char *end)
{
    const bool found = span_ends_with(*bytes, end);
    bytes->end -= found ? strlen(end) : 0;
    return found;
}

static inline byte_span span_trimmed(byte_span text)
{
    while (text.at < text.end && byte_is_blank(*text.at))
        text.at++;
    while (text.at < text.end && byte_is_blank(text.end[-1]))
        text.end--;
    return text;
}

/* Files that were joined by `cat` each keep their byte order mark. */
static inline byte_span span_without_marks(byte_span text)
{
    while (span_drop_start(&text, "\xef\xbb\xbf"))
        continue;
    return text;
}

static inline byte_span span_last_word(byte_span text)
{
    const unsigned char *start = text.end;
    while (start > text.at && !byte_is_blank(start[-1]))
        start--;
    return (byte_span){start, text.end};
}

/* Takes a word and the blanks after it from the front of `rest`. */
static inline byte_span span_take_word(byte_span *rest)
{
    byte_span word = {rest->at, rest->at};
    while (word.end < rest->end && !byte_is_blank(*word.end))
        word.end++;
    *rest = span_trimmed((byte_span){word.end, rest->end});
    return word;
}

/* Takes a line and its ending, which is LF, CRLF or CR, from the front of `rest`. */
static inline byte_span span_take_line(byte_span *rest)
{
    byte_span line = {rest->at, rest->at};
    while (line.end < rest->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    rest->at = line.end;
    span_drop_start(rest, "\r");
    span_drop_start(rest, "\n");
    return line;
}

/* The round bracket that the text's last byte closes, or null. */
static inline const unsigned char *span_opening_bracket(byte_span text)
{
    size_t depth = 0;
    for (const unsigned char *at = text.end; at > text.at && text.end[-1] == ')';) {
        depth += *--at == ')';
        if (*at == '(' && --depth == 0)
            return at;
    }
    return NULL;
}

#endif
