/* Made-up calls with equal blocks, and every way to serve them. */
#ifndef MV2_TEST_ALGOS_SAMPLE_H
#define MV2_TEST_ALGOS_SAMPLE_H

#include "algos/registry.h"
#include "prover/prover.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct sample {
    mv2_collective_t collective;
    mv2_choice_t choice;
    mv2_rank_t ranks, ppn, root;
    mv2_rank_t domains; /* in each node; 0 is 1 */
    mv2_placement_t placement;
    uint64_t block;
    uint64_t element; /* of a reduction; 0 is 8 */
    bool in_place;
    bool keeps_order;
} sample_t;

/* Calls `visit` with a sample of each flat choice, and of each pair of stages. It has the default
 * radix and segment, is in place if it must be, and has no size yet. */
void sample_each_choice(void (*visit)(sample_t sample));

/* `intra` is NULL for a flat choice. */
sample_t sample_named(mv2_collective_t collective, const char *algorithm, const char *intra);

bool sample_fits(const sample_t *sample);

/* Fails the test unless the plans of all ranks are right. */
mv2_cost_t sample_prove(const sample_t *sample);

/* The same, returning the messages between different NUMA domains or nodes. */
uint64_t sample_domain_crossings(const sample_t *sample);

/* The most that any of a few ranks needs: the first, some in the middle and the last. */
typedef struct footprint {
    uint64_t steps, lanes, scratch_bytes;
    uint64_t longest_operand; /* of the messages that are combined as they arrive */
} footprint_t;

footprint_t sample_footprint(const sample_t *sample);

/* Fails the test, naming the sample, unless `found` is from `least` to `most`. */
void sample_expect(const sample_t *sample, const char *what, uint64_t found, uint64_t least,
                   uint64_t most);

#endif
