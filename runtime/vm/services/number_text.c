/* Numbers as text, and text as floats. */
#include "runtime/vm/services/services.h"
#include "runtime/vm/services/text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DIGITS = 64 };

/* Writes backwards from `end`, and gives the first digit. Zero has no digits. */
static char *write_digits(char *end, uint64_t number, unsigned base)
{
    const char *digits = base <= 36 ? "0123456789abcdefghijklmnopqrstuvwxyz"
                                    : "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    /* Division by a constant is several times faster. */
    for (; base == 10 && number; number /= 10)
        *--end = (char)('0' + number % 10);
    for (; number; number /= base)
        *--end = digits[number % base];
    return end;
}

static void add_zeros(TextBuilder *text, int64_t count)
{
    if (count > 0)
        memset(text_extend(text, (size_t)count), '0', (size_t)count);
}

void text_add_integer(TextBuilder *text, uint64_t magnitude, bool negative, unsigned base, int64_t pad)
{
    char room[MOST_DIGITS], *end = room + sizeof room, *digits = write_digits(end, magnitude, base);
    if (negative)
        text_add(text, "-", 1);
    add_zeros(text, pad > end - digits ? pad - (end - digits) : 0);
    text_add(text, digits, (size_t)(end - digits));
}

/* digits × 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

static Decimal nearest_decimal(double number, int count)
{
    char text[40], *at = text;
    snprintf(text, sizeof text, "%.*e", count - 1, number);
    Decimal decimal = {0};
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
    return decimal;
}

static bool reads_back(Decimal decimal, double number, bool single)
{
    char text[40];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.digits, decimal.exponent);
    return (single ? strtof(text, NULL) : strtod(text, NULL)) == number;
}

/* Any decimal of DBL_DIG digits survives a round trip through a normal float, so fewer need not be tried.
 * Below a power of two the floats are closer together, and the decimal above may be the one that fits. */
static Decimal shortest_by_search(double number, bool single)
{
    const int safe_digits = single ? FLT_DIG : DBL_DIG;
    for (int count = number < (single ? FLT_MIN : DBL_MIN) ? 1 : safe_digits;; count++) {
        Decimal decimal = nearest_decimal(number, count), above = {decimal.digits + 1, decimal.exponent};
        if (count == DBL_DECIMAL_DIG || reads_back(decimal, number, single))
            return decimal;
        int ignored;
        if (frexp(number, &ignored) == 0.5 && reads_back(above, number, single))
            return above;
    }
}

/* The same for everyday magnitudes, ten times faster: the number and the half gaps to its neighbours
 * are exact in 128-bit fixed point, and digits are taken until the rest is inside a gap. */
static bool shortest_by_fixed_point(double number, int bits, Decimal *decimal)
{
    typedef unsigned __int128 Fixed;
    enum { MOST_FRACTION_BITS = 124 };
    int exponent;
    double mantissa = frexp(number, &exponent);
    int point = bits + 2 - exponent;
    if (point < 3 || point > MOST_FRACTION_BITS)
        return false;
    Fixed one = (Fixed)1 << point, rest = (Fixed)(uint64_t)(mantissa * (double)(UINT64_C(1) << bits)) << 2;
    Fixed gap_above = 2, gap_below = mantissa == 0.5 ? 1 : 2;
    for (*decimal = (Decimal){0};; decimal->exponent--) {
        decimal->digits = decimal->digits * 10 + (uint64_t)(rest >> point);
        rest &= one - 1;
        bool down = rest<gap_below, up = rest + gap_above> one;
        if (down || up) {
            decimal->digits += up && (!down || 2 * rest + (decimal->digits & 1) > one);
            return true;
        }
        rest *= 10;
        gap_above *= 10;
        gap_below *= 10;
    }
}

static void add_decimal(TextBuilder *text, Decimal decimal, bool scientific)
{
    enum { MOST_WHOLE_DIGITS = 6, MOST_LEADING_ZEROS = 3 };
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    char room[MOST_DIGITS], *end = room + sizeof room, *digits = write_digits(end, decimal.digits, 10);
    int count = (int)(end - digits), point = count + decimal.exponent;
    scientific |= point > MOST_WHOLE_DIGITS || point < -MOST_LEADING_ZEROS;
    int before = scientific ? 1 : point, whole = before < 0 ? 0 : before < count ? before : count;
    text_add(text, digits, (size_t)whole);
    add_zeros(text, whole ? before - whole : 1);
    text_add(text, ".", 1);
    add_zeros(text, whole == count ? 1 : -before);
    text_add(text, digits + whole, (size_t)(count - whole));
    if (scientific) {
        text_add(text, "e", 1);
        text_add_integer(text, (uint64_t)abs(point - 1), point < 1, 10, 1);
    }
}

void text_add_float(TextBuilder *text, double number, bool single, bool compact)
{
    if (signbit(number) && !isnan(number))
        text_add(text, "-", 1);
    if (!isfinite(number) || number == 0) {
        text_add(text, isnan(number) ? "NaN" : number == 0 ? "0.0" : "Inf", 3);
        return;
    }
    enum { COMPACT_DIGITS = 6 };
    number = fabs(number);
    Decimal decimal;
    if (compact)
        decimal = nearest_decimal(number, COMPACT_DIGITS);
    else if (!shortest_by_fixed_point(number, single ? FLT_MANT_DIG : DBL_MANT_DIG, &decimal))
        decimal = shortest_by_search(number, single);
    /* When only the whole digits are left, ".0" would hide a fraction. */
    add_decimal(text, decimal, compact && !decimal.exponent && fabs(number - (double)decimal.digits) > 0.05);
}

static String *integer_text(uint64_t magnitude, bool negative, unsigned base, int64_t pad)
{
    TextBuilder text;
    text_start(&text);
    text_add_integer(&text, magnitude, negative, base, pad);
    return string_new(text.bytes, text.length);
}

static String *float_text(double number, bool single, bool compact)
{
    TextBuilder text;
    text_start(&text);
    text_add_float(&text, number, single, compact);
    return string_new(text.bytes, text.length);
}

/* Space around the number is allowed. One that is too large or too small for a float is refused.
 * Gives the bits of the number as a double, or UINT64_MAX to refuse it; no NaN is given with those bits. */
static uint64_t float_parse(const char *bytes, size_t count, bool single)
{
    TextBuilder text;
    text_start(&text);
    text_add(&text, bytes, count);
    text_add(&text, "", 1);
    char *end;
    errno = 0;
    double number = single ? strtof(text.bytes, &end) : strtod(text.bytes, &end);
    bool valid = end != text.bytes && !(errno == ERANGE && (number == 0 || isinf(number)));
    while (isspace((unsigned char)*end))
        end++;
    if (isnan(number))
        number = copysign(NAN, number);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return valid && end == text.bytes + count ? bits : UINT64_MAX;
}

const Service number_text_services[] = {
    SERVICE(integer_text), SERVICE(float_text), SERVICE(float_parse), {0}};
