/* A grid's edges put each block where MPI's Cartesian neighbourhood calls do. */
#include <cmocka.h>

#include "plan/graph.h"

enum { MOST_DIMENSIONS = 3, NOBODY = 1000 };

typedef struct grid {
    uint32_t count;
    mv2_dimension_t dimensions[MOST_DIMENSIONS];
} grid_t;

/* As MPI_Cart_shift() finds it, through coordinates. */
static mv2_rank_t neighbor_of(const grid_t *grid, mv2_rank_t rank, uint32_t block)
{
    int places[MOST_DIMENSIONS];
    for (uint32_t index = grid->count; index-- > 0; rank /= grid->dimensions[index].length) {
        places[index] = (int)(rank % grid->dimensions[index].length);
    }
    mv2_rank_t neighbor = 0;
    for (uint32_t index = 0; index < grid->count; index++) {
        const int length = (int)grid->dimensions[index].length;
        const int place = places[index] + (index != block / 2 ? 0 : block % 2 ? 1 : -1);
        if ((place < 0 || place == length) && !grid->dimensions[index].periodic) {
            return NOBODY;
        }
        neighbor = neighbor * (mv2_rank_t)length + (mv2_rank_t)((place + length) % length);
    }
    return neighbor;
}

/* The block of the edge to `peer` that has `earlier` such edges before it. */
static uint32_t block_towards(const mv2_edges_t *side, mv2_rank_t peer, uint32_t earlier)
{
    for (uint32_t index = 0; index < side->count; index++) {
        if (side->edges[index].peer == peer && earlier-- == 0) {
            return side->edges[index].block;
        }
    }
    return NOBODY;
}

static void check_side(const grid_t *grid, mv2_rank_t rank, const mv2_edges_t *side)
{
    unsigned listed = 0;
    assert_int_equal(side->blocks, 2 * grid->count);
    for (const mv2_edge_t *edge = side->edges; edge < side->edges + side->count; edge++) {
        assert_int_equal(edge->peer, neighbor_of(grid, rank, edge->block));
        assert_false(listed >> edge->block & 1);
        listed |= 1U << edge->block;
    }
    for (uint32_t block = 0; block < side->blocks; block++) {
        assert_int_equal(listed >> block & 1, neighbor_of(grid, rank, block) != NOBODY);
    }
}

static void check_rank(const grid_t *grid, mv2_rank_t rank)
{
    mv2_edge_t room[4 * MOST_DIMENSIONS], their_room[4 * MOST_DIMENSIONS];
    const mv2_neighbors_t own = mv2_grid_neighbors(grid->dimensions, grid->count, rank, room);
    check_side(grid, rank, &own.out);
    check_side(grid, rank, &own.in);

    for (uint32_t index = 0; index < own.out.count; index++) {
        const mv2_edge_t edge = own.out.edges[index];
        const mv2_neighbors_t theirs =
            mv2_grid_neighbors(grid->dimensions, grid->count, edge.peer, their_room);
        uint32_t earlier = 0;
        for (uint32_t other = 0; other < index; other++) {
            earlier += own.out.edges[other].peer == edge.peer;
        }
        assert_int_equal(block_towards(&theirs.in, rank, earlier), edge.block ^ 1);
    }
}

static void what_goes_up_arrives_from_below_on_every_small_grid(void **state)
{
    (void)state;
    enum { KINDS = 8 }; /* of dimension: 1 to 4 long, and periodic or not */
    for (uint32_t count = 0, grids = 1; count <= MOST_DIMENSIONS; count++, grids *= KINDS) {
        for (uint32_t number = 0; number < grids; number++) {
            grid_t grid = {.count = count};
            mv2_rank_t ranks = 1;
            for (uint32_t index = 0, rest = number; index < count; index++, rest /= KINDS) {
                grid.dimensions[index] = (mv2_dimension_t){1 + rest % KINDS / 2, rest % 2};
                ranks *= grid.dimensions[index].length;
            }
            for (mv2_rank_t rank = 0; rank < ranks; rank++) {
                check_rank(&grid, rank);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_goes_up_arrives_from_below_on_every_small_grid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
