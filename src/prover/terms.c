#include "prover/terms.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/numbers.h"

static mv2_term_t *sum_at(const mv2_terms_t *terms, uint32_t term)
{
    return &terms->sums.items[term - terms->ranks];
}

static mv2_rank_t operand_count(const mv2_terms_t *terms, uint32_t term)
{
    return term < terms->ranks ? 1 : sum_at(terms, term)->operands;
}

static uint32_t *bucket_of(const mv2_terms_t *terms, const mv2_term_t *sum)
{
    return &terms->buckets[mv2_hash(sum->left, sum->right) & (terms->bucket_count - 1)];
}

static void link_sum(mv2_terms_t *terms, size_t index)
{
    mv2_term_t *sum = &terms->sums.items[index];
    uint32_t *bucket = bucket_of(terms, sum);
    sum->next = *bucket;
    *bucket = terms->ranks + (uint32_t)index;
}

static bool make_room(mv2_terms_t *terms)
{
    if (terms->sums.count == terms->bucket_count) {
        free(terms->buckets);
        terms->bucket_count = mv2_max(4 * terms->bucket_count, 64);
        terms->buckets = calloc(terms->bucket_count, sizeof *terms->buckets);
        for (size_t index = 0; terms->buckets != NULL && index < terms->sums.count; index++) {
            link_sum(terms, index);
        }
    }
    return terms->buckets != NULL && MV2_RESERVE(&terms->sums, 1);
}

static bool find_or_add(mv2_terms_t *terms, mv2_term_t sum, uint32_t *term, mv2_error_t *fault)
{
    if (!make_room(terms)) {
        return false;
    }
    for (*term = *bucket_of(terms, &sum); *term != 0; *term = sum_at(terms, *term)->next) {
        if (sum_at(terms, *term)->left == sum.left && sum_at(terms, *term)->right == sum.right) {
            return true;
        }
    }
    const uint64_t fresh = terms->ranks + terms->sums.count;
    if (fresh >= mv2_min(UINT32_MAX, MV2_SYMBOL_COUNT / (terms->vector_bytes + 1))) {
        return mv2_fail(fault, "the call is too large to prove");
    }
    sum.operands = operand_count(terms, sum.left) + operand_count(terms, sum.right);
    terms->sums.items[terms->sums.count] = sum;
    link_sum(terms, terms->sums.count++);
    *term = (uint32_t)fresh;
    /* More operands than ranks must hold one twice. Stopping here also bounds a term's depth. */
    return sum.operands <= terms->ranks || mv2_terms_check(terms, *term, terms->ranks, fault);
}

/* Combines `length` bytes that start with the symbols `left` and `right`. */
static bool combine(mv2_terms_t *terms, uint64_t left, uint64_t right, uint64_t length,
                    mv2_data_t *result, mv2_error_t *fault)
{
    const uint64_t position = mv2_position_of(terms, left);
    if (position != mv2_position_of(terms, right)) {
        return mv2_fail(fault, "misaligned: it combines byte %" PRIu64 " with byte %" PRIu64,
                        position, mv2_position_of(terms, right));
    }
    if (position % terms->element != 0 || length % terms->element != 0) {
        return mv2_fail(fault,
                        "split element: it combines %" PRIu64 " bytes from byte %" PRIu64
                        ", but elements have %" PRIu64,
                        length, position, terms->element);
    }
    const mv2_term_t sum = {.left = (uint32_t)mv2_term_of(terms, left),
                            .right = (uint32_t)mv2_term_of(terms, right)};
    uint32_t term = 0;
    if (!find_or_add(terms, sum, &term, fault)) {
        return false;
    }
    const uint64_t symbol = MV2_FIRST_SYMBOL + term * (terms->vector_bytes + 1) + position;
    return mv2_data_append(result, (mv2_map_run_t){length, symbol});
}

bool mv2_terms_reduce(mv2_terms_t *terms, const mv2_data_t *left, const mv2_data_t *right,
                      mv2_data_t *result, mv2_error_t *fault)
{
    size_t next_right = 0;
    mv2_range_t theirs = {0};
    result->count = 0;
    for (size_t index = 0; index < left->count; index++) {
        mv2_range_t ours = {left->items[index].value, left->items[index].length};
        while (ours.length > 0) {
            if (theirs.length == 0) {
                const mv2_map_run_t run = right->items[next_right++];
                theirs = (mv2_range_t){run.value, run.length};
            }
            const uint64_t length = mv2_min(ours.length, theirs.length);
            if (!combine(terms, ours.start, theirs.start, length, result, fault)) {
                return false;
            }
            mv2_range_skip(&ours, length);
            mv2_range_skip(&theirs, length);
        }
    }
    return true;
}

typedef struct tally {
    bool *seen;
    mv2_rank_t previous;
    mv2_error_t *fault;
} tally_t;

static bool count_operands(const mv2_terms_t *terms, uint32_t term, tally_t *tally)
{
    if (term >= terms->ranks) {
        return count_operands(terms, sum_at(terms, term)->left, tally) &&
               count_operands(terms, sum_at(terms, term)->right, tally);
    }
    if (tally->seen[term]) {
        return mv2_fail(tally->fault, "double contribution: rank %u's input counts twice", term);
    }
    if (!terms->commutative && term < tally->previous) {
        return mv2_fail(tally->fault, "operand order: rank %u's input comes before rank %u's",
                        tally->previous, term);
    }
    tally->seen[term] = true;
    tally->previous = term;
    return true;
}

/* Whether `term`, whose operands are right in number, is the canonical sum from rank `first` on. */
static bool check_bracketing(const mv2_terms_t *terms, uint32_t term, mv2_rank_t first,
                             mv2_error_t *fault)
{
    if (term < terms->ranks) {
        return term == first ||
               mv2_fail(fault, "not canonical: rank %u's input stands in rank %u's place", term,
                        first);
    }
    const mv2_term_t *sum = sum_at(terms, term);
    const mv2_rank_t left = mv2_floor_power_of_two(sum->operands - 1);
    if (operand_count(terms, sum->left) != left) {
        return mv2_fail(fault, "not canonical: a sum of %u inputs splits after %u, not after %u",
                        sum->operands, operand_count(terms, sum->left), left);
    }
    return check_bracketing(terms, sum->left, first, fault) &&
           check_bracketing(terms, sum->right, first + left, fault);
}

bool mv2_terms_check(mv2_terms_t *terms, uint32_t term, mv2_rank_t ranks, mv2_error_t *fault)
{
    if (term >= terms->ranks && sum_at(terms, term)->complete &&
        operand_count(terms, term) == ranks) {
        return true;
    }
    tally_t tally = {.seen = calloc(mv2_max(terms->ranks, 1), sizeof *tally.seen), .fault = fault};
    bool complete = tally.seen != NULL && count_operands(terms, term, &tally);
    for (mv2_rank_t rank = 0; complete && rank < terms->ranks; rank++) {
        complete = tally.seen[rank] == (rank < ranks) ||
                   mv2_fail(fault,
                            rank < ranks ? "missing contribution: rank %u's input is left out"
                                         : "stray contribution: rank %u's input is no part of it",
                            rank);
    }
    free(tally.seen);
    complete = complete && (!terms->canonical || check_bracketing(terms, term, 0, fault));
    if (term >= terms->ranks) {
        sum_at(terms, term)->complete = complete;
    }
    return complete;
}

void mv2_terms_release(mv2_terms_t *terms)
{
    free(terms->sums.items);
    free(terms->buckets);
}
