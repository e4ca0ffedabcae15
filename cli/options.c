#include "cli/options.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPTIONS = 64,
    OPERAND_CODE = 1,
    FIRST_LONG_CODE = 256,
    TERM_WIDTH = 26,
    LONGEST_COMPLAINT = 8192
};

static const Option help_option = {"help", 'h', NULL, "Print this help and exit", NULL};

/* A command's options, and the same in the two forms that getopt_long reads. */
typedef struct {
    const Option *options[MOST_OPTIONS];
    int count;
    struct option names[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 3];
} Grammar;

static void add_option(Grammar *grammar, const Option *option)
{
    assert(grammar->count < MOST_OPTIONS);
    int index = grammar->count++;
    int code = option->letter ? option->letter : FIRST_LONG_CODE + index;
    grammar->options[index] = option;
    grammar->names[index] =
        (struct option){option->name, option->value ? required_argument : no_argument, NULL, code};
    char *end = strchr(grammar->letters, '\0');
    end[0] = option->letter;
    end[1] = option->letter && option->value ? ':' : '\0';
}

static const Option *find_option(const Grammar *grammar, int code)
{
    for (int i = 0; i < grammar->count; i++)
        if (grammar->names[i].val == code)
            return grammar->options[i];
    return NULL;
}

typedef struct {
    const char *name; /* a null one ends a list of them */
    double size;
} Unit;

static double read_quantity(const char *text, const Unit *units)
{
    char *end = NULL;
    double number = strtod(text, &end);
    for (const Unit *unit = units; unit->name && end != text; unit++)
        if (strcmp(end, unit->name) == 0)
            return number * unit->size;
    return NAN;
}

double options_number(const char *text)
{
    return read_quantity(text, (const Unit[]){{"", 1}, {0}});
}

double options_seconds(const char *text)
{
    return read_quantity(
        text, (const Unit[]){{"", 1}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {0}});
}

double options_percent(const char *text)
{
    return read_quantity(text, (const Unit[]){{"", 1}, {"%", 1}, {0}});
}

void options_print_row(const char *term, const char *meaning)
{
    bool fits = strlen(term) <= TERM_WIDTH;
    if (!fits)
        printf("  %s\n", term);
    printf("  %-*s %s\n", TERM_WIDTH, fits ? term : "", meaning);
}

static void print_option(const Option *option)
{
    char short_form[8] = "", term[80];
    if (option->letter)
        snprintf(short_form, sizeof short_form, "-%c,", option->letter);
    snprintf(term, sizeof term, "%-3s --%s%s%s", short_form, option->name, option->value ? "=" : "",
             option->value ? option->value : "");
    options_print_row(term, option->help);
}

static void print_help(const Command *command, const Grammar *grammar)
{
    printf("Usage: %s [OPTIONS] %s\n\n%s\n\nOptions:\n", command->name, command->operands, command->about);
    for (int i = 0; i < grammar->count; i++)
        print_option(grammar->options[i]);
    if (command->print_more_help)
        command->print_more_help();
}

void options_refuse(const Command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char complaint[LONGEST_COMPLAINT];
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    /* A file's name may hold what a terminal would obey. */
    for (char *byte = complaint; *byte; byte++)
        if (iscntrl((unsigned char)*byte))
            *byte = '?';
    fprintf(stderr, "%s: %s\nTry '%s --help'.\n", command->name, complaint, command->name);
    exit(EXIT_USAGE);
}

/* getopt_long leaves in `optopt` the option that it recognised but could not take. */
static _Noreturn void refuse_word(const Command *command, const Grammar *grammar, const char *word)
{
    const Option *option = find_option(grammar, optopt);
    if (!option)
        options_refuse(command, "unknown option '%s'", word);
    if (option->value)
        options_refuse(command, "--%s needs a value: %s", option->name, option->value);
    options_refuse(command, "--%s takes no value", option->name);
}

int options_parse(const Command *command, int argc, char **argv, void *settings)
{
    /* "+" stops at the first operand, so that a program's own options reach it. ":" silences getopt. */
    Grammar grammar = {.letters = "+:"};
    if (command->take_operand)
        grammar.letters[0] = '-';
    for (const Option *option = command->options; option->name; option++)
        add_option(&grammar, option);
    add_option(&grammar, &help_option);

    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, grammar.letters, grammar.names, NULL);
        if (code == OPERAND_CODE && command->take_operand) {
            command->take_operand(optarg, settings);
            continue;
        }
        while (code == -1 && command->take_operand && optind < argc)
            command->take_operand(argv[optind++], settings);
        if (code == -1)
            return optind;
        const Option *option = find_option(&grammar, code);
        if (!option)
            refuse_word(command, &grammar, word);
        if (option == &help_option) {
            print_help(command, &grammar);
            exit(EXIT_SUCCESS);
        }
        const char *valid = option->apply ? option->apply(optarg, settings)
                                          : command->apply_named(option->name, optarg, settings);
        if (valid)
            options_refuse(command, "--%s must be %s, not '%s'", option->name, valid, optarg);
    }
}
