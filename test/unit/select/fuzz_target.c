#include "fuzz_target.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

/* Any input gives either a message, or a tuning whose choices fit. */
static bool try_loading(const char *source, const char *overrides, size_t seed)
{
    mv2_error_t error = {0};
    mv2_tuning_t *tuning = mv2_tuning_load(source, overrides, &error);
    assert_int_equal(tuning == NULL, mv2_failed(&error));
    if (tuning == NULL) {
        return false;
    }
    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        decide(tuning, JOB(collective, .ranks = 1 + (mv2_rank_t)(seed % 7), .ppn = 2, .bytes = seed,
                           .non_commutative = seed % 2));
    }
    mv2_tuning_free(tuning);
    return true;
}

unsigned try_input(const char *bytes, size_t length)
{
    char *overrides = strndup(bytes, length);
    unsigned loaded = try_loading(file_with(bytes, length), NULL, length);
    loaded += try_loading("stampede", overrides, length);
    free(overrides);
    return loaded;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_input((const char *)data, size);
    return 0;
}
