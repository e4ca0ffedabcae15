/* The read-eval-print loop. */
#ifndef LAPSE_CLI_REPL_H
#define LAPSE_CLI_REPL_H

#include "cli/program.h"

/* A Program's body: runs entries from standard input until it ends. It prompts only on a terminal. */
void repl_run(const Program *program);

#endif
