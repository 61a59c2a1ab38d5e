#include "core/staging.h"

#include <string.h>

typedef struct staged_side {
    mv2_side_t side;
    bool is_input, is_output;
    mv2_rank_t count;
    const mv2_extent_t *blocks; /* in the side's stream; in the copy they follow one another */
    mv2_extent_t whole;         /* the one block of a side that has no extents */
    char *copy;
} staged_side_t;

/* The blocks and the copies follow it. */
struct mv2_staging {
    staged_side_t sides[2];
};

/* Of a side that has no extents. */
static uint64_t whole_length(const mv2_member_list_t *members, const mv2_request_t *request,
                             mv2_buffer_t buffer)
{
    const uint64_t all_blocks =
        request->block * mv2_block_count(request->graph, buffer, members->size);
    switch (request->collective) {
    case MV2_ALLTOALL:
    case MV2_NEIGHBOR_ALLTOALL:
        return all_blocks;
    case MV2_ALLGATHER:
    case MV2_NEIGHBOR_ALLGATHER:
    case MV2_GATHER:
        return buffer == MV2_DST ? all_blocks : request->block;
    case MV2_SCATTER:
    case MV2_REDUCE_SCATTER:
        return buffer == MV2_SRC || request->in_place ? all_blocks : request->block;
    case MV2_REDUCE_SCATTERV: {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every rank has these. */
        const mv2_extent_t last = request->src_blocks[members->size - 1];
        return request->in_place ? (uint64_t)last.offset + last.length
                                 : request->src_blocks[members->rank].length;
    }
    default:
        return request->block;
    }
}

static staged_side_t describe(const mv2_member_list_t *members, const mv2_side_t *side,
                              const mv2_request_t *request, mv2_buffer_t buffer)
{
    if (side->stage == NULL || !mv2_request_uses(request, members->rank, buffer)) {
        return (staged_side_t){.count = 0};
    }
    const bool receives_bcast = request->collective == MV2_BCAST && request->root != members->rank;
    const bool has_no_result = request->collective == MV2_EXSCAN && members->rank == 0;
    /* Equal blocks are copied as one, and those without an edge must come back as they were. */
    const bool keeps_blocks = request->graph != NULL && request->dst_blocks == NULL &&
                              request->graph->own.in.count < request->graph->own.in.blocks;
    staged_side_t staged = {
        .side = *side,
        .is_input = buffer == MV2_SRC ? !receives_bcast : request->in_place || keeps_blocks,
        .is_output = buffer == MV2_DST ? !has_no_result : receives_bcast,
        .blocks = buffer == MV2_SRC ? request->src_blocks : request->dst_blocks,
    };
    staged.count =
        staged.blocks != NULL ? mv2_block_count(request->graph, buffer, members->size) : 1;
    staged.whole.length = whole_length(members, request, buffer);
    if (request->graph != NULL &&
        (buffer == MV2_SRC ? request->graph->own.out : request->graph->own.in).count == 0) {
        staged.whole.length = 0;
    }
    return staged;
}

static const mv2_extent_t *blocks_of(const staged_side_t *staged)
{
    return staged->blocks != NULL ? staged->blocks : &staged->whole;
}

static uint64_t length_of(const staged_side_t *staged)
{
    uint64_t length = 0;
    for (mv2_rank_t block = 0; block < staged->count; block++) {
        length += blocks_of(staged)[block].length;
    }
    return mv2_round_up(length, _Alignof(max_align_t));
}

static void close_gaps(mv2_extent_t *extents, mv2_rank_t count)
{
    int64_t offset = 0;
    for (mv2_extent_t *extent = extents; extent < extents + count; extent++) {
        extent->offset = offset;
        offset += (int64_t)extent->length;
    }
}

__attribute__((noinline)) mv2_staging_t *mv2_staging_create(const mv2_member_list_t *members,
                                                            mv2_side_t src, mv2_side_t dst,
                                                            mv2_request_t request, mv2_run_t *run)
{
    src.layout = run->layouts[MV2_SRC];
    dst.layout = run->layouts[MV2_DST];
    const mv2_staging_t described = {
        {describe(members, &src, &request, MV2_SRC), describe(members, &dst, &request, MV2_DST)}};
    const uint64_t blocks_bytes =
        mv2_max(described.sides[MV2_SRC].count, described.sides[MV2_DST].count) *
        sizeof(mv2_extent_t);
    char *room = mv2_scratch_take(&run->engine->scratch, sizeof described + 2 * blocks_bytes +
                                                             length_of(&described.sides[MV2_SRC]) +
                                                             length_of(&described.sides[MV2_DST]));
    if (room == NULL) {
        return NULL;
    }
    mv2_staging_t *staging = memcpy(room, &described, sizeof described);
    room += sizeof described;
    for (mv2_buffer_t buffer = MV2_SRC; buffer <= MV2_DST; buffer++) {
        staged_side_t *staged = &staging->sides[buffer];
        if (staged->blocks != NULL) {
            mv2_extent_t *requested = (mv2_extent_t *)staged->blocks;
            staged->blocks = memcpy(room, requested, staged->count * sizeof *requested);
            close_gaps(requested, staged->count);
        }
        staged->copy = room + blocks_bytes;
        room = staged->copy + length_of(staged);
        if (staged->count > 0) {
            run->buffers[buffer] = staged->copy;
            run->layouts[buffer] = NULL;
        }
    }
    return staging;
}

typedef struct mover {
    mv2_copy_fn *copy;
    char *at; /* in the copy */
    bool fills;
} mover_t;

static bool move_piece(void *argument, char *piece, uint64_t length)
{
    mover_t *mover = argument;
    char *at = mover->at;
    mover->at += length;
    return length == 0 ||
           (mover->fills ? mover->copy(at, piece, length) : mover->copy(piece, at, length));
}

static bool move_side(const staged_side_t *staged, bool fills)
{
    const mv2_side_t *side = &staged->side;
    mover_t mover = {side->stage, staged->copy, fills};
    bool moved = true;

    for (mv2_rank_t index = 0; moved && index < staged->count; index++) {
        const mv2_extent_t block = blocks_of(staged)[index];
        moved =
            side->layout != NULL
                ? mv2_layout_visit(side->layout, side->buffer, block.offset, block.length,
                                   move_piece, &mover)
                : move_piece(&mover, (char *)((uintptr_t)side->buffer + (uintptr_t)block.offset),
                             block.length);
    }
    return moved;
}

__attribute__((noinline)) bool mv2_staging_fill(const mv2_staging_t *staging)
{
    const staged_side_t *sides = staging->sides;
    return (!sides[MV2_SRC].is_input || move_side(&sides[MV2_SRC], true)) &&
           (!sides[MV2_DST].is_input || move_side(&sides[MV2_DST], true));
}

__attribute__((noinline)) bool mv2_staging_empty(const mv2_staging_t *staging)
{
    const staged_side_t *sides = staging->sides;
    return (!sides[MV2_SRC].is_output || move_side(&sides[MV2_SRC], false)) &&
           (!sides[MV2_DST].is_output || move_side(&sides[MV2_DST], false));
}
