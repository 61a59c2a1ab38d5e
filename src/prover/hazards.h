/* What one rank's steps may touch, and when: bounds, overlaps and races.
 *
 * Races are found with vector clocks, so the order in which lanes happen to run does not matter.
 * A lane counts as two actors, since its transfers go on behind its local steps. */
#ifndef MV2_PROVER_HAZARDS_H
#define MV2_PROVER_HAZARDS_H

#include "base/error.h"
#include "prover/region.h"

typedef enum mv2_right { MV2_NO_RIGHT, MV2_MAY_READ, MV2_MAY_WRITE } mv2_right_t;

enum { MV2_ACTORS = 2 * MV2_MAX_LANES };

/* For each actor, the last of its steps that is known to be over. Steps count from 1. */
typedef struct mv2_clock {
    uint64_t over[MV2_ACTORS];
} mv2_clock_t;

typedef struct mv2_footprint {
    mv2_range_map_t read, written; /* by which step last */
    uint64_t last_step;
} mv2_footprint_t;

/* Starts out zeroed. Its owner sets `lane_count` and `rights`. */
typedef struct mv2_hazards {
    uint32_t lane_count;
    mv2_range_map_t rights; /* mv2_right_t */
    mv2_footprint_t footprints[MV2_ACTORS];
} mv2_hazards_t;

/* Where a lane stands. */
typedef struct mv2_moment {
    uint32_t lane;
    uint64_t step;
    mv2_clock_t clock;
} mv2_moment_t;

/* Checks a step that moves data, and remembers what it touches. */
bool mv2_hazards_admit(mv2_hazards_t *hazards, mv2_moment_t *now, const mv2_step_t *step,
                       mv2_error_t *fault);

/* The lane's transfers have ended. */
void mv2_hazards_waited(mv2_hazards_t *hazards, mv2_moment_t *now);

void mv2_hazards_release(mv2_hazards_t *hazards);

void mv2_clock_catch_up(mv2_clock_t *clock, const mv2_clock_t *other);

#endif
