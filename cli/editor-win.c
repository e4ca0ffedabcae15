/* The Windows console edits lines and keeps a history by itself. */
#include "cli/editor.h"

void editor_open(void)
{
}

InputStatus editor_read_line(const char *prompt, Text *line)
{
    fputs(prompt, stdout);
    fflush(stdout);
    return input_read_line(line);
}

void editor_remember(const char *entry)
{
    (void)entry;
}

void editor_drop_pasted(void)
{
}
