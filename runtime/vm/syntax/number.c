/* Numeric literals. */
#include "runtime/vm/syntax/builder.h"
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/type.h"
#include "runtime/vm/value.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static unsigned base_of(const char *text)
{
    if (text[0] != '0')
        return 10;
    return text[1] == 'x' ? 16 : text[1] == 'o' ? 8 : text[1] == 'b' ? 2 : 10;
}

bool number_is_decimal(const char *text)
{
    return base_of(text) == 10;
}

static const char *skip_digits(const char *text, unsigned base)
{
    const char *at = text;
    while (digit_value(*at) < base || (*at == '_' && at > text && digit_value(at[1]) < base))
        at++;
    return at;
}

static const char *skip_exponent(const char *text, const char *letters)
{
    if (!*text || !strchr(letters, *text))
        return text;
    const char *at = text + 1 + (text[1] == '+' || text[1] == '-');
    if (!is_digit(*at))
        return text;
    while (is_digit(*at))
        at++;
    return at;
}

const char *number_end(const char *text)
{
    unsigned base = base_of(text);
    const char *at = skip_digits(base == 10 ? text : text + 2, base);
    if (base < 10)
        return at;
    if (at[0] == '.' && at[1] != '.')
        at = skip_digits(at + 1, base);
    return skip_exponent(at, base == 10 ? "eEf" : "pP");
}

static Value float_value(Lexer *lexer, bool negative)
{
    const Token *token = &lexer->token;
    Builder digits = {0};
    builder_add(&digits, negative ? "-" : "+");
    for (const char *at = token->start; at < token->end; at++)
        if (*at != '_')
            builder_add_byte(&digits, *at);
    bool decimal = number_is_decimal(token->start);
    char *single = decimal ? strchr(digits.bytes, 'f') : NULL;
    if (single)
        *single = 'e';
    if (!decimal && !strpbrk(digits.bytes, "pP"))
        lexer_fail(lexer, token->start, "a hexadecimal float needs a `p` exponent");
    char *end = NULL;
    double number = single ? strtof(digits.bytes, &end) : strtod(digits.bytes, &end);
    if (*end)
        lexer_fail(lexer, token->start, "invalid number");
    if (isinf(number))
        lexer_fail(lexer, token->start,
                   single ? "this number is too large for a Float32"
                          : "this number is too large for a Float64");
    return single ? box_float32((float)number) : box_float(number);
}

/* An unsigned literal is as wide as its digits need, leading zeros included. */
static Type *unsigned_type(Lexer *lexer, unsigned base, size_t digit_count)
{
    size_t bits = digit_count * (base == 16 ? 4 : 1);
    if (base == 8) {
        unsigned first = digit_value(lexer->token.start[2]);
        bits = 3 * (digit_count - 1) + (first > 3 ? 3 : first > 1 ? 2 : 1);
    }
    if (bits > 64)
        lexer_refuse(lexer, lexer->token.start, "integer literals of more than 64 bits");
    return bits > 32 ? type_uint64 : bits > 16 ? type_uint32 : bits > 8 ? type_uint16 : type_uint8;
}

static void check_what_follows(Lexer *lexer)
{
    const Token *token = &lexer->token;
    const char *next = token->end;
    bool name_follows = lexer_name_end(next) > next, ends_in_point = next[-1] == '.';
    if (is_digit(*next) || (next[0] == '.' && next[1] != '.' && !operator_at(next + 1)) ||
        (name_follows && (ends_in_point || !number_is_decimal(token->start))) ||
        (ends_in_point && *next == '('))
        lexer_fail(lexer, token->start, "invalid number");
    if (ends_in_point && *next && strchr("+-*/^%<>=&|", *next))
        lexer_fail(lexer, token->start, "this `.` is ambiguous; add a space or a digit after it");
}

Value number_value(Lexer *lexer, bool negative)
{
    const Token *token = &lexer->token;
    unsigned base = base_of(token->start);
    const char *digits = base == 10 ? token->start : token->start + 2;
    check_what_follows(lexer);
    if (skip_digits(digits, base) < token->end)
        return float_value(lexer, negative);
    uint64_t number = 0;
    size_t count = 0;
    bool overflow = false;
    for (const char *at = digits; at < token->end; at++) {
        if (*at == '_')
            continue;
        overflow |= __builtin_mul_overflow(number, base, &number);
        overflow |= __builtin_add_overflow(number, digit_value(*at), &number);
        count++;
    }
    if (count == 0)
        lexer_fail(lexer, token->start, "invalid number");
    if (base != 10)
        return box_bits(unsigned_type(lexer, base, count), number);
    if (overflow || number > (uint64_t)INT64_MAX + negative)
        lexer_refuse(lexer, token->start, "integer literals too large for an Int (Int128 and BigInt)");
    return box_int((int64_t)(negative ? 0 - number : number));
}
