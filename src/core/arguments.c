#include "core/arguments.h"

/* Remembers the worst fault, so that the readers below need check nothing. */
typedef struct reader {
    const mv2_member_list_t *members;
    const mv2_arguments_t *arguments;
    mv2_argument_fault_t fault;
} reader_t;

static inline uint64_t bytes_of(reader_t *reader, uint64_t count, uint64_t size)
{
    uint64_t bytes;
    if (__builtin_expect(__builtin_mul_overflow(count, size, &bytes) || bytes > MV2_MAX_BYTES, 0)) {
        reader->fault = MV2_TOO_LONG;
        return 0;
    }
    return bytes;
}

static inline uint64_t read_block(reader_t *reader, const mv2_side_t *side)
{
    return bytes_of(reader, side->count, side->element);
}

static inline void expect_length(reader_t *reader, uint64_t found, uint64_t expected)
{
    if (__builtin_expect(found != expected, 0) && reader->fault == MV2_ARGUMENTS_FINE) {
        reader->fault = MV2_SIDES_DIFFER;
    }
}

static inline int64_t read_displacement(reader_t *reader, const mv2_side_t *side, mv2_rank_t rank)
{
    int64_t elements;
    if (reader->arguments->flags & MV2_WIDE_DISPLACEMENTS) {
        elements = ((const int64_t *)side->displacements)[rank];
    } else if (reader->arguments->flags & MV2_UNSIGNED_DISPLACEMENTS) {
        elements = ((const uint32_t *)side->displacements)[rank];
    } else {
        elements = ((const int32_t *)side->displacements)[rank];
    }
    return elements >= 0 ? (int64_t)bytes_of(reader, (uint64_t)elements, side->element)
                         : -(int64_t)bytes_of(reader, -(uint64_t)elements, side->element);
}

/* A side with a block of its own length for each rank. Without displacements they are packed. */
static inline const mv2_extent_t *read_extents(reader_t *reader, const mv2_side_t *side,
                                               mv2_buffer_t buffer)
{
    const mv2_rank_t ranks = reader->members->size;
    const bool wide = reader->arguments->flags & MV2_WIDE_COUNTS;
    mv2_extent_t *extents = reader->members->extents + (buffer == MV2_DST ? ranks : 0);
    uint64_t total = 0;

    for (mv2_rank_t rank = 0; rank < ranks; rank++) {
        const uint64_t count =
            wide ? ((const uint64_t *)side->counts)[rank] : ((const uint32_t *)side->counts)[rank];
        const uint64_t length = bytes_of(reader, count, side->element);
        extents[rank].length = length;
        if (side->displacements == NULL) {
            extents[rank].offset = (int64_t)total;
        } else {
            /* An empty block's displacement may be anything. */
            extents[rank].offset = length > 0 ? read_displacement(reader, side, rank) : 0;
        }
        total = bytes_of(reader, total + length, 1);
    }
    return extents;
}

static inline void read_uniform(reader_t *reader, mv2_request_t *request, bool has_src,
                                bool has_dst)
{
    const mv2_side_t *src = &reader->arguments->src;
    const mv2_side_t *dst = &reader->arguments->dst;
    const mv2_collective_t collective = request->collective;
    const bool by_src = has_src && (!has_dst || collective == MV2_SCATTER);

    if (has_src || has_dst) {
        request->block = read_block(reader, by_src ? src : dst);
    }
    if (has_src && has_dst) {
        expect_length(reader, read_block(reader, by_src ? dst : src), request->block);
    }
    if (collective != MV2_BCAST && collective != MV2_REDUCE && collective != MV2_ALLREDUCE) {
        bytes_of(reader, request->block, reader->members->size);
    }
}

static inline void read_varying(reader_t *reader, mv2_request_t *request, bool has_src,
                                bool has_dst)
{
    const mv2_side_t *src = &reader->arguments->src;
    const mv2_side_t *dst = &reader->arguments->dst;
    const mv2_rank_t rank = reader->members->rank;

    switch (request->collective) {
    case MV2_ALLGATHERV:
    case MV2_GATHERV:
        request->block = has_src ? read_block(reader, src) : 0;
        request->dst_blocks = has_dst ? read_extents(reader, dst, MV2_DST) : NULL;
        if (has_src && has_dst) {
            expect_length(reader, request->dst_blocks[rank].length, request->block);
        }
        break;
    case MV2_SCATTERV:
        request->block = has_dst ? read_block(reader, dst) : 0;
        request->src_blocks = has_src ? read_extents(reader, src, MV2_SRC) : NULL;
        if (has_src && has_dst) {
            expect_length(reader, request->src_blocks[rank].length, request->block);
        }
        break;
    case MV2_ALLTOALLV:
        request->dst_blocks = read_extents(reader, dst, MV2_DST);
        if (has_src) {
            request->src_blocks = read_extents(reader, src, MV2_SRC);
            expect_length(reader, request->src_blocks[rank].length,
                          request->dst_blocks[rank].length);
        }
        break;
    default:
        request->src_blocks = read_extents(reader, dst, MV2_SRC);
    }
}

mv2_argument_fault_t mv2_read_arguments(const mv2_member_list_t *members,
                                        const mv2_arguments_t *arguments, mv2_request_t *request)
{
    reader_t reader = {members, arguments, MV2_ARGUMENTS_FINE};
    const mv2_collective_traits_t *traits = &mv2_collectives[arguments->collective];
    const bool is_root = !traits->rooted || arguments->root == members->rank;

    *request = (mv2_request_t){
        .collective = arguments->collective,
        .root = arguments->root,
        .element = 1,
        .in_place = is_root && traits->has_in_place && (arguments->flags & MV2_IN_PLACE),
        .commutative = arguments->user_functions != NULL
                           ? arguments->user_functions->commutes(arguments->user_operation)
                           : arguments->user_combine == NULL,
    };
    const bool has_src = mv2_request_uses(request, members->rank, MV2_SRC);
    const bool has_dst = mv2_request_uses(request, members->rank, MV2_DST);
    if (traits->reduces) {
        request->element = has_dst ? arguments->dst.element : arguments->src.element;
    }
    if (traits->varying) {
        read_varying(&reader, request, has_src, has_dst);
    } else {
        read_uniform(&reader, request, has_src, has_dst);
    }
    return reader.fault;
}
