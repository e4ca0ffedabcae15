/* The `lapse` command. */
#include "cli/diff_command.h"
#include "cli/operand.h"
#include "cli/profile_command.h"
#include "cli/program.h"
#include "cli/record_command.h"
#include "cli/repl.h"
#include "cli/report_command.h"
#include "jit/tools.h"
#include "runtime/vm/lower/load.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name, *help;
    int (*run)(int argc, char **argv); /* argv[0] is the subcommand's name */
} Subcommand;

static const Subcommand subcommands[] = {
    {"profile", "Run a program, and print where its time went", profile_command},
#ifdef __linux__
    {"record", "Profile a native program, unmodified", record_command},
#endif
    {"report", "Print, merge or convert saved profiles", report_command},
    {"diff", "Compare two saved profiles", diff_command},
};

enum { SUBCOMMAND_COUNT = sizeof subcommands / sizeof *subcommands };

typedef struct {
    Program program;
    const char **snippets; /* the code of each -e; a null pointer ends them */
    size_t snippet_count;
} Settings;

static const char *add_snippet(const char *code, void *data)
{
    Settings *settings = data;
    settings->snippets[settings->snippet_count++] = code;
    return NULL;
}

static const char *enable_tool(const char *name, void *settings)
{
    static const char *const names[TOOL_COUNT] = {
        [TOOL_PERF_MAP] = "perf", [TOOL_JITDUMP] = "jitdump", [TOOL_GDB] = "gdb"};
    (void)settings;
    for (Tool tool = 0; tool < TOOL_COUNT; tool++) {
        if (strcmp(name, names[tool]) != 0)
            continue;
        if (tools_enable(tool))
            return NULL;
        fprintf(stderr, "lapse: the file for --tool=%s cannot be made: %s\n", name, strerror(errno));
        exit(EXIT_FAILURE);
    }
    return "perf, jitdump or gdb";
}

static const char *print_version(const char *value, void *settings)
{
    (void)value, (void)settings;
    puts("lapse " LAPSE_VERSION);
    exit(EXIT_SUCCESS);
}

static void print_subcommands(void)
{
    puts("\nSubcommands, each with a --help of its own:");
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        options_print_row(subcommands[i].name, subcommands[i].help);
}

static const Option options[] = {
    {"eval", 'e', "CODE", "Run CODE in place of a file; may be repeated", add_snippet},
    PROGRAM_COMPILE_OPTION,
    {"tool", 0, "perf|jitdump|gdb", "Tell this tool about compiled code; may be repeated", enable_tool},
    {"version", 'v', NULL, "Print the version and exit", print_version},
    {0},
};

static const Command command = {
    .name = "lapse",
    .operands = "[FILE [ARGS]]\n       lapse SUBCOMMAND ...",
    .about = "Runs a program written in a subset of Julia, with a sampling profiler built in.\n"
             "Without FILE or -e, starts the REPL.",
    .options = options,
    .print_more_help = print_subcommands,
};

static void run_snippets(const Program *program)
{
    for (const char *const *code = program->data; *code; code++)
        vm_run_source(module_main, source_new("none", *code, strlen(*code)), false);
}

/* A bare word that names no file is more likely a mistyped subcommand, or one that came after an option. */
static void check_file(const char *path)
{
    if (!operand_check_source(&command, path) && !strpbrk(path, "./") && access(path, F_OK) != 0)
        options_refuse(&command,
                       "there is no file '%s'; a subcommand comes first, and is one that --help lists", path);
}

static int run_program(int argc, char **argv)
{
    const char *snippets[argc + 1];
    Settings settings = {.program.compile = COMPILE_AUTO, .snippets = snippets};
    int next = options_parse(&command, argc, argv, &settings);
    snippets[settings.snippet_count] = NULL;

    Program *program = &settings.program;
    if (settings.snippet_count > 0) {
        program->body = run_snippets;
        program->data = snippets;
    } else if (next < argc) {
        program->body = program_include_file;
        program->file = argv[next++];
        check_file(program->file);
    } else {
        program->body = repl_run;
    }
    program->arguments = argv + next;
    program->argument_count = argc - next;
    return program_run(program);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < SUBCOMMAND_COUNT; i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return subcommands[i].run(argc - 1, argv + 1);
    return run_program(argc, argv);
}
