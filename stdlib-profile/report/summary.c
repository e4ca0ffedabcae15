/* One screen that says where the time went, and why. */
#include "stdlib-profile/report/explain.h"
#include "stdlib-profile/report/grid.h"
#include "stdlib-profile/report/holders.h"
#include "stdlib-profile/report/processes.h"
#include "stdlib-profile/report/ranking.h"

#include <string.h>

/* Of a screen of 50 lines, the headline may take 8 and the footer 5. Each table adds a title and a gap. */
enum {
    LINES_FOR_TABLES = 50 - 8 - 5,
    TABLE_FRAME = 2,
    MOST_FUNCTIONS = 10,
    MOST_LINES = 8,
    MOST_TYPES = 8,
    FEWEST_ROWS = 4, /* of the tables of functions and of lines together */
    MOST_WAITS = 3,
    MOST_PROCESSES = 5,
    MOST_COMPILING_LINES = 2,
    HOT_SHARE = 5,
    SMALLEST_CAUSE_PERCENT = 5,
    SMALLEST_CALLEE_PERCENT = 15,
    CHIEF_CALLEE_PERCENT = 50,
    NARROWEST_WITH_AMOUNTS = 72,
};

typedef struct {
    report *owner;
    const label_tally *totals;
    ranking functions, lines, idle_lines, compiling_lines, loading_lines, causes;
    lock_holders holders;
    process_totals processes;
} summary;

typedef enum {
    OF_FUNCTIONS,
    OF_LINES,
    OF_LINES_BY_FUNCTION,
    OF_IDLE_LINES,
    OF_COMPILING_LINES,
    OF_LOADING_LINES,
    OF_CAUSES
} ranked_thing;

static bool counts_toward(uint32_t cause, ranked_thing thing)
{
    if (thing == OF_IDLE_LINES)
        return explain_is_idle(cause);
    if (thing == OF_LOADING_LINES)
        return cause == LAPSE_ACTIVITY_LOADING;
    return thing == OF_COMPILING_LINES ? cause == LAPSE_ACTIVITY_COMPILING : !explain_is_aside(cause);
}

/* A closure shares its line with the function around it. */
static uint32_t row_of(const report *self, const charge *owed, ranked_thing thing)
{
    if (thing == OF_FUNCTIONS)
        return owed->function;
    return thing == OF_LINES_BY_FUNCTION ? owed->line : self->labels.items[owed->line].place;
}

static ranking rank(report *self, ranked_thing thing)
{
    label_tallies *parts = tally_clear(self, &self->parts);
    for (size_t i = 0; i < self->traces.count; i++) {
        const stack_trace *trace = &self->traces.items[i];
        const charge owed = charges_for(self, trace->stack, trace->cause);
        if (thing == OF_CAUSES && explain_is_known(self, trace->cause))
            tally_pass(parts, trace->cause, trace);
        else if (thing != OF_CAUSES && counts_toward(trace->cause, thing) &&
                 (thing == OF_FUNCTIONS || owed.frame != NO_INDEX ||
                  (thing > OF_LINES_BY_FUNCTION && owed.line != NO_STACK)))
            tally_pass(parts, row_of(self, &owed, thing), trace);
    }
    return ranking_heaviest(self, parts);
}

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

/* Drops the rows past a limit and, but for the first, those too small to matter. */
static void shorten(const report *self, ranking *order, size_t most)
{
    order->count = at_most(order->count, most);
    while (order->count > 1 && order->items[order->count - 1].first < self->weight / SMALLEST_ROW_SHARE)
        order->count--;
}

static size_t height(size_t rows)
{
    return rows ? rows + TABLE_FRAME : 0;
}

static bool leads_without_a_stack(const summary *screen)
{
    return screen->functions.count > 0 && screen->functions.items[0].index == NO_STACK;
}

/* The last row sums up those that do not fit. */
static size_t process_rows(const summary *screen)
{
    return screen->processes.count > 1 ? at_most(screen->processes.count, MOST_PROCESSES + 1) : 0;
}

static size_t aside_rows(const summary *screen)
{
    return screen->idle_lines.count + screen->compiling_lines.count + screen->loading_lines.count;
}

