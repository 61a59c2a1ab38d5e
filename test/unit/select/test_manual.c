/* The examples of docs/tuning.md, and its list of keys. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "select/keys.h"
#include "support.h"

/* Loads each text between `opening` and `closing`, and counts them. */
static size_t load_examples(const char *manual, const char *opening, const char *closing,
                            bool are_files)
{
    size_t count = 0;
    for (; (manual = strstr(manual, opening)) != NULL; count++) {
        manual += strlen(opening);
        char *example = strndup(manual, (size_t)(strstr(manual, closing) - manual));
        mv2_tuning_t *tuning = are_files ? load(example, NULL) : load(NULL, example);
        assert_null(mv2_tuning_warning(tuning, 0));
        mv2_tuning_free(tuning);
        free(example);
    }
    return count;
}

static void examples_load_without_a_warning(void **state)
{
    assert_int_equal(load_examples(*state, "```tuning\n", "```", true), 2);
    assert_int_equal(load_examples(*state, "\nUCC_TL_MV2_TUNE='", "'", false), 2);
}

static void every_key_is_explained(void **state)
{
    for (unsigned key = 0; key < MV2_FILE_KEYS; key++) {
        char quoted[32];
        snprintf(quoted, sizeof quoted, "`%s`", mv2_keys[key].name);
        assert_contains(*state, quoted);
    }
}

int main(void)
{
    char *manual = read_source_file("docs/tuning.md");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(examples_load_without_a_warning, manual),
        cmocka_unit_test_prestate(every_key_is_explained, manual),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(manual);
    return failures;
}
