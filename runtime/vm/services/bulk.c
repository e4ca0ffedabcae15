/* Work on whole arrays of numbers, which is then as fast in cold code as in hot. */
#include "runtime/vm/services/services.h"
#include "runtime/vm/thread.h"

#include <math.h>

typedef double Pair __attribute__((vector_size(16), aligned(8)));
typedef int64_t PairMask __attribute__((vector_size(16)));

/* Four accumulators of `width` pairs, then their lanes, then what is left over. */
static inline __attribute__((always_inline)) double sum_in_lanes(const double *numbers, int64_t count,
                                                                 int64_t width)
{
    enum { ACCUMULATORS = 4, MOST_PAIRS = 16 };
    int64_t pairs = ACCUMULATORS * width, i = 2;
    Pair sums[MOST_PAIRS];
    for (int64_t pair = 0; pair < pairs; pair++)
        sums[pair] = (Pair){-0.0, -0.0};
    sums[0][0] = numbers[0] + numbers[1];
    for (; i + 2 * pairs <= count; i += 2 * pairs)
#pragma GCC unroll 16
        for (int64_t pair = 0; pair < pairs; pair++)
            sums[pair] += ((const Pair *)(numbers + i))[pair];
    for (int64_t pair = width; pair < pairs; pair++)
        sums[pair % width] += sums[pair];
    for (int64_t half = width / 2; half; half /= 2)
        for (int64_t pair = 0; pair < half; pair++)
            sums[pair] += sums[pair + half];
    double total = sums[0][0] + sums[0][1];
    for (; i < count; i++)
        total += numbers[i];
    return total;
}

/* Of at least two numbers. The last digits of Julia's sum depend on the width of the vectors that LLVM
 * prefers for the processor, so this adds in the same order. */
static double floats_sum(const double *numbers, int64_t count)
{
    bool widest = __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
    return widest ? sum_in_lanes(numbers, count, 4) : sum_in_lanes(numbers, count, 2);
}

/* NaN wins, and 0.0 is greater than -0.0. Most blocks hold nothing that comes up to the best so far,
 * which a few vector comparisons show. */
static double floats_extreme(const double *numbers, int64_t count, bool greatest)
{
    enum { BLOCK = 16 };
    double sign = greatest ? 1 : -1, best = -INFINITY;
    for (int64_t start = 0; start < count; start += BLOCK) {
        int64_t stop = start + BLOCK < count ? start + BLOCK : count;
        PairMask beaten = {-1, -1};
        if (stop - start == BLOCK) {
#pragma GCC unroll 8
            for (int pair = 0; pair < BLOCK / 2; pair++)
                beaten &= ((const Pair *)(numbers + start))[pair] * sign < best;
            if (beaten[0] & beaten[1])
                continue;
        }
        for (int64_t i = start; i < stop; i++) {
            double number = numbers[i] * sign;
            if (isnan(number))
                return numbers[i];
            if (number > best || (number == best && !signbit(number)))
                best = number;
        }
    }
    return best * sign;
}

typedef uint64_t Words __attribute__((vector_size(32)));
typedef double Floats __attribute__((vector_size(32)));

static uint64_t split_mix(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Four xoshiro256+ generators side by side, seeded from the thread's own. Each number has 52 random bits. */
__attribute__((target_clones("avx2", "default"))) static void random_fill(double *numbers, int64_t count)
{
    enum { LANES = 4 };
    Words state[4];
    for (int word = 0; word < 4; word++)
        for (int lane = 0; lane < LANES; lane++)
            state[word][lane] = split_mix(&current_thread->random_state[word]);
    Words a = state[0], b = state[1], c = state[2], d = state[3];
    for (int64_t i = 0; i < count; i += LANES) {
        Floats drawn = (Floats)((a + d) >> 12 | 0x3ff0000000000000) - 1.0;
        if (i + LANES <= count)
            memcpy(numbers + i, &drawn, sizeof drawn);
        else
            for (int lane = 0; i + lane < count; lane++)
                numbers[i + lane] = drawn[lane];
        Words shifted = b << 17;
        c ^= a;
        d ^= b;
        b ^= c;
        a ^= d;
        c ^= shifted;
        d = d << 45 | d >> 19;
    }
}

static void insertion_sort(int64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int64_t key = keys[i];
        size_t j = i;
        for (; j && key < keys[j - 1]; j--)
            keys[j] = keys[j - 1];
        keys[j] = key;
    }
}

enum { SMALL_SORT = 24, MOST_RADIX_BITS = 11 };

/* Deals the keys into buckets by the top bits of their span, and sorts each. Every level takes at
 * least five bits, which bounds the recursion. */
static void radix_sort(int64_t *keys, int64_t *spare, size_t count)
{
    int64_t least = keys[0], most = keys[0];
    for (size_t i = 1; i < count; i++) {
        least = keys[i] < least ? keys[i] : least;
        most = keys[i] > most ? keys[i] : most;
    }
    if (least == most)
        return;
    uint64_t span = (uint64_t)most - (uint64_t)least;
    int span_bits = 64 - __builtin_clzll(span), bits = 64 - __builtin_clzll(count);
    bits = bits < MOST_RADIX_BITS ? bits : MOST_RADIX_BITS;
    int shift = span_bits > bits ? span_bits - bits : 0;
    size_t buckets = (span >> shift) + 1, ends[(1 << MOST_RADIX_BITS) + 1];
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[(((uint64_t)keys[i] - (uint64_t)least) >> shift) + 1]++;
    for (size_t bucket = 1; bucket < buckets; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[((uint64_t)keys[i] - (uint64_t)least) >> shift]++] = keys[i];
    memcpy(keys, spare, count * sizeof *keys);
    if (!shift)
        return;
    size_t unsorted = 0;
    for (size_t bucket = 0, start = 0; bucket < buckets; start = ends[bucket++])
        if (ends[bucket] - start > SMALL_SORT) {
            insertion_sort(keys + unsorted, start - unsorted);
            radix_sort(keys + start, spare, ends[bucket] - start);
            unsorted = ends[bucket];
        }
    insertion_sort(keys + unsorted, count - unsorted);
}

/* Turns floats into integers that have their order. NaN goes last, whatever its sign. */
static void floats_to_keys(int64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words[i] < 0)
            words[i] =
                isnan(double_from_bits((uint64_t)words[i])) ? words[i] & INT64_MAX : words[i] ^ INT64_MAX;
}

static void keys_to_floats(int64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words[i] < 0)
            words[i] ^= INT64_MAX;
}

/* Sorts Ints or Float64s. */
static void words_sort(int64_t *words, size_t count, bool floats, bool reversed)
{
    int64_t *spare = count > SMALL_SORT ? heap_allocate_bytes(count * sizeof *words) : NULL;
    if (floats)
        floats_to_keys(words, count);
    if (spare)
        radix_sort(words, spare, count);
    else
        insertion_sort(words, count);
    if (floats)
        keys_to_floats(words, count);
    for (size_t i = 0; reversed && i < count / 2; i++) {
        int64_t word = words[i];
        words[i] = words[count - 1 - i];
        words[count - 1 - i] = word;
    }
}

const Service bulk_services[] = {
    SERVICE(floats_sum), SERVICE(floats_extreme), SERVICE(random_fill), SERVICE(words_sort),
    SERVICE(memmove),    SERVICE(memcpy),         SERVICE(memset),      {0},
};
