#include "cli/editor.h"

#include "cli/completion.h"
#include "cli/entry.h"
#include "runtime/vm/ending.h"
#include "runtime/vm/error.h"

#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

/* A terminal that is asked to will put these marks around pasted text. */
#define MARK_PASTES "\033[?2004h"
#define STOP_MARKING_PASTES "\033[?2004l"
#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"

enum { HISTORY_ENTRIES = 2000, QUOTE_KEY = 'V' - '@', REPLACEMENT_CHARACTER = 0xfffd };

static struct {
    EditLine *line;
    History *history;
    const char *history_path, *prompt;
    InputStatus status; /* of the last read from the terminal */
    Text pasted;        /* keys that are still to be played, from `played` on */
    uint32_t played;
    struct termios mode; /* the terminal's, while a line is being edited */
    struct termios usual_mode;
    bool is_editing; /* changed inside a SECTION_OUTPUT */
} editor;

static const char *give_prompt(EditLine *line)
{
    (void)line;
    return editor.prompt;
}

static bool next_byte(char *byte)
{
    if (editor.played < editor.pasted.count) {
        *byte = editor.pasted.items[editor.played++];
        return true;
    }
    editor.status = input_read_byte(byte);
    return editor.status == INPUT_READ;
}

static int read_character(EditLine *line, wchar_t *character)
{
    (void)line;
    mbstate_t state = {0};
    for (char byte; next_byte(&byte);) {
        size_t length = mbrtowc(character, &byte, 1, &state);
        if (length == (size_t)-1)
            *character = REPLACEMENT_CHARACTER;
        if (length != (size_t)-2)
            return 1;
    }
    return 0;
}

/* Terminals send CR, LF or both for the end of a line, and libedit's mode swaps the two. */
static Text read_pasted_text(void)
{
    const size_t mark_length = strlen(PASTE_END);
    Text text = {0};
    char partner = 0;
    for (char byte; next_byte(&byte);) {
        bool ends_line = byte == '\r' || byte == '\n';
        if (ends_line && byte == partner) {
            partner = 0;
            continue;
        }
        partner = (char)(ends_line ? '\r' + '\n' - byte : 0);
        LIST_PUSH(&text, ends_line ? '\n' : byte);
        if (text.count >= mark_length &&
            memcmp(text.items + text.count - mark_length, PASTE_END, mark_length) == 0) {
            text.count -= mark_length;
            return text;
        }
    }
    return (Text){0};
}

/* Pasted code is played as keys, with its tabs and other control characters quoted. */
static unsigned char paste(EditLine *line, int key)
{
    (void)line, (void)key;
    Text code = entry_pasted_code(read_pasted_text());
    editor.pasted = (Text){0};
    editor.played = 0;
    for (uint32_t i = 0; i < code.count; i++) {
        unsigned char byte = (unsigned char)code.items[i];
        if ((byte < ' ' && byte != '\n') || byte == 0x7f)
            LIST_PUSH(&editor.pasted, QUOTE_KEY);
        LIST_PUSH(&editor.pasted, code.items[i]);
    }
    return editor.status == INPUT_READ ? CC_NORM : CC_EOF;
}

static int display_width(const char *name)
{
    wchar_t wide[strlen(name) + 1];
    return wcswidth(wide, mbstowcs(wide, name, strlen(name) + 1));
}

static void list_names(const Completion *completion)
{
    int width = 1, screen_width = 0;
    for (uint32_t i = 0; i < completion->names.count; i++)
        if (display_width(completion->names.items[i]) + 2 > width)
            width = display_width(completion->names.items[i]) + 2;
    el_get(editor.line, EL_GETTC, "co", &screen_width);
    uint32_t columns = screen_width > width ? (uint32_t)(screen_width / width) : 1;
    for (uint32_t i = 0; i < completion->names.count; i++) {
        const char *name = completion->names.items[i];
        printf("%s%s%*s", i % columns ? "" : "\n", name, width - display_width(name), "");
    }
    putchar('\n');
}

static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    const LineInfo *text = el_line(line);
    if (text->cursor == text->buffer || strchr(" \t\n", text->cursor[-1]))
        return el_insertstr(line, "    ") == 0 ? CC_REFRESH : CC_ERROR;
    Completion completion = completion_find(text->buffer, (size_t)(text->cursor - text->buffer));
    if (completion.addition[0])
        return el_insertstr(line, completion.addition) == 0 ? CC_REFRESH : CC_ERROR;
    if (completion.names.count < 2)
        return completion.names.count ? CC_NORM : CC_ERROR;
    list_names(&completion);
    return CC_REDISPLAY;
}

