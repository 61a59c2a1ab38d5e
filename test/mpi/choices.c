/* Lists choices that put every algorithm in every role that a job allows, one a line: the choice's
 * number within its collective, the collective, the algorithm, and the one inside a node, if any.
 * Usage: choices LAYOUT slot|node, as for launch.sh and mpirun's --rank-by */
#include "algos/registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 64, MAX_ALGORITHMS = 32 };

static const mv2_call_t any_call = {
    .bytes = 1 << 20, .element = 1, .in_place = true, .commutative = true};

typedef struct {
    const char *names[MAX_ALGORITHMS];
    size_t count;
} names_t;

static mv2_topology_t *topology_of(char *layout, bool dealt)
{
    uint64_t labels[MAX_RANKS];
    mv2_rank_t size = 0;
    for (uint64_t node = 0; *layout != '\0'; node++, layout += *layout != '\0') {
        for (long slots = strtol(layout, &layout, 10); slots > 0 && size < MAX_RANKS; slots--) {
            labels[size++] = node;
        }
    }
    /* Needs ask only whether a node's ranks are consecutive, not where they are. */
    mv2_topology_t *topology = mv2_topology_from_labels(labels, size);
    if (topology != NULL && dealt) {
        topology->blocked = topology->nodes == 1 || topology->max_ppn == 1;
    }
    return topology;
}

/* Those that some call can have among so many members. */
static names_t in_role(mv2_collective_t collective, mv2_role_t role, mv2_rank_t members,
                       const mv2_topology_t *topology)
{
    names_t found = {0};
    for (size_t index = 0; index < mv2_algorithm_count(collective); index++) {
        const mv2_algorithm_t *algorithm = mv2_algorithm_at(collective, index);
        /* The tests' v-collectives have blocks of any length. */
        const bool unequal =
            mv2_collectives[collective].varying && (algorithm->needs & MV2_NEEDS_EQUAL_BLOCKS);
        if ((algorithm->roles & role) && !unequal &&
            mv2_unmet_needs(algorithm->needs, members, topology, &any_call) == 0) {
            found.names[found.count++] = algorithm->name;
        }
    }
    return found;
}

static void list_choices(mv2_collective_t collective, const mv2_topology_t *topology)
{
    const char *name = mv2_collectives[collective].name;
    const names_t flat = in_role(collective, MV2_ROLE_FLAT, topology->size, topology);
    const names_t leaders = in_role(collective, MV2_ROLE_LEADERS, topology->nodes, topology);
    const names_t intra = in_role(collective, MV2_ROLE_INTRA, topology->max_ppn, topology);
    const mv2_two_level_t *two_level = mv2_two_level_of(collective);
    const bool composes =
        two_level != NULL && leaders.count > 0 && intra.count > 0 &&
        mv2_unmet_needs(two_level->needs, topology->size, topology, &any_call) == 0;
    size_t number = 0;

    for (; composes && (number < leaders.count || number < intra.count); number++) {
        printf("%zu %s %s %s\n", number + 1, name, leaders.names[number % leaders.count],
               intra.names[number % intra.count]);
    }
    for (size_t index = 0; index < flat.count; index++) {
        printf("%zu %s %s\n", ++number, name, flat.names[index]);
    }
}

int main(int argc, char **argv)
{
    mv2_topology_t *topology =
        argc == 3 ? topology_of(argv[1], strcmp(argv[2], "node") == 0) : NULL;
    if (topology == NULL) {
        fputs("usage: choices LAYOUT slot|node\n", stderr);
        return EXIT_FAILURE;
    }
    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        if (collective != MV2_FANIN && collective != MV2_FANOUT) { /* MPI has neither. */
            list_choices(collective, topology);
        }
    }
    free(topology);
    return EXIT_SUCCESS;
}
