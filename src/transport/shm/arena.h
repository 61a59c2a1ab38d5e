/* A node's shared memory: one region for each rank, in a file that has no name. Nothing is left
 * when the last rank ends, however it ends, and only those who may debug the leader can open it. */
#ifndef MV2_TRANSPORT_SHM_ARENA_H
#define MV2_TRANSPORT_SHM_ARENA_H

#include "base/error.h"
#include "transport/machine/host.h"

typedef struct mv2_arena {
    char *base;
    uint64_t region_bytes;
    uint32_t regions;
} mv2_arena_t;

/* An empty file that this process offers in case it turns out to lead its node, or -1. */
int mv2_arena_offer(const mv2_host_t *self);

typedef enum mv2_arena_outcome {
    MV2_ARENA_MAPPED,
    MV2_ARENA_UNAVAILABLE, /* for lack of space or descriptors */
    MV2_ARENA_FOREIGN,     /* the leader is out of this process's reach */
} mv2_arena_outcome_t;

/* Maps the leader's file, and reserves the pages of region `own`, which starts out zeroed. A
 * region may be touched only once its owner is known to have succeeded here. */
mv2_arena_outcome_t mv2_arena_map(mv2_arena_t *arena, const mv2_host_t *leader, int leader_fd,
                                  uint32_t own, mv2_error_t *error);
void mv2_arena_unmap(mv2_arena_t *arena);

#endif
