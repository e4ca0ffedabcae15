/* How to get lines for native code that has none. Without debug data nothing records the compiler, but the
 * functions of its runtime are on the stacks. */
#include "stdlib-profile/report/explain.h"
#include "stdlib-profile/report/known_code.h"

#include <string.h>

static const char FOR_RUST[] = "with `debug = true` under [profile.release] in Cargo.toml, or `rustc -g`";
static const char FOR_FORTRAN[] = "with `gfortran -g`, and do not strip it";

static const struct {
    const char *sign; /* the start of a function's name, or of a binary's */
    const char *advice;
} COMPILERS[] = {
    {"std::rt::lang_start", FOR_RUST},
    {"std::sys::", FOR_RUST},
    {"runtime.goexit", "with `go build`, without `-ldflags=-w` or `-s`"},
    {"MAIN__", FOR_FORTRAN},
    {"libgfortran", FOR_FORTRAN},
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *advice_for_image(const report *self, const char *image)
{
    for (size_t i = 0; i < self->profile->frames.count; i++) {
        const frame_facts *facts = &self->facts[i];
        for (size_t j = 0; j < sizeof COMPILERS / sizeof *COMPILERS; j++)
            if ((facts->image == image && starts_with(facts->plain_name, COMPILERS[j].sign)) ||
                starts_with(places_base_name(facts->image), COMPILERS[j].sign))
                return COMPILERS[j].advice;
    }
    return "with `-g` added to the flags of gcc or clang, and do not strip it";
}

const char *explain_missing_lines(report *self, uint32_t function)
{
    const frame_facts *facts = NULL;
    for (size_t i = 0; i < self->profile->frames.count && !facts; i++)
        facts = self->function_labels[i] == function && self->facts[i].lacks_source ? &self->facts[i] : NULL;
    /* Where the lookup failed the footer says why, and another profiler may not have asked for lines. */
    if (!facts || !facts->image[0] || !self->profile->recorded || self->profile->lookup_problem ||
        facts->image[0] == '[')
        return "";
    /* The lines of an interpreter's own source are not the ones that its user lacks. */
    if (known_code_is_interpreter(facts->image))
        return "";
    const char *name = places_base_name(facts->image);
    if (known_code_by_image(facts->image) != AUTHOR_USER)
        return page_format(&self->out, "install the debug symbols of %.30s, or set DEBUGINFOD_URLS", name);
    return page_format(&self->out, "build %.24s %s", name, advice_for_image(self, facts->image));
}
