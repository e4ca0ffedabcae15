/* The line editor on a terminal: libedit, with history, completion and pasting. */
#ifndef LAPSE_CLI_EDITOR_H
#define LAPSE_CLI_EDITOR_H

#include "cli/input.h"

/* Reads ~/.editrc and the history, which is in $LAPSE_HISTORY or else in ~/.lapse_history. */
void editor_open(void);

/* As input_read_line. A line recalled from the history may hold several. The terminal is in its
 * ordinary mode between calls. */
InputStatus editor_read_line(const char *prompt, Text *line);

void editor_remember(const char *entry);

/* Forgets what is left of the last paste. */
void editor_drop_pasted(void);

#endif