static void fit_screen(summary *screen)
{
    const report *self = screen->owner;
    if (self->profile->store == LAPSE_STORE_ALLOCATIONS)
        shorten(self, &screen->causes, MOST_TYPES);
    shorten(self, &screen->idle_lines, MOST_WAITS);
    shorten(self, &screen->compiling_lines, MOST_COMPILING_LINES);
    shorten(self, &screen->loading_lines, MOST_COMPILING_LINES);
    screen->holders.count = at_most(screen->holders.count, MOST_WAITS);
    while (screen->holders.count > 1 &&
           screen->holders.items[screen->holders.count - 1].weight < self->weight / SMALLEST_ROW_SHARE)
        screen->holders.count--;
    size_t rows = LINES_FOR_TABLES - height(process_rows(screen)) - height(aside_rows(screen)) -
                  height(screen->holders.count) - TABLE_FRAME - TABLE_FRAME - leads_without_a_stack(screen);
    screen->causes.count = at_most(screen->causes.count,
                                   rows > FEWEST_ROWS + TABLE_FRAME ? rows - FEWEST_ROWS - TABLE_FRAME : 0);
    rows -= height(screen->causes.count);
    shorten(self, &screen->functions, at_most(rows - rows / 2, MOST_FUNCTIONS));
    shorten(self, &screen->lines, at_most(rows - screen->functions.count, MOST_LINES));
}

static void print_reason(report *self, const char *title, const char *text)
{
    if (!text[0])
        return;
    page_set_ink(&self->out, INK_FAINT);
    page_text(&self->out, page_format(&self->out, "  %-12s ", title));
    page_set_ink(&self->out, INK_PLAIN);
    page_text(&self->out, text);
    page_newline(&self->out);
}

static const char *holder_text(report *self, const lock_holder *holder)
{
    const char *callers = explain_stack(self, holder->stack, 1);
    return page_format(&self->out, "%s in %s (%s)%s%s", self->labels.items[holder->cause].function,
                       self->labels.items[holder->line].name, places_short(self, holder->line),
                       callers[0] ? " ← " : "", callers);
}

/* A holder that lacked a CPU or was compiling says little about the program, so any other comes first. */
static const char *chief_holder(const summary *screen, uint32_t waiter)
{
    const lock_holder *heaviest = NULL;
    for (size_t i = 0; i < screen->holders.count; i++) {
        const lock_holder *holder = &screen->holders.items[i];
        if (holder->waiter != waiter)
            continue;
        if (holder->cause != labels_cause_of_state(LAPSE_STATE_RUNNABLE) && holder->cause != COMPILER_WAIT &&
            !explain_is_preparation(holder->cause))
            return holder_text(screen->owner, holder);
        heaviest = heaviest ? heaviest : holder;
    }
    return heaviest ? holder_text(screen->owner, heaviest) : "";
}

static uint32_t hottest_line_of(const summary *screen, uint32_t function)
{
    const row_label *labels = screen->owner->labels.items;
    const ranking lines = rank(screen->owner, OF_LINES_BY_FUNCTION);
    for (size_t i = 0; i < lines.count; i++) {
        const row_label *line = &labels[lines.items[i].index];
        if (line->function == labels[function].function && line->file == labels[function].file)
            return lines.items[i].index;
    }
    return function;
}

static const char *preparation_note(const summary *screen, ranked top)
{
    report *self = screen->owner;
    for (size_t i = 0; i < screen->causes.count; i++) {
        ranked cause = screen->causes.items[i];
        if (explain_is_preparation(cause.index) && cause.first > top.first)
            return page_format(&self->out, "%s takes more, %s", self->labels.items[cause.index].function,
                               amounts_percent(self, cause.first));
    }
    return "";
}

static const char *share_of_whole(report *self, uint64_t weight)
{
    return page_format(&self->out, "%s of %s %s%s", amounts_percent_and_margin(self, weight),
                       amounts_natural(self, self->weight), self->profile->counts_only ? "" : "of ",
                       footer_measure(self));
}