static History *load_history(void)
{
    HistEvent event;
    History *entries = history_init();
    if (!entries)
        error_raise_out_of_memory();
    history(entries, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(entries, &event, H_SETUNIQUE, 1);
    history(entries, &event, H_LOAD, editor.history_path);
    return entries;
}

/* The file is read again first, so that sessions side by side keep each other's entries.
 * Where it cannot be written, the history lasts for the session. */
void editor_remember(const char *entry)
{
    HistEvent event;
    history(editor.history, &event, H_ENTER, entry);
    History *saved = load_history();
    history(saved, &event, H_ENTER, entry);
    ending_enter(SECTION_OUTPUT);
    history(saved, &event, H_SAVE, editor.history_path);
    ending_leave(SECTION_OUTPUT);
    history_end(saved);
}

static const char *find_history_path(void)
{
    const char *chosen = getenv("LAPSE_HISTORY"), *home = getenv("HOME");
    if (chosen)
        return string_from(chosen)->bytes;
    return home ? string_format("%s/.lapse_history", home)->bytes : "";
}

static void bind_keys(void)
{
    static const char *const bindings[][2] = {
        {"^I", "lapse-complete"},      {PASTE_START, "lapse-paste"},       {"^R", "em-inc-search-prev"},
        {"^W", "ed-delete-prev-word"}, {"\033[3~", "ed-delete-next-char"}, {"\033[1~", "ed-move-to-beg"},
        {"\033[4~", "ed-move-to-end"}, {"\033[1;5C", "em-next-word"},      {"\033[1;5D", "ed-prev-word"},
    };
    el_set(editor.line, EL_EDITOR, "emacs");
    el_set(editor.line, EL_ADDFN, "lapse-complete", "Complete the name before the cursor", complete);
    el_set(editor.line, EL_ADDFN, "lapse-paste", "Take pasted text", paste);
    for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++)
        el_set(editor.line, EL_BIND, bindings[i][0], bindings[i][1], NULL);
}

/* A task may end the process while a line is being edited. */
static int restore_terminal(int status)
{
    if (editor.is_editing) {
        puts(STOP_MARKING_PASTES);
        tcsetattr(STDIN_FILENO, TCSANOW, &editor.usual_mode);
    }
    return status;
}

void editor_open(void)
{
    static EndingHook hook = {.run = restore_terminal};
    ending_add_hook(&hook);
    /* Source is UTF-8 whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    editor.line = el_init("lapse", stdin, stdout, stderr);
    if (!editor.line)
        error_raise_out_of_memory();
    editor.history_path = find_history_path();
    editor.history = load_history();
    el_set(editor.line, EL_HIST, history, editor.history);
    el_set(editor.line, EL_PROMPT, give_prompt);
    el_set(editor.line, EL_GETCFN, read_character);
    bind_keys();
    el_source(editor.line, NULL);
}

/* After Ctrl-Z the shell has put back its own mode. libedit's handlers would see to that, but they
 * pass each signal on to the whole process group. */
static void restore_mode(int number)
{
    (void)number;
    tcsetattr(STDIN_FILENO, TCSANOW, &editor.mode);
}

InputStatus editor_read_line(const char *prompt, Text *line)
{
    struct sigaction resume = {.sa_handler = restore_mode, .sa_flags = SA_RESTART}, previous;
    editor.prompt = prompt;
    editor.status = INPUT_READ;
    el_resize(editor.line);
    ending_enter(SECTION_OUTPUT);
    editor.is_editing = true;
    tcgetattr(STDIN_FILENO, &editor.usual_mode);
    /* Left to itself, libedit prompts first, and the terminal would echo a quick answer as well. */
    el_set(editor.line, EL_PREP_TERM, 1);
    tcgetattr(STDIN_FILENO, &editor.mode);
    sigaction(SIGCONT, &resume, &previous);
    fputs(MARK_PASTES, stdout);
    ending_leave(SECTION_OUTPUT);

    int length;
    const char *text = el_gets(editor.line, &length);
    ending_enter(SECTION_OUTPUT);
    printf("%s%s", STOP_MARKING_PASTES, text ? "" : editor.status == INPUT_INTERRUPTED ? "^C\n" : "\n");
    fflush(stdout);
    sigaction(SIGCONT, &previous, NULL);
    editor.is_editing = false;
    ending_leave(SECTION_OUTPUT);

    if (editor.status != INPUT_READ || !text)
        return editor.status == INPUT_INTERRUPTED ? INPUT_INTERRUPTED : INPUT_ENDED;
    text_append(line, text, strlen(text));
    if (line->count == 0 || line->items[line->count - 1] != '\n')
        LIST_PUSH(line, '\n');
    return INPUT_READ;
}

void editor_drop_pasted(void)
{
    editor.played = editor.pasted.count;
}
