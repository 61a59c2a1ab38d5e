#include <cmocka.h>
#include <stdlib.h>

#include "plan/topology.h"

static void assert_ranks(const mv2_rank_t *found, const char *digits)
{
    for (size_t at = 0; digits[at] != '\0'; at++) {
        assert_int_equal(found[at], digits[at] - '0');
    }
}

static void nodes_are_numbered_by_their_leaders(void **state)
{
    (void)state;
    const uint64_t labels[] = {UINT64_MAX, 0, 0, 77, UINT64_MAX, 0};
    mv2_topology_t *topology = mv2_topology_from_labels(labels, 6);
    assert_int_equal(topology->nodes, 3);
    assert_int_equal(topology->min_ppn, 1);
    assert_int_equal(topology->max_ppn, 3);
    assert_false(topology->blocked);
    assert_ranks(topology->node_of, "011201");
    assert_ranks(topology->local_rank, "001012");
    assert_ranks(topology->by_node, "041253");
    assert_ranks(topology->node_start, "0256");
    assert_ranks(topology->leaders, "013");

    const mv2_group_t node = mv2_node_group(topology, 5);
    assert_int_equal(node.size, 3);
    assert_int_equal(mv2_member(&node, node.rank), 5);
    assert_int_equal(mv2_member(&node, mv2_rank_ahead(&node, 1)), 1);
    assert_int_equal(mv2_member(&node, mv2_rank_behind(&node, 1)), 2);
    const mv2_group_t leaders = mv2_leader_group(topology, 5);
    assert_int_equal(mv2_member(&leaders, leaders.rank), 1);
    free(topology);
}

static void assert_placed(mv2_rank_t ppn, mv2_placement_t placement, const char *nodes,
                          bool blocked)
{
    mv2_topology_t *topology = mv2_topology_placed(7, ppn, placement);
    assert_ranks(topology->node_of, nodes);
    assert_int_equal(topology->blocked, blocked);
    free(topology);
}

static void made_up_jobs_fill_nodes_or_deal_ranks(void **state)
{
    (void)state;
    assert_placed(3, MV2_PLACE_BLOCK, "0001112", true);
    assert_placed(3, MV2_PLACE_CYCLIC, "0120120", false);
    assert_placed(1, MV2_PLACE_CYCLIC, "0123456", true);
    assert_placed(100, MV2_PLACE_CYCLIC, "0000000", true);
}

static void many_labels_stay_apart(void **state)
{
    (void)state;
    enum { RANKS = 10000, NODES = 5000 };
    static uint64_t labels[RANKS];
    for (uint64_t rank = 0; rank < RANKS; rank++) {
        labels[rank] = rank % NODES << 40;
    }
    mv2_topology_t *topology = mv2_topology_from_labels(labels, RANKS);
    for (mv2_rank_t rank = 0; rank < RANKS; rank++) {
        assert_int_equal(topology->node_of[rank], rank % NODES);
    }
    free(topology);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_are_numbered_by_their_leaders),
        cmocka_unit_test(made_up_jobs_fill_nodes_or_deal_ranks),
        cmocka_unit_test(many_labels_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
