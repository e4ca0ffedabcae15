/* Finds the program that `lapse record` is to run, and makes sure that a library can be loaded into it. */
#ifndef LAPSE_CLI_RECORD_PROGRAM_H
#define LAPSE_CLI_RECORD_PROGRAM_H

/* As in env(1), so that the statuses below these stay the command's own. */
enum { EXIT_CANNOT_RECORD = 125, EXIT_CANNOT_RUN, EXIT_NOT_FOUND };

/* The caller frees the path. Ends the process, with a message, if there is none that can be recorded. */
char *record_program_find(const char *name);

/* Prints the complaint, and ends the process. */
_Noreturn void record_give_up(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
