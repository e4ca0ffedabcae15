/* Laws that the type system and its users rely on, tried on seeded random values and types. */
#include "jit/fact.h"
#include "runtime/vm/layout.h"
#include "runtime/vm/lower/load.h"
#include "runtime/vm/start/start.h"
#include "runtime/vm/vm.h"
#include "test/support/check-main.h"

enum { TYPE_COUNT = 70, VALUE_COUNT = 120 };

static const char declarations[] =
    "abstract type Animal end\n"
    "abstract type Holder{T} <: Animal end\n"
    "struct Cat <: Animal; lives::Int8; end\n"
    "mutable struct Dog <: Animal; name::String; end\n"
    "struct One{T} <: Holder{T}; item::T; end\n"
    "struct Two{A,B} <: Holder{A}; a::A; b::B; end\n"
    "const VALUES = (1, -7, 2.5, true, 0x03, 'x', nothing, \"text\", :name, Cat(9), Dog(\"Rex\"), Int, One,\n"
    "                Union{Int,Nothing}, One{Real}(1), Two{Any,Int}(1, 2), (), print)\n"
    "const TYPES = (Any, Union{}, Real, Integer, Int, Float64, Nothing, String, Animal, Holder, Cat, One, "
    "Two,\n"
    "               Tuple, Type, DataType, Type{Int}, Type{<:Real}, Holder{<:Real}, Two{Int}, Function,\n"
    "               Two{T,T} where T, Tuple{Vararg{Int}}, Tuple{Real,Vararg{Any}})\n";

typedef struct {
    uint64_t random;
    Type *types[TYPE_COUNT];
    Value values[VALUE_COUNT];
} Samples;

static Value global(const char *name)
{
    return binding_get(module_binding(module_main, symbol_from(name)));
}

static Value pick(Samples *samples, const char *tuple)
{
    return field_get(global(tuple), random_below(&samples->random, field_count(global(tuple))));
}

static Value random_value(Samples *samples, int depth)
{
    uint64_t kind = depth ? random_below(&samples->random, 6) : 0;
    if (kind < 2)
        return pick(samples, "VALUES");
    Value parts[] = {global(kind == 2 ? "One" : "Two"), random_value(samples, depth - 1),
                     random_value(samples, depth - 1)};
    return kind < 4 ? vm_call(parts, kind) : tuple_new(parts + 1, kind - 3);
}

static Type *random_type(Samples *samples, int depth)
{
    uint64_t kind = depth ? random_below(&samples->random, 7) : 0;
    if (kind < 2)
        return kind ? type_of(random_value(samples, 2)) : pick(samples, "TYPES");
    Value parts[] = {random_type(samples, depth - 1), random_type(samples, depth - 1)};
    Value const heads[] = {type_union, type_tuple, global("Two"), global("Holder"), type_tuple};
    return type_apply(heads[kind - 2], parts, kind < 5 ? 2 : 1);
}

#define LAW(condition, a, b) ((condition) ? (void)0 : broken(#condition, a, b))

static void broken(const char *law, Type *a, Type *b)
{
    ck_abort_msg("%s fails for %s and %s", law, type_text(a)->bytes, type_text(b)->bytes);
}

/* The values say what each operation means. */
static void check_against_values(const Samples *samples, Type *a, Type *b)
{
    Type *either = type_union_pair(a, b), *meet = type_meet(a, b), *join = type_join(a, b);
    Fact widened = fact_of_type(a);
    fact_widen(&widened, fact_of_type(b));
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        Value value = samples->values[i];
        bool in_a = value_isa(value, a), in_b = value_isa(value, b);
        LAW(!(subtype(a, b) && in_a) || in_b, a, b);
        LAW(value_isa(value, either) == (in_a || in_b), a, b);
        LAW(!(in_a && in_b) || (types_may_overlap(a, b) && value_isa(value, meet)), a, b);
        LAW(!(in_a || in_b) || (value_isa(value, join) && value_isa(value, widened.type)), a, b);
        LAW(!(in_a && !in_b) || value_isa(value, type_without(a, b)), a, b);
    }
}

static void check_lattice(const Samples *samples)
{
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        for (size_t j = 0; j < TYPE_COUNT; j++) {
            Type *a = samples->types[i], *b = samples->types[j];
            LAW(types_equal(type_union_pair(a, b), type_union_pair(b, a)), a, b);
            LAW(!(a->concrete && b->concrete) || types_equal(a, b) == (a == b), a, b);
            check_against_values(samples, a, b);
            for (size_t k = 0; subtype(a, b) && k < TYPE_COUNT; k++)
                LAW(!subtype(b, samples->types[k]) || subtype(a, samples->types[k]), a, samples->types[k]);
        }
    }
}

static void check_cells(const Samples *samples)
{
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        Value value = samples->values[i];
        for (size_t j = 0; j <= TYPE_COUNT; j++) {
            Type *type = j < TYPE_COUNT ? samples->types[j] : type_of(value);
            if (!value_isa(value, type))
                continue;
            void *cell = heap_allocate(cell_layout(type)->size);
            cell_store(type, cell, value);
            Value back = cell_load(type, cell);
            LAW(values_identical(back, value) && value_identity_hash(back) == value_identity_hash(value),
                type, type_of(value));
        }
    }
}

static void check_spelling(const Samples *samples)
{
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        Type *type = samples->types[i];
        const String *text = type_text(type);
        Type *read =
            vm_run_source(module_main, source_new("spelling", text->bytes, (size_t)text->length), false);
        LAW(types_equal(type, read), type, read);
    }
}

typedef struct {
    void (*check)(const Samples *samples);
    uint64_t seed;
} Trial;

static int run_trial(void *data)
{
    const Trial *trial = data;
    vm_run_source(module_main, source_new("declarations", declarations, sizeof declarations - 1), false);
    Samples samples = {.random = trial->seed};
    for (size_t i = 0; i < TYPE_COUNT; i++)
        samples.types[i] = random_type(&samples, 2);
    for (size_t i = 0; i < VALUE_COUNT; i++)
        samples.values[i] = random_value(&samples, 2);
    trial->check(&samples);
    return 0;
}

static void try_on_samples(void (*check)(const Samples *samples), int seed)
{
    ck_assert_int_eq(vm_main(&(VmOptions){.compile = COMPILE_NO}, run_trial, &(Trial){check, (uint64_t)seed}),
                     0);
}

START_TEST(relations_between_types_agree_with_their_values)
{
    try_on_samples(check_lattice, _i);
}
END_TEST

START_TEST(a_value_comes_back_from_any_cell_that_can_hold_it)
{
    try_on_samples(check_cells, _i);
}
END_TEST

START_TEST(a_type_reads_back_from_its_text)
{
    try_on_samples(check_spelling, _i);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("vm");
    TCase *laws = test_case(suite, "laws", NULL);
    int last_seed = (int)short_or_long(4, 100);
    tcase_add_loop_test(laws, relations_between_types_agree_with_their_values, 1, last_seed);
    tcase_add_loop_test(laws, a_value_comes_back_from_any_cell_that_can_hold_it, 1, last_seed);
    tcase_add_loop_test(laws, a_type_reads_back_from_its_text, 1, last_seed);
    return suite;
}
