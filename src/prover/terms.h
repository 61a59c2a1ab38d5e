/* The expressions that reductions build, such as (r0 + r1) + r2. Equal ones are stored once.
 *
 * Terms below the team's size are the ranks' inputs. Each term has a symbol for every byte of the
 * vector, and one more to keep it apart from the next. */
#ifndef MV2_PROVER_TERMS_H
#define MV2_PROVER_TERMS_H

#include "prover/contents.h"

typedef struct mv2_term {
    uint32_t left, right;
    uint32_t next; /* in its bucket, or 0 */
    mv2_rank_t operands;
    bool complete; /* it has passed mv2_terms_check(), for as many ranks as it has operands */
} mv2_term_t;

/* Starts out zeroed but for its first five fields. */
typedef struct mv2_terms {
    mv2_rank_t ranks;
    uint64_t vector_bytes, element;
    bool commutative, canonical;
    MV2_ARRAY(mv2_term_t) sums; /* the terms from `ranks` on */
    uint32_t *buckets;
    size_t bucket_count;
} mv2_terms_t;

static inline uint64_t mv2_term_of(const mv2_terms_t *terms, uint64_t symbol)
{
    return (symbol - MV2_FIRST_SYMBOL) / (terms->vector_bytes + 1);
}

static inline uint64_t mv2_position_of(const mv2_terms_t *terms, uint64_t symbol)
{
    return (symbol - MV2_FIRST_SYMBOL) % (terms->vector_bytes + 1);
}

/* Replaces `result`. The operands are equally long, and must agree in whole elements. */
bool mv2_terms_reduce(mv2_terms_t *terms, const mv2_data_t *left, const mv2_data_t *right,
                      mv2_data_t *result, mv2_error_t *fault);

/* Whether a term has the inputs of just the first `ranks` ranks, each once, in rank order where
 * order matters, and with the canonical bracketing where that is claimed. */
bool mv2_terms_check(mv2_terms_t *terms, uint32_t term, mv2_rank_t ranks, mv2_error_t *fault);

void mv2_terms_release(mv2_terms_t *terms);

#endif
