#include "tools/sweep.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"
#include "tools/shuffle.h"

/* A vector, or one block. */
typedef struct size_case {
    uint64_t element;
    uint64_t count, count_per_two_ranks; /* the latter for vectors only */
    uint64_t segment;                    /* if set, in place of the algorithm's own */
} size_case_t;

/* For these, a reduction takes any of the sizes of MPI's pairs that are no power of two. */
enum { PAIR = 12 };
static const uint64_t pair_sizes[] = {6, 12, 20};

static const size_case_t sizes[] = {
    {8, 0, 0, 0},        /* nothing */
    {8, 3, 4, 0},        /* a little for each rank, and a remainder */
    {1, 1, 0, 0},        /* one byte */
    {PAIR, 1, 1, 29},    /* fewer elements than ranks, and segments that would cut them */
    {1, 201, 2, 23},     /* many odd segments */
    {PAIR, 2051, 0, 0},  /* a few segments of 8 KiB, and a short tail */
    {8, 70001, 0, 0},    /* blocks that go in pieces of 256 KiB */
    {PAIR, 700001, 0, 0} /* slices of 4 MiB and a tail; reductions only */
};

enum { SMALL_TEAM = 64, SMALL_SIZE = 1, MODEST_SIZES = 5 };

static const uint32_t radices[] = {2, 3, 4, 8};

mv2_sweep_t mv2_sweep_of(const mv2_topology_t *topology)
{
    const bool small = topology->size <= SMALL_TEAM;
    return (mv2_sweep_t){.topology = topology,
                         .calls = small ? UINT32_MAX : (uint32_t)mv2_max(1024 / topology->size, 1),
                         .all_roots = small};
}

static void set_size(mv2_trial_t *trial, const size_case_t *size)
{
    const uint64_t ranks = trial->topology->size;
    const bool reduces = mv2_collectives[trial->collective].reduces;
    const bool all_blocks = mv2_counts_all_blocks(trial->collective);
    const bool is_vector = trial->collective == MV2_BCAST || (reduces && !all_blocks);
    const uint64_t count = size->count + (is_vector ? size->count_per_two_ranks * ranks / 2 : 0);
    trial->element = reduces && size->element == PAIR
                         ? pair_sizes[mv2_hash(trial->seed, PAIR) % MV2_COUNT_OF(pair_sizes)]
                         : size->element;
    trial->bytes = count * trial->element * (all_blocks ? ranks : 1);
    if (trial->choice.segment != 0 && size->segment != 0) {
        trial->choice.segment = size->segment;
    }
}

enum { THIN_GRID, PERIODIC_GRID, OPEN_GRID, RANDOM_GRAPH, GRAPH_KINDS };

static mv2_graph_shape_t shape_of(uint32_t kind, mv2_rank_t ranks, uint64_t seed)
{
    if (kind == RANDOM_GRAPH) {
        return (mv2_graph_shape_t){.seed = seed | 1};
    }
    if (kind == THIN_GRID) {
        const mv2_rank_t thin = 2 - ranks % 2;
        return (mv2_graph_shape_t){3, {{thin, true}, {1, true}, {ranks / thin, true}}, 0};
    }
    mv2_rank_t rows = 1;
    for (mv2_rank_t divisor = 2; divisor * divisor <= ranks; divisor++) {
        rows = ranks % divisor == 0 ? divisor : rows;
    }
    const bool periodic = kind == PERIODIC_GRID;
    return (mv2_graph_shape_t){2, {{rows, periodic}, {ranks / rows, periodic}}, 0};
}

/* Takes the next digit off a number whose digits have different bases. */
static uint32_t take_digit(uint32_t *number, uint32_t base)
{
    const uint32_t digit = *number % base;
    *number /= base;
    return digit;
}

/* How many sizes, spreads and so on a collective's calls have. */
typedef struct variety {
    uint32_t first_size, sizes, spreads, placings, orders, graphs;
} variety_t;

static variety_t variety_of(mv2_collective_t collective, mv2_rank_t ranks)
{
    const mv2_collective_traits_t *traits = &mv2_collectives[collective];
    /* A large team gets few calls: none is to be wasted on no bytes, or on very many. */
    const uint32_t first_size = ranks > SMALL_TEAM;
    const uint32_t size_count =
        ranks > SMALL_TEAM ? MODEST_SIZES : (uint32_t)MV2_COUNT_OF(sizes) - !traits->reduces;
    const uint32_t spreads = traits->reduces ? MV2_SCATTERED : MV2_SPREAD_COUNT;
    return (variety_t){.first_size = first_size,
                       .sizes = traits->sized || traits->varying ? size_count : 1,
                       .spreads = traits->varying ? spreads : 1,
                       .placings = 1U + traits->has_in_place,
                       .orders = 1U + traits->reduces,
                       .graphs = traits->has_graph ? GRAPH_KINDS : 1};
}

static mv2_trial_t numbered_call(mv2_trial_t trial, const variety_t *variety, uint32_t number)
{
    trial.seed = mv2_hash(trial.seed, number);
    if (mv2_collectives[trial.collective].rooted) {
        trial.root = (mv2_rank_t)(trial.seed % trial.topology->size);
    }
    set_size(&trial, &sizes[variety->first_size + take_digit(&number, variety->sizes)]);
    trial.spread = (mv2_spread_t)take_digit(&number, variety->spreads);
    trial.in_place = take_digit(&number, variety->placings) == 1;
    trial.commutative = take_digit(&number, variety->orders) == 0;
    trial.shape = shape_of(take_digit(&number, variety->graphs), trial.topology->size, trial.seed);
    return trial;
}

