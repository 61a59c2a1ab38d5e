#include "prover/history.h"

#include "base/numbers.h"

enum { WORD_BITS = 64 };

static uint64_t *set_at(const mv2_rank_sets_t *sets, size_t index)
{
    return sets->words.items + index * sets->words_each;
}

bool mv2_rank_sets_start(mv2_rank_sets_t *sets, mv2_rank_t ranks)
{
    sets->words_each = mv2_divide_up(ranks, WORD_BITS);
    sets->words.count = sets->words.capacity = ranks * sets->words_each;
    sets->words.items = calloc(sets->words.count, sizeof *sets->words.items);
    for (mv2_rank_t rank = 0; sets->words.items != NULL && rank < ranks; rank++) {
        set_at(sets, rank)[rank / WORD_BITS] = (uint64_t)1 << (rank % WORD_BITS);
    }
    return sets->words.items != NULL;
}

bool mv2_history_add(mv2_rank_sets_t *sets, mv2_history_t *history, mv2_history_t more)
{
    history->round = (uint32_t)mv2_max(history->round, more.round);
    if (sets->words_each == 0 || history->heard == more.heard) {
        return true;
    }
    if (!MV2_RESERVE(&sets->words, sets->words_each)) {
        return false;
    }
    const size_t both = sets->words.count / sets->words_each;
    for (size_t word = 0; word < sets->words_each; word++) {
        set_at(sets, both)[word] =
            set_at(sets, history->heard)[word] | set_at(sets, more.heard)[word];
    }
    sets->words.count += sets->words_each;
    history->heard = (uint32_t)both;
    return true;
}

bool mv2_has_heard(const mv2_rank_sets_t *sets, mv2_history_t history, mv2_rank_t rank)
{
    return (set_at(sets, history.heard)[rank / WORD_BITS] >> (rank % WORD_BITS) & 1) != 0;
}
