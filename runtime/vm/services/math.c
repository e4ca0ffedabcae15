/* libm, and the functions that it lacks. Those that work in long double round only once. */
#include "runtime/vm/os/os.h"
#include "runtime/vm/services/services.h"

#include <math.h>

static const long double half_circle = 3.141592653589793238462643383279502884L;

/* The angle is reduced exactly, so that multiples of a right angle give exact results. */
static double sine_of_turn(double angle, double half_turn)
{
    double reduced = remainder(angle, 2 * half_turn);
    if (fabs(reduced) > half_turn / 2)
        reduced = copysign(half_turn, reduced) - reduced;
    return reduced == 0 ? copysign(0, angle) : (double)sinl(reduced * half_circle / half_turn);
}

static double cosine_of_turn(double angle, double half_turn)
{
    long double complement = half_turn / 2.0L - fabs(remainder(angle, 2 * half_turn));
    return (double)sinl(complement * half_circle / half_turn);
}

static double angle_in_turn(double angle)
{
    long double reduced = fmodl(angle, 2 * half_circle);
    return (double)(reduced < 0 ? reduced + 2 * half_circle : reduced);
}

/* glibc's log10 and cbrt are often off in the last place. */
static double common_logarithm(double number)
{
    return (double)log10l(number);
}

static double cube_root(double number)
{
    return (double)cbrtl(number);
}

static uint64_t power_modulo(uint64_t base, uint64_t power, uint64_t modulus)
{
    unsigned __int128 result = 1 % modulus, square = base;
    for (; power; power >>= 1, square = square * square % modulus)
        if (power & 1)
            result = result * square % modulus;
    return (uint64_t)result;
}

const Service math_services[] = {
    PURE_SERVICE(prefers_wide_vectors),
    PURE_SERVICE(exp),
    PURE_SERVICE(exp2),

    PURE_SERVICE(expm1),
    PURE_SERVICE(log),
    PURE_SERVICE(log2),
    PURE_SERVICE(common_logarithm),
    PURE_SERVICE(log1p),
    PURE_SERVICE(sin),
    PURE_SERVICE(cos),
    PURE_SERVICE(tan),
    PURE_SERVICE(asin),
    PURE_SERVICE(acos),
    PURE_SERVICE(atan),
    PURE_SERVICE(atan2),
    PURE_SERVICE(sinh),
    PURE_SERVICE(cosh),
    PURE_SERVICE(tanh),
    PURE_SERVICE(asinh),
    PURE_SERVICE(acosh),
    PURE_SERVICE(atanh),
    PURE_SERVICE(pow),
    PURE_SERVICE(hypot),
    PURE_SERVICE(fmod),
    PURE_SERVICE(ldexp),
    PURE_SERVICE(ilogb),
    PURE_SERVICE(nextafter),
    PURE_SERVICE(nextafterf),
    PURE_SERVICE(expf),
    PURE_SERVICE(logf),
    PURE_SERVICE(sinf),
    PURE_SERVICE(cosf),
    PURE_SERVICE(sine_of_turn),
    PURE_SERVICE(cosine_of_turn),
    PURE_SERVICE(angle_in_turn),
    PURE_SERVICE(cube_root),
    SERVICE(power_modulo),
    {0},
};
