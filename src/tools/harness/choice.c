#include "tools/harness/choice.h"

mv2_choice_text_t mv2_choice_text(const mv2_choice_t *choice)
{
    mv2_choice_text_t words;
    mv2_choice_describe(choice, words.text, sizeof words.text);
    return words;
}

bool mv2_same_choice(const mv2_choice_t *a, const mv2_choice_t *b)
{
    return a->algorithm == b->algorithm && a->two_level == b->two_level &&
           (!a->two_level || a->intra == b->intra) && a->radix == b->radix &&
           a->intra_radix == b->intra_radix && a->segment == b->segment;
}
