/* Pairs the sends of a replay with its receives. */
#ifndef MV2_TOOLS_SIM_POST_H
#define MV2_TOOLS_SIM_POST_H

#include "tools/sim/script.h"

typedef struct mv2_channel {
    mv2_rank_t from, to;
    uint32_t lane;
} mv2_channel_t;

typedef struct mv2_letter {
    struct mv2_letter *next;
    mv2_channel_t channel;
    uint32_t round;
    bool is_early;                   /* it has come before its receive */
    const mv2_cue_t *send, *receive; /* NULL until posted */
    mv2_time_t received_at;          /* when the receive was posted */
} mv2_letter_t;

/* Starts out zeroed. */
typedef struct mv2_letters {
    mv2_letter_t *first, *last;
} mv2_letters_t;

void mv2_letters_append(mv2_letters_t *letters, mv2_letter_t *letter);

/* NULL if there is none. */
mv2_letter_t *mv2_letters_take(mv2_letters_t *letters);

/* The first that goes to this rank, or NULL. */
mv2_letter_t *mv2_letters_find(const mv2_letters_t *letters, mv2_rank_t to);
void mv2_letters_remove(mv2_letters_t *letters, const mv2_letter_t *letter);

typedef struct mv2_post {
    mv2_letters_t *buckets;
    uint64_t mask;
} mv2_post_t;

mv2_post_t mv2_post_open(mv2_rank_t ranks);

/* Adds a send or a receive to the oldest letter that lacks one, or to a new letter. A letter that
 * has both is the caller's alone, to be released with free(). */
mv2_letter_t *mv2_post_match(mv2_post_t *post, mv2_channel_t channel, const mv2_cue_t *cue);

#endif
