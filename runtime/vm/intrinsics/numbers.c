/* Arithmetic on boxed primitives. */
#include "runtime/vm/error.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/type.h"

#include <math.h>

static Form form_of(Value value)
{
    return type_of(value)->family->form;
}

static unsigned width_of(Value value)
{
    return 8U * type_of(value)->family->width;
}

static Value like(Value model, uint64_t bits)
{
    return box_bits(type_of(model), bits);
}

/* A double has over twice the digits of a float, so rounding twice does no harm to + - * / and sqrt. */
static Value float_like(Value model, double number)
{
    return type_of(model) == type_float32 ? box_float32((float)number) : box_float(number);
}

#define ARITHMETIC(name, sign)                                                                               \
    DEFINE_INTRINSIC(name)                                                                                   \
    {                                                                                                        \
        Value a = arguments[0], b = arguments[1];                                                            \
        return form_of(a) == FORM_FLOAT ? float_like(a, unbox_float(a) sign unbox_float(b))                  \
                                        : like(a, bits_of(a) sign bits_of(b));                               \
    }
ARITHMETIC(add, +)
ARITHMETIC(subtract, -)
ARITHMETIC(multiply, *)
ARITHMETIC(add_in_any_order, +)
ARITHMETIC(multiply_in_any_order, *)

DEFINE_INTRINSIC(divide_loosely)
{
    return intrinsic_divide(arguments, count);
}

#define COMPARISON(name, sign)                                                                               \
    DEFINE_INTRINSIC(name)                                                                                   \
    {                                                                                                        \
        Value a = arguments[0], b = arguments[1];                                                            \
        return box_bool(form_of(a) == FORM_FLOAT    ? unbox_float(a) sign unbox_float(b)                     \
                        : form_of(a) == FORM_SIGNED ? unbox_int(a) sign unbox_int(b)                         \
                                                    : bits_of(a) sign bits_of(b));                           \
    }
COMPARISON(equal, ==)
COMPARISON(less, <)
COMPARISON(less_or_equal, <=)

#define BITWISE(name, sign)                                                                                  \
    DEFINE_INTRINSIC(name)                                                                                   \
    {                                                                                                        \
        return like(arguments[0], bits_of(arguments[0]) sign bits_of(arguments[1]));                         \
    }
BITWISE(bit_and, &)
BITWISE(bit_or, |)
BITWISE(bit_xor, ^)

#define FLOAT_FUNCTION(name, function)                                                                       \
    DEFINE_INTRINSIC(name)                                                                                   \
    {                                                                                                        \
        return float_like(arguments[0], function(unbox_float(arguments[0])));                                \
    }
FLOAT_FUNCTION(sqrt, sqrt)
FLOAT_FUNCTION(abs, fabs)
FLOAT_FUNCTION(floor, floor)
FLOAT_FUNCTION(ceil, ceil)
FLOAT_FUNCTION(trunc, trunc)
FLOAT_FUNCTION(rint, rint)

DEFINE_INTRINSIC(fma)
{
    double a = unbox_float(arguments[0]), b = unbox_float(arguments[1]), c = unbox_float(arguments[2]);
    return type_of(arguments[0]) == type_float32 ? box_float32(fmaf((float)a, (float)b, (float)c))
                                                 : box_float(fma(a, b, c));
}

DEFINE_INTRINSIC(divide)
{
    Value a = arguments[0], b = arguments[1];
    if (form_of(a) == FORM_FLOAT)
        return float_like(a, unbox_float(a) / unbox_float(b));
    bool is_signed = form_of(a) == FORM_SIGNED;
    if (!bits_of(b) || (is_signed && unbox_int(b) == -1 && bits_of(a) == UINT64_C(1) << (width_of(a) - 1)))
        error_raise_divide();
    return like(a, is_signed ? (uint64_t)(unbox_int(a) / unbox_int(b)) : bits_of(a) / bits_of(b));
}

DEFINE_INTRINSIC(remainder)
{
    Value a = arguments[0], b = arguments[1];
    if (!bits_of(b))
        error_raise_divide();
    if (form_of(a) != FORM_SIGNED)
        return like(a, bits_of(a) % bits_of(b));
    return like(a, unbox_int(b) == -1 ? 0 : (uint64_t)(unbox_int(a) % unbox_int(b)));
}

DEFINE_INTRINSIC(negate)
{
    Value a = arguments[0];
    return form_of(a) == FORM_FLOAT ? float_like(a, -unbox_float(a)) : like(a, -bits_of(a));
}

DEFINE_INTRINSIC(bit_not)
{
    return like(arguments[0], ~bits_of(arguments[0]));
}

DEFINE_INTRINSIC(shift_left)
{
    uint64_t distance = bits_of(arguments[1]);
    return like(arguments[0], distance < 64 ? bits_of(arguments[0]) << distance : 0);
}

DEFINE_INTRINSIC(shift_right_logical)
{
    uint64_t distance = bits_of(arguments[1]);
    return like(arguments[0], distance < 64 ? bits_of(arguments[0]) >> distance : 0);
}

DEFINE_INTRINSIC(shift_right)
{
    if (form_of(arguments[0]) != FORM_SIGNED)
        return intrinsic_shift_right_logical(arguments, count);
    uint64_t distance = bits_of(arguments[1]);
    return like(arguments[0], (uint64_t)(unbox_int(arguments[0]) >> (distance < 64 ? distance : 63)));
}

DEFINE_INTRINSIC(count_ones)
{
    return box_int(__builtin_popcountll(bits_of(arguments[0])));
}

DEFINE_INTRINSIC(leading_zeros)
{
    uint64_t bits = bits_of(arguments[0]);
    return box_int((int64_t)width_of(arguments[0]) - (bits ? 64 - __builtin_clzll(bits) : 0));
}

DEFINE_INTRINSIC(trailing_zeros)
{
    uint64_t bits = bits_of(arguments[0]);
    return box_int(bits ? __builtin_ctzll(bits) : (int)width_of(arguments[0]));
}

DEFINE_INTRINSIC(multiply_high)
{
    return like(arguments[0], (uint64_t)((__uint128_t)bits_of(arguments[0]) * bits_of(arguments[1]) >> 64));
}

/* A signature cannot keep out a union of the types that it allows. */
static Type *require_primitive(Type *type)
{
    if (!type_is_primitive(type))
        error_raise_type("a conversion", type_data_type, type);
    return type;
}

DEFINE_INTRINSIC(cast)
{
    Type *type = require_primitive(arguments[0]);
    Value value = arguments[1];
    Form from = form_of(value), to = type->family->form;
    if (type == type_of(value))
        return value;
    if (from == FORM_FLOAT && to == FORM_FLOAT)
        return type == type_float32 ? box_float32((float)unbox_float(value)) : box_float(unbox_float(value));
    if (from == FORM_FLOAT)
        return box_bits(type, unbox_float(value) < 0 ? (uint64_t)(int64_t)unbox_float(value)
                                                     : (uint64_t)unbox_float(value));
    if (type == type_float32)
        return box_float32(from == FORM_SIGNED ? (float)unbox_int(value) : (float)bits_of(value));
    if (to == FORM_FLOAT)
        return box_float(from == FORM_SIGNED ? (double)unbox_int(value) : (double)bits_of(value));
    return box_bits(type, (uint64_t)unbox_int(value));
}

DEFINE_INTRINSIC(reinterpret)
{
    return box_bits(require_primitive(arguments[0]), bits_of(arguments[1]));
}

DEFINE_INTRINSIC(select)
{
    return arguments[bits_of(arguments[0]) ? 1 : 2];
}
