#include "cli/program.h"

#include "cli/crash.h"
#include "jit/jit.h"
#include "runtime/vm/ending.h"
#include "runtime/vm/services/exit.h"
#include "runtime/vm/start/start.h"
#include "stdlib-profile/module/binding.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The status by which a shell reports a command that Ctrl-C ended. */
enum { EXIT_INTERRUPTED = 128 + SIGINT };

static size_t resolve_location(uint64_t location, ResolvedFrame *frames, size_t capacity)
{
    lapse_source_frame found[MOST_INLINED_FRAMES];
    size_t count =
        lapse_lookup(location, found, capacity < MOST_INLINED_FRAMES ? capacity : MOST_INLINED_FRAMES);
    for (size_t i = 0; i < count; i++)
        frames[i] = (ResolvedFrame){.function = found[i].function,
                                    .file = found[i].file,
                                    .line = found[i].line,
                                    .from_c = found[i].from_c,
                                    .inlined = found[i].inlined,
                                    .library = found[i].library && !found[i].from_c};
    return count;
}

static const Resolver resolver = {lapse_locations, resolve_location};

const char *program_set_compile_mode(const char *value, void *program)
{
    static const char *const names[] = {[COMPILE_NO] = "no", [COMPILE_AUTO] = "auto", [COMPILE_ALL] = "all"};
    for (size_t mode = 0; mode < sizeof names / sizeof *names; mode++) {
        if (strcmp(value, names[mode]) == 0) {
            ((Program *)program)->compile = (CompileMode)mode;
            return NULL;
        }
    }
    return "no, auto or all";
}

Thrown *program_try(void (*body)(void *data), void *data)
{
    Thrown *thrown = error_catch(body, data);
    if (thrown)
        vm_report(thrown);
    return thrown;
}

void program_include_file(const Program *program)
{
    Value path = string_from(program->file);
    vm_call_base("run_file", &path, 1);
}

static void run_body(void *data)
{
    const Program *program = data;
    program->body(program);
}

bool program_was_interrupted(const Thrown *thrown)
{
    return thrown && type_of(thrown->exception) == base_value("InterruptException");
}

static int close_lookups(int status)
{
    lapse_lookup_close();
    return status;
}

/* The end begins before an error is reported, so that no other task can hold up the report or cut it short.
 */
static int run_hosted(void *program)
{
    profile_module_install();
    Thrown *thrown = error_catch(run_body, program);
    ending_begin();
    if (!thrown)
        vm_exit(EXIT_SUCCESS);
    vm_report(thrown);
    vm_exit(program_was_interrupted(thrown) ? EXIT_INTERRUPTED : EXIT_FAILURE);
}

int program_run(const Program *program)
{
    const VmOptions options = {.compile = program->compile,
                               .compiler = &jit_compiler,
                               .resolver = &resolver,
                               .program_file = program->file,
                               .arguments = program->arguments,
                               .argument_count = program->argument_count};
    Program copy = *program;
    static EndingHook last_hook = {.run = close_lookups};
    ending_add_hook(&last_hook);
    crash_install_handlers();
    return vm_main(&options, run_hosted, &copy);
}
