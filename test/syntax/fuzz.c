/* A mutated script must give a ParseError or well-formed code. The code is not run. */
#include "runtime/vm/lower/context.h"
#include "runtime/vm/syntax/builder.h"
#include "runtime/vm/syntax/syntax.h"
#include "runtime/vm/vm.h"
#include "test/support/check-main.h"
#include "test/syntax/suite.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 4000, LONGEST_SCRIPT = 1 << 16, LONGEST_EXCERPT = 900 };

/* clang-format off */
static const char *const fragments[] = {
    "(", ")", "[", "]", "{", "}", ",", ";", " ", "\n", "=", "+=", "::", "::T", "...", ".", "->", "<:", ":", "-", "!",
    " ? 1 : ", "&&", "||", "<", "\"", "\"\"\"", "'", "$", "$(", "\\", "#=", "@", "_", "()", "(;)", "(x;)", "(x = 1)", "[]",
    "[end]", "{}", "x", "new", "ccall", "0x", "1e", "2.", "é", "\xff", "\033", " end", " begin ", " where T", " where {}",
    " do x\n", " for i in x", " if x", " else ", " return ", " break ", " continue ", " global ", " local ", " const ",
    " let ", " try ", " catch ", " finally ", " function ", " struct ", "@show ", "@inbounds ", "@inline ", "@assert ",
    "begin end", "(() -> x)", "(try x finally x end)", "(break)", "(return)", "(f() = x)", "(local x)", "(global x)",
    " .+ ", " .= ", ".(x)", ".-", " .&& ", "@. ", "@views ", "@view ", "@simd ", "@fastmath ", "@sync ", "@async ", "@enum ",
    "@kwdef ", "@NamedTuple{", " module M ", "(; x)", "1f0",
};
/* clang-format on */

typedef struct {
    Context context;
    Node *statement;
} Attempt;

static String *read_script(const char *path)
{
    static char bytes[LONGEST_SCRIPT];
    FILE *file = fopen(path, "r");
    require(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    require(fclose(file) == 0);
    return string_new(bytes, length);
}

static size_t statement_start(const String *script, size_t at)
{
    for (; at < (size_t)script->length; at++)
        if (at == 0 || (script->bytes[at - 1] == '\n' && !strchr(" e", script->bytes[at])))
            return at;
    return script->length;
}

/* Most cuts fall between words, so that many mutations get past the parser. */
static size_t cut_point(uint64_t *random, const String *text, size_t from, size_t reach)
{
    size_t at = from + random_below(random, reach + 1);
    at = at < (size_t)text->length ? at : (size_t)text->length;
    return random_below(random, 8) ? at + strcspn(text->bytes + at, " \n(),[]") : at;
}

static String *mutate(uint64_t *random, const String *text)
{
    size_t start = cut_point(random, text, 0, text->length);
    size_t end = random_below(random, 2) ? start : cut_point(random, text, start, 6);
    Builder result = {0};
    builder_add_bytes(&result, text->bytes, start);
    if (random_below(random, 3)) {
        builder_add(&result, fragments[random_below(random, sizeof fragments / sizeof *fragments)]);
    } else {
        size_t copied = cut_point(random, text, 0, text->length);
        builder_add_bytes(&result, text->bytes + copied, cut_point(random, text, copied, 12) - copied);
    }
    builder_add_bytes(&result, text->bytes + end, text->length - end);
    return builder_string(&result);
}

static String *mutated_excerpt(uint64_t *random, const String *script)
{
    size_t start = statement_start(script, random_below(random, script->length));
    size_t end = statement_start(script, start + 1 + random_below(random, LONGEST_EXCERPT / 8));
    String *text =
        string_new(script->bytes + start, end - start < LONGEST_EXCERPT ? end - start : LONGEST_EXCERPT);
    for (uint64_t count = 1 + random_below(random, 2); count > 0; count--)
        text = mutate(random, text);
    return text;
}

static void parse_attempt(void *data)
{
    Attempt *attempt = data;
    attempt->statement = syntax_parse(attempt->context.source);
}

static void lower_attempt(void *data)
{
    Attempt *attempt = data;
    lower_statement(&attempt->context, attempt->statement);
}

static bool is_placed_error(const Thrown *thrown)
{
    if (type_of(thrown->exception) != base_value("ParseError"))
        return false;
    const String *message = field_get(thrown->exception, 0);
    return strncmp(message->bytes, "fuzz.jl:", strlen("fuzz.jl:")) == 0 &&
           !strpbrk(message->bytes, "\033\xff");
}

/* The signatures of closures are computed while they are lowered, and may raise anything. */
static void try_text(const String *text)
{
    Attempt attempt = {.context = {.module = module_main,
                                   .source = source_new("fuzz.jl", text->bytes, text->length),
                                   .interactive = true}};
    const Thrown *thrown = error_catch(parse_attempt, &attempt);
    if (thrown) {
        require(is_placed_error(thrown));
        return;
    }
    require(!syntax_is_incomplete(text->bytes, text->length));
    const Node *program = attempt.statement;
    for (uint32_t i = 0; i < program->count; i++) {
        attempt.statement = program->children[i];
        require(syntax_unparse(attempt.statement, "fuzz.jl", &(bool){false}));
        thrown = error_catch(lower_attempt, &attempt);
        require(!thrown || type_of(thrown->exception) != base_value("ParseError") || is_placed_error(thrown));
    }
}

void fuzz_scripts(uint64_t seed)
{
    glob_t paths;
    require(glob("test/{programs,language/"
                 "{syntax,scope,functions,closures,keywords,structs,exceptions,macros,idiom}}/*.jl",
                 GLOB_BRACE, NULL, &paths) == 0);
    LIST(String *) scripts = {0};
    for (size_t i = 0; i < paths.gl_pathc; i++)
        LIST_PUSH(&scripts, read_script(paths.gl_pathv[i]));
    globfree(&paths);
    size_t before = verified_count;
    for (int round = 0; scripts.count > 0 && round < ROUNDS; round++)
        try_text(mutated_excerpt(&seed, scripts.items[random_below(&seed, scripts.count)]));
    require(verified_count - before > ROUNDS / 4);
}
