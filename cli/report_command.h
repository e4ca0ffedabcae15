#ifndef LAPSE_CLI_REPORT_COMMAND_H
#define LAPSE_CLI_REPORT_COMMAND_H

/* `lapse report`. Returns the exit status. */
int report_command(int argc, char **argv);

#endif
