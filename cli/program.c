#include "cli/program.h"

#include "cli/crash.h"
#include "jit/jit.h"
#include "stdlib-profile/module/binding.h"

#include <signal.h>
#include <stdio.h>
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

static void report_error(void *thrown)
{
    vm_call_base("report_error", &thrown, 1);
}

static const char *exception_name(const Thrown *thrown)
{
    return type_of(thrown->exception)->family->name->name;
}

Thrown *program_try(void (*body)(void *data), void *data)
{
    Thrown *thrown = error_catch(body, data);
    if (!thrown)
        return NULL;
    Thrown *second = error_catch(report_error, thrown);
    if (second)
        fprintf(stderr, "ERROR: %s, which could not be shown because of %s\n", exception_name(thrown),
                exception_name(second));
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

static void flush_streams(void *unused)
{
    (void)unused;
    vm_call_base("finish", NULL, 0);
}

bool program_flush(void)
{
    bool flushed = !program_try(flush_streams, NULL);
    fflush(stdout);
    return flushed;
}

bool program_was_interrupted(const Thrown *thrown)
{
    return thrown && type_of(thrown->exception) == base_value("InterruptException");
}

static int run_hosted(void *program)
{
    profile_module_install();
    Thrown *thrown = program_try(run_body, program);
    bool flushed = program_flush();
    if (program_was_interrupted(thrown))
        return EXIT_INTERRUPTED;
    return thrown || !flushed ? EXIT_FAILURE : EXIT_SUCCESS;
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
    crash_install_handlers();
    return vm_main(&options, run_hosted, &copy);
}