static void record_fault(mv2_sweep_verdict_t *verdict, const mv2_trial_t *trial, const char *fault)
{
    static const char *const spreads[] = {"", ", uneven blocks", ", scattered blocks"};
    char segment[48] = "", graph[MV2_SHAPE_TEXT_BYTES] = "";
    if (mv2_collectives[trial->collective].has_graph) {
        mv2_shape_describe(&trial->shape, graph);
    }
    if (trial->choice.segment != verdict->choice.segment) {
        snprintf(segment, sizeof segment, ", segment=%" PRIu64, trial->choice.segment);
    }
    mv2_fail(&verdict->fault,
             "%" PRIu64 " bytes in elements of %" PRIu64 "%s, root %u%s%s%s%s%s: %s", trial->bytes,
             trial->element, segment, trial->root, trial->in_place ? ", in place" : "",
             trial->commutative ? "" : ", not commutative", spreads[trial->spread],
             graph[0] != '\0' ? ", on a " : "", graph, fault);
}

/* Returns whether the choice fits the call. */
static bool try_call(mv2_trial_t trial, mv2_sweep_verdict_t *verdict)
{
    if (!mv2_trial_start(&trial)) {
        record_fault(verdict, &trial, "out of memory");
        return true;
    }
    const mv2_call_t call = mv2_trial_call(&trial, trial.root);
    const bool fits = mv2_choice_fits(&trial.choice, trial.topology, &call);
    if (fits && (trial.topology->size <= SMALL_TEAM || mv2_trial_is_provable(&trial))) {
        const mv2_conjecture_t conjecture = mv2_trial_conjecture(&trial);
        mv2_error_t error = {0};
        mv2_cost_t cost;
        if (mv2_prove(&conjecture, &cost, &error)) {
            verdict->proofs++;
        } else {
            record_fault(verdict, &trial, error.text);
        }
    }
    mv2_trial_release(&trial);
    return fits;
}

static uint64_t seed_of(const mv2_choice_t *choice, const mv2_topology_t *topology)
{
    const uint64_t names = mv2_hash_text(mv2_hash_text(topology->size, choice->algorithm->name),
                                         choice->two_level ? choice->intra->name : "");
    return mv2_hash(mv2_hash(names, choice->radix * MV2_MAX_RADIX + choice->intra_radix),
                    2 * topology->nodes + topology->blocked);
}

static void try_choice(const mv2_sweep_t *sweep, mv2_collective_t collective, mv2_choice_t choice)
{
    if (sweep->only != NULL && sweep->only != choice.algorithm && sweep->only != choice.intra) {
        return;
    }
    const mv2_rank_t ranks = sweep->topology->size;
    const variety_t variety = variety_of(collective, ranks);
    const uint32_t calls =
        variety.sizes * variety.spreads * variety.placings * variety.orders * variety.graphs;
    const mv2_trial_t base = {.topology = sweep->topology,
                              .collective = collective,
                              .seed = seed_of(&choice, sweep->topology),
                              .choice = choice};
    mv2_sweep_verdict_t verdict = {.collective = collective, .choice = choice};
    bool fits = false;

    for (uint32_t place = 0; place < calls && verdict.proofs < sweep->calls; place++) {
        const uint32_t number = mv2_shuffled(place, calls, base.seed);
        mv2_trial_t trial = numbered_call(base, &variety, number);
        if (!fits && ranks > SMALL_TEAM) {
            trial.choice = choice;
            set_size(&trial, &sizes[SMALL_SIZE]); /* It may be the only call: let all take part. */
        }
        fits |= try_call(trial, &verdict);
    }
    const bool all_roots = fits && sweep->all_roots && mv2_collectives[collective].rooted;
    for (mv2_rank_t root = 0; all_roots && root < ranks; root++) {
        mv2_trial_t trial = numbered_call(base, &variety, 0);
        set_size(&trial, &sizes[SMALL_SIZE]);
        trial.root = root;
        try_call(trial, &verdict);
    }
    if (fits) {
        sweep->report(sweep->context, &verdict);
    }
}

static size_t radix_count(const mv2_sweep_t *sweep, const mv2_algorithm_t *algorithm)
{
    return algorithm->radix != 0 && sweep->radix == 0 ? MV2_COUNT_OF(radices) : 1;
}

static uint32_t radix_at(const mv2_sweep_t *sweep, const mv2_algorithm_t *algorithm, size_t index)
{
    if (algorithm->radix == 0) {
        return 0;
    }
    return sweep->radix != 0 ? sweep->radix : radices[index];
}

static void try_two_level(const mv2_sweep_t *sweep, mv2_collective_t collective,
                          mv2_choice_t choice)
{
    choice.two_level = true;
    for (size_t index = 0; index < mv2_algorithm_count(collective); index++) {
        choice.intra = mv2_algorithm_at(collective, index);
        const bool inside = choice.intra->roles & MV2_ROLE_INTRA;
        for (size_t radix = 0; inside && radix < radix_count(sweep, choice.intra); radix++) {
            choice.intra_radix = radix_at(sweep, choice.intra, radix);
            try_choice(sweep, collective, choice);
        }
    }
}

void mv2_sweep_run(const mv2_sweep_t *sweep, mv2_collective_t collective)
{
    for (size_t index = 0; index < mv2_algorithm_count(collective); index++) {
        const mv2_algorithm_t *algorithm = mv2_algorithm_at(collective, index);
        for (size_t radix = 0; radix < radix_count(sweep, algorithm); radix++) {
            const mv2_choice_t choice = {.algorithm = algorithm,
                                         .radix = radix_at(sweep, algorithm, radix),
                                         .segment = algorithm->segment};
            if (algorithm->roles & MV2_ROLE_FLAT) {
                try_choice(sweep, collective, choice);
            }
            if (algorithm->roles & MV2_ROLE_LEADERS) {
                try_two_level(sweep, collective, choice);
            }
        }
    }
}