static void print_top_function(summary *screen, ranked top)
{
    report *self = screen->owner;
    page *out = &self->out;
    const char *place = places_short(self, hottest_line_of(screen, top.index));
    page_set_ink(out, INK_HOT);
    page_text(out, labels_short_name(self, &self->labels.items[top.index]));
    page_set_ink(out, INK_STRONG);
    page_text(out, place[0] ? page_format(out, " (%s)", place) : "");
    page_text(out, page_format(out, " takes %s", share_of_whole(self, top.first)));
    page_newline(out);
    bool timed = self->profile->store == LAPSE_STORE_TIME;
    print_reason(self, timed ? "spent on" : "types",
                 explain_parts(self, top.index, BY_CAUSE, 4, SMALLEST_CAUSE_PERCENT));
    print_reason(self, "in calls to", explain_parts(self, top.index, BY_CALLEE, 4, SMALLEST_CALLEE_PERCENT));
    print_reason(self, "lock holder", chief_holder(screen, top.index));
    print_reason(self, "called by", explain_callers(self, top.index));
    print_reason(self, "look for", explain_suspect(self, top.index));
    print_reason(self, "but note", preparation_note(screen, top));
}

static void print_headline(summary *screen)
{
    report *self = screen->owner;
    const ranking *functions = &screen->functions;
    const size_t top = leads_without_a_stack(screen);
    if (top) {
        const uint64_t weight = functions->items[0].first;
        page_set_ink(&self->out, INK_STRONG);
        page_text(&self->out,
                  page_format(&self->out, "No stack is known for %s%s", share_of_whole(self, weight),
                              explain_stackless_thread(self, weight)));
        page_newline(&self->out);
    }
    if (top < functions->count)
        print_top_function(screen, functions->items[top]);
    if (functions->count > 0)
        page_newline(&self->out);
}

/* A narrow page needs the room for names. */
static bool shows_amounts(const report *self)
{
    return self->out.width == 0 || self->out.width >= NARROWEST_WITH_AMOUNTS;
}

/* Every table starts with a share, its margin and its amount. */
static grid start_table(report *self, const char *layout, const char *titles)
{
    const char *amount = self->profile->store == LAPSE_STORE_TIME && !self->profile->counts_only ? "Time"
                         : self->profile->counts_only || self->units == LAPSE_UNITS_SAMPLES      ? "Count"
                                                                                                 : "Bytes";
    grid table = {.out = &self->out,
                  .layout = page_format(&self->out, " r r  %s%s", shows_amounts(self) ? "r  " : "", layout)};
    grid_add_titles(&table, " Share|     ");
    if (shows_amounts(self))
        grid_add_titles(&table, page_format(&self->out, "%8s", amount));
    grid_add_titles(&table, titles);
    return table;
}

static void start_row(report *self, grid *table, uint64_t weight)
{
    grid_add(table, amounts_percent(self, weight), weight >= self->weight / HOT_SHARE ? INK_HOT : INK_PLAIN);
    grid_add(table, amounts_margin(self, weight), INK_FAINT);
    if (shows_amounts(self))
        grid_add(table, amounts_natural(self, weight), INK_PLAIN);
}

static void finish_table(grid *table, size_t rows)
{
    if (rows == 0)
        return;
    grid_print(table);
    page_newline(table->out);
}

static void print_processes(summary *screen)
{
    report *self = screen->owner;
    const process_totals *all = &screen->processes;
    const size_t rows = process_rows(screen), named = all->count > rows && rows ? rows - 1 : rows;
    grid table = start_table(self, "r  l", "PID|Process");
    uint64_t rest = 0;
    for (size_t i = 0; i < named; i++) {
        const char *name = profile_name_of(&self->profile->processes, all->items[i].process);
        const size_t id_length = name ? strcspn(name, " ") : 0;
        start_row(self, &table, all->items[i].weight);
        grid_add(&table, page_format(&self->out, "%.*s", (int)id_length, name ? name : ""), INK_FAINT);
        grid_add(&table, name && name[id_length] ? name + id_length + 1 : "", INK_PLAIN);
    }
    for (size_t i = named; i < all->count; i++)
        rest += all->items[i].weight;
    if (named < rows) {
        start_row(self, &table, rest);
        grid_add(&table, "", INK_FAINT);
        grid_add(&table, page_format(&self->out, "[%zu more]", all->count - named), INK_NOTE);
    }
    finish_table(&table, rows);
}

static const char *chief_reason(summary *screen, uint32_t function)
{
    report *self = screen->owner;
    const char *callee = explain_parts(self, function, BY_CALLEE, 1, CHIEF_CALLEE_PERCENT);
    return callee[0] ? page_format(&self->out, "calling %s", callee)
                     : explain_parts(self, function, BY_CAUSE, 2, SMALLEST_CAUSE_PERCENT);
}

