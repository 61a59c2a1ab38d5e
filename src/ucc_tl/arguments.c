#include "ucc_tl/arguments.h"

#include "ucc_tl/datatypes.h"

/* Remembers the first objection, so that the readers below need check nothing. */
typedef struct reader {
    const ucc_coll_args_t *args;
    const mv2_context_t *context;
    const mv2_roster_t *roster;
    ucc_status_t status;
    const char *reason;
    ucc_datatype_t type; /* of the side read last */
} reader_t;

static inline void object(reader_t *reader, bool condition, ucc_status_t status, const char *reason)
{
    if (__builtin_expect(condition, 0) && reader->status == UCC_OK) {
        reader->status = status;
        reader->reason = reason;
    }
}

static inline uint64_t element_size(reader_t *reader, ucc_datatype_t type, ucc_memory_type_t memory)
{
    const uint64_t size = mv2_datatype_size(type);
    reader->type = type;
    object(reader, memory != UCC_MEMORY_TYPE_HOST, UCC_ERR_NOT_SUPPORTED,
           "a buffer is not in host memory");
    object(reader, size == 0, UCC_ERR_NOT_SUPPORTED, "its datatype is unknown or not contiguous");
    return size;
}

static inline uint64_t bytes_of(reader_t *reader, uint64_t count, uint64_t size)
{
    uint64_t bytes;
    const bool huge = __builtin_mul_overflow(count, size, &bytes) || bytes > MV2_MAX_BYTES;
    object(reader, huge, UCC_ERR_INVALID_PARAM, "a size or displacement exceeds 2^56 bytes");
    return huge ? 0 : bytes;
}

/* A side with one block. */
static inline uint64_t read_block(reader_t *reader, const ucc_coll_buffer_info_t *side)
{
    return bytes_of(reader, side->count, element_size(reader, side->datatype, side->mem_type));
}

/* A side with an equal block for each rank. Returns the length of one. */
static inline uint64_t read_equal_blocks(reader_t *reader, const ucc_coll_buffer_info_t *side)
{
    object(reader, side->count % reader->roster->size != 0, UCC_ERR_INVALID_PARAM,
           "a count is no multiple of the team's size");
    return read_block(reader, side) / reader->roster->size;
}

static inline int64_t read_displacement(reader_t *reader, const ucc_aint_t *array, mv2_rank_t rank,
                                        uint64_t size)
{
    int64_t elements;
    if (reader->args->flags & UCC_COLL_ARGS_FLAG_DISPLACEMENTS_64BIT) {
        elements = ((const int64_t *)array)[rank];
    } else if (reader->context->under_open_mpi) {
        elements = ((const int32_t *)array)[rank];
    } else {
        elements = ((const uint32_t *)array)[rank];
    }
    return elements >= 0 ? (int64_t)bytes_of(reader, (uint64_t)elements, size)
                         : -(int64_t)bytes_of(reader, -(uint64_t)elements, size);
}

/* A side with a block of its own length for each rank. Without displacements they are packed. */
static const mv2_extent_t *read_extents(reader_t *reader, const ucc_coll_buffer_info_v_t *side,
                                        const ucc_aint_t *displacements, mv2_buffer_t buffer)
{
    const mv2_rank_t ranks = reader->roster->size;
    const uint64_t size = element_size(reader, side->datatype, side->mem_type);
    const bool wide = reader->args->flags & UCC_COLL_ARGS_FLAG_COUNT_64BIT;
    mv2_extent_t *extents = reader->roster->extents + (buffer == MV2_DST ? ranks : 0);
    uint64_t total = 0;

    for (mv2_rank_t rank = 0; rank < ranks; rank++) {
        const uint64_t count = wide ? side->counts[rank] : ((const uint32_t *)side->counts)[rank];
        const uint64_t length = bytes_of(reader, count, size);
        extents[rank].length = length;
        if (displacements == NULL) {
            extents[rank].offset = (int64_t)total;
        } else {
            /* An empty block's displacement may be anything. */
            extents[rank].offset =
                length > 0 ? read_displacement(reader, displacements, rank, size) : 0;
        }
        total = bytes_of(reader, total + length, 1);
    }
    return extents;
}

static inline const mv2_extent_t *read_placed(reader_t *reader, mv2_buffer_t buffer)
{
    const ucc_coll_buffer_info_v_t *side =
        buffer == MV2_SRC ? &reader->args->src.info_v : &reader->args->dst.info_v;
    return read_extents(reader, side, side->displacements, buffer);
}

static inline void expect_length(reader_t *reader, uint64_t found, uint64_t expected)
{
    object(reader, found != expected, UCC_ERR_INVALID_PARAM,
           "its source and destination differ in size");
}

