/* Choices as values: to compare, and to print. */
#ifndef MV2_TOOLS_HARNESS_CHOICE_H
#define MV2_TOOLS_HARNESS_CHOICE_H

#include "select/select.h"

typedef struct mv2_choice_text {
    char text[160];
} mv2_choice_text_t;

/* As the end of a rule. */
mv2_choice_text_t mv2_choice_text(const mv2_choice_t *choice);

bool mv2_same_choice(const mv2_choice_t *a, const mv2_choice_t *b);

#endif