static void print_functions(summary *screen)
{
    report *self = screen->owner;
    grid table = start_table(self, "r  l  l  l", "Total|Function|File|Mostly");
    for (size_t i = 0; i < screen->functions.count; i++) {
        uint32_t function = screen->functions.items[i].index;
        const row_label *label = &self->labels.items[function];
        start_row(self, &table, screen->functions.items[i].first);
        grid_add(&table, amounts_percent(self, screen->totals[function].total), INK_PLAIN);
        grid_add(&table, labels_short_name(self, label), labels_ink(label));
        grid_add_link(&table, places_short(self, function), INK_FAINT, label->link);
        grid_add(&table, chief_reason(screen, function), INK_NOTE);
    }
    finish_table(&table, screen->functions.count);
}

/* The line's source, or else its function's name. */
static const char *line_text(report *self, const row_label *label)
{
    source_lines lines = quotes_of(self, label->file);
    const char *text = quotes_line(&lines, label->line);
    text += strspn(text, " ");
    return text[0] ? text : label->is_note ? "outside your code" : label->name;
}

static void add_lines(report *self, grid *table, const ranking *lines, const char *reason)
{
    for (size_t i = 0; i < lines->count; i++) {
        const row_label *label = &self->labels.items[lines->items[i].index];
        start_row(self, table, lines->items[i].first);
        if (reason)
            grid_add(table, reason, INK_NOTE);
        grid_add_link(table, places_short(self, lines->items[i].index), INK_FAINT, label->link);
        grid_add(table, line_text(self, label), INK_PLAIN);
    }
}

static void print_lines(summary *screen)
{
    grid table = start_table(screen->owner, "l  l", "Line|Source");
    add_lines(screen->owner, &table, &screen->lines, NULL);
    finish_table(&table, screen->lines.count);
}

static void print_aside(summary *screen)
{
    grid table = start_table(screen->owner, "l  l  l", "Not ranked|Line|Source");
    add_lines(screen->owner, &table, &screen->idle_lines, "idle");
    add_lines(screen->owner, &table, &screen->compiling_lines, "compiling");
    add_lines(screen->owner, &table, &screen->loading_lines, "loading");
    finish_table(&table, aside_rows(screen));
}

static void print_holders(summary *screen)
{
    report *self = screen->owner;
    grid table = start_table(self, "l  l", "Lock wait in|Meanwhile the holder");
    for (size_t i = 0; i < screen->holders.count; i++) {
        const lock_holder *holder = &screen->holders.items[i];
        start_row(self, &table, holder->weight);
        grid_add(&table, self->labels.items[holder->waiter].name, INK_PLAIN);
        grid_add(&table, holder_text(self, holder), INK_PLAIN);
    }
    finish_table(&table, screen->holders.count);
}

static double allocations_of(const report *self, uint32_t type)
{
    double count = 0;
    for (size_t i = 0; i < self->traces.count; i++)
        count += self->traces.items[i].cause == type ? self->traces.items[i].allocations : 0;
    return count;
}

static void print_causes(summary *screen)
{
    report *self = screen->owner;
    bool timed = self->profile->store == LAPSE_STORE_TIME;
    grid table = timed ? start_table(self, "l", "Activity") : start_table(self, "r  l", "Objects|Type");
    for (size_t i = 0; i < screen->causes.count; i++) {
        uint32_t cause = screen->causes.items[i].index;
        start_row(self, &table, screen->causes.items[i].first);
        if (!timed)
            grid_add(&table, amounts_many(self, allocations_of(self, cause)), INK_PLAIN);
        grid_add(&table, self->labels.items[cause].function, INK_NOTE);
    }
    finish_table(&table, screen->causes.count);
}

void summary_print(report *self)
{
    summary screen = {.owner = self, .totals = charges_tally(self)->by_label};
    screen.functions = rank(self, OF_FUNCTIONS);
    screen.lines = rank(self, OF_LINES);
    screen.idle_lines = rank(self, OF_IDLE_LINES);
    screen.compiling_lines = rank(self, OF_COMPILING_LINES);
    screen.loading_lines = rank(self, OF_LOADING_LINES);
    screen.causes = rank(self, OF_CAUSES);
    screen.holders = holders_find(self);
    screen.processes = processes_rank(self);
    print_processes(&screen);
    print_headline(&screen);
    fit_screen(&screen);
    print_functions(&screen);
    print_lines(&screen);
    print_holders(&screen);
    print_aside(&screen);
    print_causes(&screen);
}