static inline void read_uniform(reader_t *reader, mv2_request_t *request, bool is_root)
{
    const ucc_coll_buffer_info_t *src = &reader->args->src.info;
    const ucc_coll_buffer_info_t *dst = &reader->args->dst.info;
    const bool both = !request->in_place;

    switch (request->collective) {
    case MV2_BCAST:
        request->block = read_block(reader, src);
        break;
    case MV2_ALLREDUCE:
    case MV2_REDUCE:
        request->block = read_block(reader, is_root ? dst : src);
        if (is_root && both) {
            expect_length(reader, read_block(reader, src), request->block);
        }
        break;
    case MV2_ALLGATHER:
    case MV2_GATHER:
        request->block = is_root ? read_equal_blocks(reader, dst) : read_block(reader, src);
        if (is_root && both) {
            expect_length(reader, read_block(reader, src), request->block);
        }
        break;
    case MV2_SCATTER:
    case MV2_REDUCE_SCATTER:
        if (is_root && both) {
            request->block = read_equal_blocks(reader, src);
            expect_length(reader, read_block(reader, dst), request->block);
        } else if (is_root) {
            request->block =
                read_equal_blocks(reader, request->collective == MV2_SCATTER ? src : dst);
        } else {
            request->block = read_block(reader, dst);
        }
        break;
    case MV2_ALLTOALL:
        request->block = read_equal_blocks(reader, dst);
        if (both) {
            expect_length(reader, read_equal_blocks(reader, src), request->block);
        }
        break;
    default:
        break;
    }
}

static void read_varying(reader_t *reader, mv2_request_t *request, bool is_root)
{
    const ucc_coll_args_t *args = reader->args;
    const mv2_rank_t rank = reader->roster->rank;
    const bool both = !request->in_place;

    switch (request->collective) {
    case MV2_ALLGATHERV:
    case MV2_GATHERV:
        request->block = both ? read_block(reader, &args->src.info) : 0;
        request->dst_blocks = is_root ? read_placed(reader, MV2_DST) : NULL;
        if (is_root && both) {
            expect_length(reader, request->dst_blocks[rank].length, request->block);
        }
        break;
    case MV2_SCATTERV:
        request->block = both ? read_block(reader, &args->dst.info) : 0;
        request->src_blocks = is_root ? read_placed(reader, MV2_SRC) : NULL;
        if (is_root && both) {
            expect_length(reader, request->src_blocks[rank].length, request->block);
        }
        break;
    case MV2_ALLTOALLV:
        request->dst_blocks = read_placed(reader, MV2_DST);
        if (both) {
            request->src_blocks = read_placed(reader, MV2_SRC);
            expect_length(reader, request->src_blocks[rank].length,
                          request->dst_blocks[rank].length);
        }
        break;
    default:
        if (both) {
            element_size(reader, args->src.info.datatype, args->src.info.mem_type);
        }
        request->src_blocks = read_extents(reader, &args->dst.info_v, NULL, MV2_SRC);
    }
}

ucc_status_t mv2_read_arguments(const mv2_team_t *team, const ucc_coll_args_t *args,
                                mv2_request_t *request, mv2_reduction_t *reduction,
                                const char **reason)
{
    reader_t reader = {.args = args, .context = mv2_context_of(team), .roster = team->roster};
    const mv2_collective_t collective = mv2_collective_of(args);
    const mv2_collective_traits_t *traits = &mv2_collectives[collective];
    /* Where there is no root, every rank has a root's arguments. */
    const bool is_root = !traits->rooted || args->root == team->roster->rank;

    *request = (mv2_request_t){
        .collective = collective,
        .root = traits->rooted ? (mv2_rank_t)args->root : 0,
        .element = 1,
        .in_place = is_root && traits->has_in_place && (args->flags & UCC_COLL_ARGS_FLAG_IN_PLACE),
        .commutative = true,
    };
    object(&reader, args->mask & UCC_COLL_ARGS_FIELD_ACTIVE_SET, UCC_ERR_NOT_SUPPORTED,
           "it has an active set");
    object(&reader, traits->rooted && args->root >= team->roster->size, UCC_ERR_INVALID_PARAM,
           "its root is not in the team");
    if (traits->varying) {
        read_varying(&reader, request, is_root);
    } else {
        read_uniform(&reader, request, is_root);
    }
    reduction->divide = NULL;

    if (traits->reduces && reader.status == UCC_OK) {
        const char *obstacle = mv2_find_reduction(reader.context, reader.type, args->op, reduction);
        object(&reader, obstacle != NULL, UCC_ERR_NOT_SUPPORTED, obstacle);
        request->element = mv2_datatype_size(reader.type);
        request->commutative = reduction->combine != NULL;
    }
    *reason = reader.reason;
    return reader.status;
}
