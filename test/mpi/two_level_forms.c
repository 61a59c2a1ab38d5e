/* Lists the registry's two-level forms, one a line: the form's number within its collective, the
 * collective, the algorithm among the leaders, and the one inside a node. */
#include "algos/registry.h"

#include <stdio.h>

static void list_forms(mv2_collective_t collective)
{
    const size_t count = mv2_algorithm_count(collective);
    int number = 0;

    for (size_t pair = 0; pair < count * count; pair++) {
        const mv2_algorithm_t *leaders = mv2_algorithm_at(collective, pair / count);
        const mv2_algorithm_t *intra = mv2_algorithm_at(collective, pair % count);
        if ((leaders->roles & MV2_ROLE_LEADERS) != 0 && (intra->roles & MV2_ROLE_INTRA) != 0) {
            printf("%d %s %s %s\n", ++number, mv2_collectives[collective].name, leaders->name,
                   intra->name);
        }
    }
}

int main(void)
{
    for (mv2_collective_t collective = 0; collective < MV2_COLLECTIVE_COUNT; collective++) {
        list_forms(collective);
    }
    return 0;
}
