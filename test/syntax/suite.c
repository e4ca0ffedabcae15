#include "test/syntax/suite.h"

#include "runtime/vm/lower/load.h"
#include "runtime/vm/lower/lower.h"
#include "runtime/vm/method.h"
#include "runtime/vm/start/start.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"
#include "test/support/check-main.h"

#include <string.h>

typedef struct {
    void (*body)(uint64_t seed);
    uint64_t seed;
} Trial;

static int run_trial(void *data)
{
    const Trial *trial = data;
    trial->body(trial->seed);
    return 0;
}

static void run_hosted(void (*body)(uint64_t seed), int seed)
{
    ck_assert_int_eq(vm_main(&(VmOptions){.compile = COMPILE_NO}, run_trial, &(Trial){body, seed}), 0);
}

static Value run_text(const char *text, bool interactive)
{
    return vm_run_source(module_main, source_new("input", text, strlen(text)), interactive);
}

/* ---- The REPL's questions ---- */

static void check_inputs(uint64_t seed __attribute__((unused)))
{
    static const char *const unfinished[] = {
        "f(1,\n",     "[1 2\n",        "if x\n",  "x = \n",    "1 +\n",
        "\"a\n",      "\"\"\"a\"\n",   "#= a\n",  "x ? 1 :\n", "a, \n",
        "f() do x\n", "try\n",         "\"$(1\n", "x -> \n",   "mutable struct A\n",
        "using A,\n", "@time begin\n", "x .+\n",  "module M\n"};
    static const char *const finished[] = {"",        "1\n",   "\"doc\"\n", "1 )\n",    "f(1]\n", "end\n",
                                           "x # (\n", "'('\n", "1 2 (\n",   "return\n", "+\n"};
    for (size_t i = 0; i < sizeof unfinished / sizeof *unfinished; i++)
        ck_assert_msg(syntax_is_incomplete(unfinished[i], strlen(unfinished[i])), "%s", unfinished[i]);
    for (size_t i = 0; i < sizeof finished / sizeof *finished; i++)
        ck_assert_msg(!syntax_is_incomplete(finished[i], strlen(finished[i])), "%s", finished[i]);

    static const char *const quiet[] = {"1;", "1; # why\n", "f(x) = 1 ;\n\n", "begin 1 end;"};
    static const char *const shown[] = {"1", "1; 2", "1 # ;", "\";\"", "begin 1; end", "(1;)"};
    for (size_t i = 0; i < sizeof quiet / sizeof *quiet; i++)
        ck_assert_msg(syntax_ends_in_semicolon(quiet[i], strlen(quiet[i])), "%s", quiet[i]);
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++)
        ck_assert_msg(!syntax_ends_in_semicolon(shown[i], strlen(shown[i])), "%s", shown[i]);
}

static void check_soft_scope(uint64_t seed __attribute__((unused)))
{
    ck_assert_int_eq(unbox_int(run_text("s = 0; for i in 1:3, j in 1:2; s += i; t = 1; end; s", true)), 12);
    ck_assert_ptr_null(module_binding(module_main, symbol_from("t"))->value);
    ck_assert_int_eq(unbox_int(run_text("try s = 1 catch end; while s < 5; s += 1; end; s", true)), 5);
    ck_assert_int_eq(unbox_int(run_text("let; for i in 1:3; s = i; end; end; (() -> s = 9)(); s", true)), 5);
    ck_assert_int_eq(unbox_int(run_text("if true; u = 0; for i in 1:3; u += i; end; end; u", true)), 6);
}

/* ---- The library, whose methods are otherwise parsed and lowered only when they are called ---- */

static void lower_methods(const MethodTable *table)
{
    for (uint32_t i = 0; table && i < table->methods.count; i++) {
        const Code *code = lower_definition(table->methods.items[i]->definition);
        for (uint32_t k = 0; k < code->instruction_count; k++) {
            const Instruction *instruction = &code->instructions[k];
            Binding *binding =
                instruction->opcode == OP_GET_GLOBAL ? code_constant(code, instruction->operands[0]) : NULL;
            if (binding && !binding_resolve(binding))
                ck_abort_msg("%s:%u: `%s` is not defined", code->source->name->name, instruction->line,
                             binding->name->name);
        }
    }
}

static void lower_module(Module *module)
{
    LIST(Value) values = {0};
    size_t cursor = 0;
    for (const Binding *binding = NULL; (binding = table_next(&module->bindings, &cursor));)
        if (binding->kind == BINDING_CONSTANT)
            LIST_PUSH(&values, binding->value);
    for (uint32_t i = 0; i < values.count; i++) {
        Value value = values.items[i];
        const Family *family = is_type(value) ? type_unwrap(value)->family : type_of(value)->family;
        if (type_of(value) == type_module && value != module && ((Module *)value)->parent == module &&
            value != module_main)
            lower_module(value);
        for (int k = 0; family && k < 4; k++)
            lower_methods(family->methods[k / 2][k % 2]);
    }
}

static void lower_library(void *unused __attribute__((unused)))
{
    static const char *const packages[] = {"Profile", "Printf", "Libdl"};
    runtime_lock();
    lower_module(module_base);
    for (size_t i = 0; i < sizeof packages / sizeof *packages; i++)
        lower_module(vm_library_module(symbol_from(packages[i]), module_base));
    runtime_unlock();
}

static void check_library(uint64_t seed __attribute__((unused)))
{
    size_t before = verified_count;
    const Thrown *thrown = error_catch(lower_library, NULL);
    if (thrown)
        ck_abort_msg("%s", ((String *)vm_call_base("repr", &thrown->exception, 1))->bytes);
    ck_assert_uint_gt(verified_count - before, 1000);
}

START_TEST(knows_when_input_is_unfinished_or_quiet)
{
    run_hosted(check_inputs, 0);
}
END_TEST

START_TEST(loops_in_the_repl_assign_to_existing_globals)
{
    run_hosted(check_soft_scope, 0);
}
END_TEST

START_TEST(the_whole_library_lowers_and_its_names_are_defined)
{
    run_hosted(check_library, 0);
}
END_TEST

START_TEST(mutated_scripts_give_an_error_or_sound_code)
{
    run_hosted(fuzz_scripts, _i);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("syntax");
    TCase *examples = test_case(suite, "examples", NULL);
    tcase_add_test(examples, knows_when_input_is_unfinished_or_quiet);
    tcase_add_test(examples, loops_in_the_repl_assign_to_existing_globals);
    tcase_add_test(examples, the_whole_library_lowers_and_its_names_are_defined);
    tcase_add_loop_test(test_case(suite, "fuzz", NULL), mutated_scripts_give_an_error_or_sound_code, 1,
                        (int)short_or_long(4, 200));
    return suite;
}
