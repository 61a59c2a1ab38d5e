#include "rules.h"

#include "base/numbers.h"
#include "select/select.h"
#include "ucc/harness/job.h"

static const char *const bands[] = {"..15", "16..127", "128..1023", "1K..16383", "16K.."};

/* NULL if the collective has none for these roles. */
static const mv2_algorithm_t *any_algorithm(dice_t *dice, mv2_collective_t collective,
                                            unsigned roles)
{
    const mv2_algorithm_t *chosen = NULL;
    unsigned seen = 0;
    for (size_t i = 0; i < mv2_algorithm_count(collective); i++) {
        const mv2_algorithm_t *algorithm = mv2_algorithm_at(collective, i);
        if ((algorithm->roles & roles) && one_in(dice, ++seen)) {
            chosen = algorithm;
        }
    }
    return chosen;
}

static uint32_t any_radix(dice_t *dice, const mv2_algorithm_t *algorithm)
{
    return algorithm != NULL && algorithm->radix != 0 ? MV2_MIN_RADIX + roll(dice, job_size()) : 0;
}

static mv2_choice_t any_choice(dice_t *dice, mv2_collective_t collective)
{
    mv2_choice_t choice = {.algorithm =
                               any_algorithm(dice, collective, MV2_ROLE_FLAT | MV2_ROLE_LEADERS)};
    REQUIRE(choice.algorithm != NULL);
    const unsigned roles = choice.algorithm->roles;

    if ((roles & MV2_ROLE_LEADERS) && (!(roles & MV2_ROLE_FLAT) || one_in(dice, 2))) {
        choice.intra = any_algorithm(dice, collective, MV2_ROLE_INTRA);
        choice.two_level = true;
    }
    choice.radix = any_radix(dice, choice.algorithm);
    choice.intra_radix = any_radix(dice, choice.intra);
    if (choice.algorithm->segment != 0) {
        const uint64_t magnitude = 512U << roll(dice, 9);
        choice.segment = magnitude + (one_in(dice, 2) ? 0 : roll(dice, magnitude));
    }
    return choice;
}

void write_random_rules(FILE *file, dice_t dice)
{
    for (mv2_collective_t collective = 0; collective < MV2_UCC_COLLECTIVES; collective++) {
        const bool sized = mv2_collectives[collective].sized;
        for (unsigned ranks = 2; ranks <= job_size(); ranks++) {
            for (size_t band = 0; band < (sized ? MV2_COUNT_OF(bands) : 1); band++) {
                const mv2_choice_t choice = any_choice(&dice, collective);
                char text[128];
                mv2_choice_describe(&choice, text, sizeof text);
                fprintf(file, "%s * %u %s %s\n", mv2_collectives[collective].name, ranks,
                        sized ? bands[band] : "*", text);
            }
        }
    }
}
