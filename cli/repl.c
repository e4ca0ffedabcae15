#include "cli/repl.h"

#include "cli/editor.h"
#include "cli/entry.h"
#include "runtime/vm/lower/load.h"
#include "runtime/vm/services/exit.h"
#include "runtime/vm/syntax/syntax.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONTINUATION_PROMPT "       "

typedef struct {
    bool on_terminal;
    unsigned entry_count;
    Entry entry;
    Value answer; /* what `ans` was last set to */
} Repl;

/* At the end of input, an entry that is not whole is still run, so that its syntax error is shown. */
static InputStatus read_entry(Repl *repl)
{
    repl->entry = (Entry){0};
    for (;;) {
        Text line = {0};
        const char *prompt = repl->entry.line_count ? CONTINUATION_PROMPT : ENTRY_PROMPT;
        InputStatus status = repl->on_terminal ? editor_read_line(prompt, &line) : input_read_line(&line);
        if (status != INPUT_READ)
            return status == INPUT_ENDED && repl->entry.line_count ? INPUT_READ : status;
        if (entry_add_line(&repl->entry, line.items, line.count))
            return INPUT_READ;
    }
}

/* Once the user has given `ans` a value or a type of their own, it is theirs. */
static void set_answer(Repl *repl, Value value)
{
    Binding *binding = module_binding(module_main, symbol_from("ans"));
    if (binding->value == repl->answer && !binding->declared_type && !binding_constant(binding)) {
        binding_set(binding, value);
        repl->answer = value;
    }
}

static void evaluate_entry(void *data)
{
    Repl *repl = data;
    vm_call_base("return_to_turn", NULL, 0);
    const char *name = string_format("REPL[%u]", ++repl->entry_count)->bytes;
    Source *source = source_new(name, repl->entry.code.items, repl->entry.code.count);
    Value value = vm_run_source(module_main, source, true);
    set_answer(repl, value);
    if (value != value_nothing && !syntax_ends_in_semicolon(source->text, source->length))
        vm_call_base("display_result", &value, 1);
}

static void leave_turn(void *data)
{
    (void)data;
    vm_call_base("leave_turn", NULL, 0);
}

static void run_entry(Repl *repl)
{
    Text *code = &repl->entry.code;
    if (strspn(text_string(code), " \t\r\n") == code->count)
        return;
    if (repl->on_terminal)
        editor_remember(string_new(code->items, code->count - 1)->bytes);
    Thrown *thrown = program_try(evaluate_entry, repl);
    program_try(leave_turn, NULL);
    /* A Ctrl-C that came too late to stop this entry is not meant for the next. */
    if (input_take_interrupt() || program_was_interrupted(thrown))
        editor_drop_pasted();
    vm_flush();
    if (repl->on_terminal)
        putchar('\n');
}

void repl_run(const Program *program)
{
    (void)program;
    Repl repl = {.on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)};
    vm_catch_interrupts();
    if (repl.on_terminal) {
        editor_open();
        puts("Lapse " LAPSE_VERSION ". Ctrl-D leaves. For a first profile, try:\n"
             "using Profile; @profile sort(rand(10^6)); Profile.print(format = :summary)\n");
    }
    for (InputStatus status; (status = read_entry(&repl)) != INPUT_ENDED;)
        if (status == INPUT_READ)
            run_entry(&repl);
}
