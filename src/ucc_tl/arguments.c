#include "ucc_tl/arguments.h"

#include "ucc_tl/datatypes.h"

/* Remembers the first objection, so that the readers below need check nothing. */
typedef struct reader {
    mv2_rank_t ranks;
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

typedef enum shape { ONE_BLOCK, EQUAL_BLOCKS, PLACED_BLOCKS, PACKED_BLOCKS } shape_t;

/* Of the source and the destination. */
static const uint8_t shapes[MV2_UCC_COLLECTIVES][2] = {
    [MV2_ALLGATHER] = {ONE_BLOCK, EQUAL_BLOCKS},
    [MV2_ALLGATHERV] = {ONE_BLOCK, PLACED_BLOCKS},
    [MV2_ALLTOALL] = {EQUAL_BLOCKS, EQUAL_BLOCKS},
    [MV2_ALLTOALLV] = {PLACED_BLOCKS, PLACED_BLOCKS},
    [MV2_GATHER] = {ONE_BLOCK, EQUAL_BLOCKS},
    [MV2_GATHERV] = {ONE_BLOCK, PLACED_BLOCKS},
    [MV2_REDUCE_SCATTER] = {EQUAL_BLOCKS, ONE_BLOCK},
    [MV2_REDUCE_SCATTERV] = {ONE_BLOCK, PACKED_BLOCKS},
    [MV2_SCATTER] = {EQUAL_BLOCKS, ONE_BLOCK},
    [MV2_SCATTERV] = {PLACED_BLOCKS, ONE_BLOCK},
};

static inline void read_side(reader_t *reader, const ucc_coll_buffer_info_t *uniform,
                             const ucc_coll_buffer_info_v_t *varying, shape_t shape,
                             mv2_side_t *side)
{
    side->buffer = uniform->buffer;
    if (shape == PLACED_BLOCKS || shape == PACKED_BLOCKS) {
        side->element = element_size(reader, varying->datatype, varying->mem_type);
        side->counts = varying->counts;
        side->displacements = shape == PLACED_BLOCKS ? varying->displacements : NULL;
        return;
    }
    side->count = uniform->count;
    if (shape == EQUAL_BLOCKS) {
        object(reader, uniform->count % reader->ranks != 0, UCC_ERR_INVALID_PARAM,
               "a count is no multiple of the team's size");
        side->count /= reader->ranks;
    }
    side->element = element_size(reader, uniform->datatype, uniform->mem_type);
}

static inline uint32_t flags_of(const ucc_coll_args_t *args, bool under_open_mpi)
{
    return (args->flags & UCC_COLL_ARGS_FLAG_IN_PLACE ? MV2_IN_PLACE : 0U) |
           (args->flags & UCC_COLL_ARGS_FLAG_COUNT_64BIT ? MV2_WIDE_COUNTS : 0U) |
           (args->flags & UCC_COLL_ARGS_FLAG_DISPLACEMENTS_64BIT ? MV2_WIDE_DISPLACEMENTS : 0U) |
           (args->flags & UCC_COLL_ARGS_FLAG_TIMEOUT ? MV2_CANCELLABLE : 0U) |
           (args->flags & UCC_COLL_ARGS_FLAG_PERSISTENT ? MV2_PERSISTENT : 0U) |
           (args->mask & UCC_COLL_ARGS_FIELD_TAG ? MV2_TAGGED : 0U) |
           (under_open_mpi ? 0U : MV2_UNSIGNED_DISPLACEMENTS);
}

ucc_status_t mv2_translate_arguments(const mv2_tl_team_t *team, const ucc_coll_args_t *args,
                                     mv2_arguments_t *arguments, const char **reason)
{
    reader_t reader = {.ranks = team->super.params.size};
    const mv2_collective_t collective = mv2_collective_of(args);
    const bool under_open_mpi = mv2_context_of(team)->under_open_mpi;
    const mv2_collective_traits_t *traits = &mv2_collectives[collective];
    const bool is_root = !traits->rooted || args->root == team->super.params.rank;
    const bool in_place =
        is_root && traits->has_in_place && (args->flags & UCC_COLL_ARGS_FLAG_IN_PLACE);

    *arguments = (mv2_arguments_t){.collective = collective,
                                   .root = traits->rooted ? (mv2_rank_t)args->root : 0,
                                   .flags = flags_of(args, under_open_mpi),
                                   .tag = args->tag};
    object(&reader, args->mask & UCC_COLL_ARGS_FIELD_ACTIVE_SET, UCC_ERR_NOT_SUPPORTED,
           "it has an active set");
    object(&reader, traits->rooted && args->root >= reader.ranks, UCC_ERR_INVALID_PARAM,
           "its root is not in the team");
    if (mv2_call_uses(MV2_SRC, collective, is_root, in_place)) {
        read_side(&reader, &args->src.info, &args->src.info_v, shapes[collective][MV2_SRC],
                  &arguments->src);
    }
    if (mv2_call_uses(MV2_DST, collective, is_root, in_place)) {
        const bool holds_input = in_place && collective == MV2_REDUCE_SCATTER;
        read_side(&reader, &args->dst.info, &args->dst.info_v,
                  holds_input ? EQUAL_BLOCKS : shapes[collective][MV2_DST], &arguments->dst);
    }
    if (traits->reduces && reader.status == UCC_OK) {
        const char *obstacle = mv2_find_reduction(reader.type, args->op, under_open_mpi, arguments);
        object(&reader, obstacle != NULL, UCC_ERR_NOT_SUPPORTED, obstacle);
    }
    *reason = reader.reason;
    return reader.status;
}
