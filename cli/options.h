/* Command-line options. One table drives both parsing and --help. */
#ifndef LAPSE_CLI_OPTIONS_H
#define LAPSE_CLI_OPTIONS_H

#include <stddef.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name;  /* without the dashes */
    char letter;       /* of the short form; zero if there is none */
    const char *value; /* what --help calls its value; null if it takes none */
    const char *help;
    /* Gives null, or what a valid value is, such as "a number of seconds". */
    const char *(*apply)(const char *value, void *settings);
} Option;

typedef struct {
    const char *name;      /* as typed, such as "lapse profile" */
    const char *operands;  /* such as "FILE [ARGS]" */
    const char *about;     /* a paragraph, without its last newline */
    const Option *options; /* a null name ends them; --help is added */
    /* Stands in for `apply` in the options that have none. */
    const char *(*apply_named)(const char *name, const char *value, void *settings);
    /* If it is there, it is given each operand, and options may come after operands. */
    void (*take_operand)(const char *operand, void *settings);
    void (*print_more_help)(void); /* may be null */
} Command;

/* Applies the options that come before the first operand, and returns that operand's index, which is
 * `argc` if there is none. Exits after --help, and with EXIT_USAGE after a bad option. */
int options_parse(const Command *command, int argc, char **argv, void *settings);

/* Prints the complaint and where to find help, and exits with EXIT_USAGE. */
_Noreturn void options_refuse(const Command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* These give NaN, which fails every comparison, for text that is none. */
double options_number(const char *text);
double options_seconds(const char *text); /* it may end in us, ms, s, m or h */
double options_percent(const char *text); /* it may end in % */

/* Prints a row of --help. */
void options_print_row(const char *term, const char *meaning);

#endif
