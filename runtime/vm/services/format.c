/* The formats of @printf and @sprintf. Widths count columns, and the type of each argument, not the
 * format, says how large it is. */
#include "runtime/vm/error.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/services/text.h"
#include "runtime/vm/type.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

/* A larger width or precision is surely a mistake, and C's own would overflow. */
enum { SIZE_LIMIT = 1 << 24 };

typedef struct {
    bool left, plus, space, zeros, alternate;
    int width, precision; /* the precision is negative if there is none */
    char conversion;
} Specification;

typedef struct {
    const String *format;
    const char *at;
    Value arguments;
    size_t taken;
} Reader;

static _Noreturn void refuse(const Reader *reader, const char *problem)
{
    error_raise_message("ArgumentError", "format \"%s\": %s", reader->format->bytes, problem);
}

static Value next_argument(Reader *reader)
{
    if (reader->taken == field_count(reader->arguments))
        refuse(reader, "it has more specifiers than arguments");
    return field_get(reader->arguments, reader->taken++);
}

static bool is_integer(Value value)
{
    return type_is_primitive(type_of(value)) && !type_is_float(type_of(value)) && type_of(value) != type_char;
}

static int read_size(Reader *reader)
{
    int64_t size = 0;
    if (*reader->at == '*') {
        reader->at++;
        Value given = next_argument(reader);
        size = is_integer(given) ? unbox_int(given) : INT64_MAX;
    } else {
        for (; isdigit((unsigned char)*reader->at) && size <= SIZE_LIMIT; reader->at++)
            size = size * 10 + (*reader->at - '0');
    }
    if (size > SIZE_LIMIT || size < -SIZE_LIMIT)
        refuse(reader, "a width or precision must be an integer of at most 16777216");
    return (int)size;
}

static Specification read_specification(Reader *reader)
{
    Specification how = {.precision = -1};
    for (; *reader->at && strchr("-+ 0#", *reader->at); reader->at++) {
        how.left |= *reader->at == '-';
        how.plus |= *reader->at == '+';
        how.space |= *reader->at == ' ';
        how.zeros |= *reader->at == '0';
        how.alternate |= *reader->at == '#';
    }
    how.width = read_size(reader);
    if (how.width < 0) {
        how.left = true;
        how.width = -how.width;
    }
    if (*reader->at == '.') {
        reader->at++;
        how.precision = read_size(reader);
    }
    reader->at += strspn(reader->at, "hlLjqtz");
    how.conversion = *reader->at++;
    if (!how.conversion || !strchr("diuxXofFeEgGaAcs", how.conversion))
        refuse(reader, "it has an incomplete or unknown specifier");
    return how;
}

static void add_filler(TextBuilder *text, char filler, int64_t count)
{
    if (count > 0)
        memset(text_extend(text, (size_t)count), filler, (size_t)count);
}

/* Zeros go between the prefix and the body. */
static void add_padded(TextBuilder *text, const Specification *how, const char *prefix,
                       const TextBuilder *body, int64_t body_width)
{
    int64_t spare = how->width - body_width - (int64_t)strlen(prefix);
    add_filler(text, ' ', how->left || how->zeros ? 0 : spare);
    text_add(text, prefix, strlen(prefix));
    add_filler(text, '0', !how->left && how->zeros ? spare : 0);
    text_add(text, body->bytes, body->length);
    add_filler(text, ' ', how->left ? spare : 0);
}

static const char *sign_of(const Specification *how, bool negative)
{
    return negative ? "-" : how->plus ? "+" : how->space ? " " : "";
}

static void add_text(TextBuilder *text, Specification how, Value value)
{
    TextBuilder body;
    text_start(&body);
    text_add_plain(&body, value);
    int64_t width = 0;
    size_t kept = 0;
    for (size_t next = 0; next < body.length && !(how.conversion == 'c' && kept); kept = next) {
        int64_t more = char_width(char_next(body.bytes, body.length, &next));
        if (how.precision >= 0 && width + more > how.precision)
            break;
        width += more;
    }
    body.length = kept;
    how.zeros = false;
    add_padded(text, &how, "", &body, width);
}

static void add_float(TextBuilder *text, Specification how, double number)
{
    TextBuilder body;
    text_start(&body);
    if (isfinite(number)) {
        enum { LONGEST_WHOLE_PART = 330 };
        char format[8];
        snprintf(format, sizeof format, "%%%s.*%c", how.alternate ? "#" : "", how.conversion);
        size_t room = (size_t)(how.precision < 0 ? 0 : how.precision) + LONGEST_WHOLE_PART;
        char *digits = text_extend(&body, room);
        body.length = (size_t)snprintf(digits, room, format, how.precision, fabs(number));
    } else {
        text_add_float(&body, fabs(number), false, false);
        how.zeros = false;
    }
    const char *sign = isnan(number) ? "" : sign_of(&how, signbit(number));
    add_padded(text, &how, sign, &body, (int64_t)body.length);
}

static void add_integer(TextBuilder *text, Specification how, Value value)
{
    bool negative = type_of(value)->family->form == FORM_SIGNED && unbox_int(value) < 0;
    unsigned base = how.conversion == 'o' ? 8 : tolower(how.conversion) == 'x' ? 16 : 10;
    TextBuilder body;
    text_start(&body);
    text_add_integer(&body, negative ? -(uint64_t)unbox_int(value) : bits_of(value), false, base,
                     how.precision < 1 ? 1 : how.precision);
    for (size_t i = 0; how.conversion == 'X' && i < body.length; i++)
        body.bytes[i] = (char)toupper(body.bytes[i]);
    const char *mark = !how.alternate || base == 10 ? ""
                       : base == 8                  ? "0"
                       : how.conversion == 'X'      ? "0X"
                                                    : "0x";
    char prefix[4];
    snprintf(prefix, sizeof prefix, "%s%s", sign_of(&how, negative), mark);
    how.zeros &= how.precision < 0;
    add_padded(text, &how, prefix, &body, (int64_t)body.length);
}

static double as_float(Value value)
{
    if (type_is_float(type_of(value)))
        return unbox_float(value);
    return type_of(value) == type_uint64 ? (double)bits_of(value) : (double)unbox_int(value);
}

static void add_argument(TextBuilder *text, Reader *reader)
{
    Specification how = read_specification(reader);
    Value value = next_argument(reader);
    bool wants_integer = strchr("diuxXo", how.conversion);
    if (how.conversion == 'c' && is_integer(value)) {
        add_text(text, how, box_char(char_encode((uint32_t)bits_of(value))));
    } else if (how.conversion == 's' || how.conversion == 'c') {
        add_text(text, how, value);
    } else if (wants_integer && is_integer(value)) {
        add_integer(text, how, value);
    } else if (is_integer(value) || type_is_float(type_of(value))) {
        if (wants_integer) {
            how.conversion = 'f';
            how.precision = 0;
        }
        add_float(text, how, as_float(value));
    } else {
        refuse(reader, "a specifier for a number was given something else");
    }
}

static String *format_text(const String *format, Value arguments)
{
    Reader reader = {format, format->bytes, arguments, 0};
    TextBuilder text;
    text_start(&text);
    while (reader.at < format->bytes + format->length) {
        char byte = *reader.at++;
        if (byte == '%' && *reader.at != '%') {
            add_argument(&text, &reader);
        } else {
            reader.at += byte == '%';
            text_add(&text, &byte, 1);
        }
    }
    if (reader.taken != field_count(arguments))
        refuse(&reader, "it has fewer specifiers than arguments");
    return string_new(text.bytes, text.length);
}

const Service format_services[] = {SERVICE(format_text), {0}};
