"""Whether the output that a page shows could have come from the command that printed some other output.

Figures differ from run to run, and the smaller rows of a table come and go. Sentences and headings do not.
"""

import re

# A figure takes its unit with it, since the figure decides that, as in "1 row" and "2 rows".
FIGURE = re.compile(r"[-+±]?\d[\d.,]*(?:%| (?:[nµm]?s|min|rows?|[KMG]iB|B|[kMG])\b)?")
# Sentences start in the first column, and headings with a capital.
ROW = re.compile(r"[\d╎]| +[^ A-Z]")
# What a comparison makes of a change follows from the figures.
VERDICT = re.compile(r"\b(?:faster|slower|new|gone|within the noise)\b")
LEFT_OUT = "…"
WORDS_THAT_NAME_A_ROW = 2


def words(line):
    return re.findall(r"\w+", FIGURE.sub(" ", VERDICT.sub("", line)))


def shape_fault(shown, printed):
    """What the page shows that was not printed, or None."""
    lines = [line for line in shown.splitlines() if line.strip() != LEFT_OUT and words(line)]
    printed_lines = [words(line) for line in printed.splitlines()]
    unread = iter(printed_lines)
    for line in lines:
        # A busy machine adds remarks to the end of a report.
        if not ROW.match(line) and not any(other[:len(words(line))] == words(line) for other in unread):
            return f"this line was not printed in its place: {line}"
    rows = [line for line in lines if ROW.match(line)]
    names = [other[:WORDS_THAT_NAME_A_ROW] for other in printed_lines]
    absent = [row for row in rows if words(row)[:WORDS_THAT_NAME_A_ROW] not in names]
    return "most rows were not printed:\n" + "\n".join(absent) if 2 * len(absent) > len(rows) else None
