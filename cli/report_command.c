#include "cli/report_command.h"

#include "cli/progress.h"
#include "cli/saved_profiles.h"
#include "stdlib-profile/module/binding.h"

#include <stdlib.h>

static Option options[OPTION_ROWS] = {
    {"output", 'o', "FILE", "Write .pb.gz, .folded, .speedscope.json or .html in place of a report",
     saved_set_output},
    SAVED_INPUT_OPTIONS,
};

static Command command = {
    .name = "lapse report",
    .operands = "FILE...",
    .about = "Prints a report on profiles, added up. A directory stands for its files.\n"
             "It reads pprof, `perf script` text, .cpuprofile, speedscope's JSON and collapsed stacks.\n"
             "The options from --format on are those of Profile.print; the default format is summary.",
};

int report_command(int argc, char **argv)
{
    SavedSettings settings;
    saved_parse(&command, options, NULL, argc, argv, &settings);
    if (settings.operand_count == 0)
        options_refuse(&command, "no file was given");
    lapse_profile *profile = saved_load(&settings, settings.operands, settings.operand_count);
    lapse_message problem;
    progress_say("Writing the %s", settings.output ? "file" : "report");
    if (settings.output) {
        saved_check(&settings, lapse_profile_save(profile, settings.output, &settings.report, &problem),
                    &problem);
        progress_end();
        profile_module_tell(&problem);
    } else {
        char *text = NULL;
        size_t size = 0;
        saved_check(&settings, lapse_report(profile, &settings.report, &text, &size, &problem), &problem);
        saved_print(&settings, text, size);
    }
    lapse_profile_free(profile);
    return EXIT_SUCCESS;
}
