#ifndef LAPSE_CLI_DIFF_COMMAND_H
#define LAPSE_CLI_DIFF_COMMAND_H

/* `lapse diff`. Returns the exit status. */
int diff_command(int argc, char **argv);

#endif
