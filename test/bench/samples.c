/* Usage: samples COUNT FILE
 * Saves made-up samples with time stamps, on eight threads, and prints how long saving and loading took.
 * The stacks are ragged and 16 to 31 frames deep, and one in four or so is distinct. */
#include "test/bench/support.h"

enum { DEEPEST = 32, CHOICES = 8, THREADS = 8, INTERVAL_NS = 1000000 };

static void define_frames(lapse_profile *profile)
{
    for (uint32_t word = 1; word <= DEEPEST * CHOICES; word++) {
        char name[32];
        snprintf(name, sizeof name, "function_%u", word / 2);
        check(
            lapse_profile_define(profile, word, &(lapse_source_frame){name, "made_up.jl", .line = word}, 1));
    }
}

static void add_samples(lapse_profile *profile, uint64_t count)
{
    uint64_t state = 1, words[DEEPEST];
    for (uint64_t i = 0; i < count; i++) {
        uint64_t path = draw(&state) % (count / 4 + 1), depth = DEEPEST / 2 + path % (DEEPEST / 2);
        for (uint64_t level = 0; level < depth; level++)
            words[depth - 1 - level] = 1 + level * CHOICES + draw(&path) % (1 + level / 4);
        lapse_sample sample = {.thread = 1 + i % THREADS, .task = 1, .weight = INTERVAL_NS};
        sample.time_ns = (2 + i / THREADS) * INTERVAL_NS + draw(&state) % INTERVAL_NS;
        check(lapse_profile_add_sample(profile, &sample, words, depth));
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    lapse_profile *profile = NULL, *loaded = NULL;
    const lapse_report_options options = lapse_report_defaults();
    check(lapse_profile_create(LAPSE_STORE_TIME, INTERVAL_NS, &profile));
    define_frames(profile);
    add_samples(profile, strtoull(argv[1], NULL, 10));
    double start = seconds_now();
    check(lapse_profile_save(profile, argv[2], &options, &problem));
    double saved = seconds_now();
    if (lapse_profile_load(argv[2], NULL, &loaded, &problem) == LAPSE_OK)
        printf("load seconds %f\n", seconds_now() - saved);
    printf("save seconds %f\n", saved - start);
    lapse_profile_free(profile);
    lapse_profile_free(loaded);
    return EXIT_SUCCESS;
}
