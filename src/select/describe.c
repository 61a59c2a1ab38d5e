/* Choices and decisions in words. */
#include "select/select.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "select/words.h"

void mv2_choice_describe(const mv2_choice_t *choice, char *text, size_t capacity)
{
    text[0] = '\0';
    mv2_append(text, capacity, "%s", choice->algorithm->name);
    if (choice->radix != 0) {
        mv2_append(text, capacity, " radix=%" PRIu32, choice->radix);
    }
    if (choice->segment % MV2_KIB != 0) {
        mv2_append(text, capacity, " segment=%" PRIu64, choice->segment);
    } else if (choice->segment != 0) {
        mv2_append(text, capacity, " segment=%" PRIu64 "K", choice->segment / MV2_KIB);
    }
    if (choice->two_level) {
        mv2_append(text, capacity, " intra=%s", choice->intra->name);
    }
    if (choice->intra_radix != 0) {
        mv2_append(text, capacity, " intra_radix=%" PRIu32, choice->intra_radix);
    }
}

void mv2_decision_describe(const mv2_decision_t *decision, char *text, size_t capacity)
{
    mv2_choice_describe(&decision->choice, text, capacity);
    mv2_append(text, capacity, " (%s:%" PRIu32 ")", decision->file, decision->line);
    for (uint32_t index = 0; index < decision->substitution_count; index++) {
        const mv2_substitution_t *step = &decision->substitutions[index];
        mv2_append(text, capacity, "; %s replaces %s, which needs %s", step->taken, step->wanted,
                   step->reason);
    }
}
