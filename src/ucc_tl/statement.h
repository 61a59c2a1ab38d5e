/* What a rank says of its call under UCC_TL_MV2_CHECK, and whether the ranks' statements fit. */
#ifndef MV2_UCC_TL_STATEMENT_H
#define MV2_UCC_TL_STATEMENT_H

#include "ucc_tl/team.h"

/* Alike on all ranks of a right call. What may differ, or means nothing in it, is 0. */
typedef struct mv2_spelling {
    mv2_outline_t outline;
    uint64_t counts; /* a digest of the blocks' lengths, where every rank has them all */
    uint64_t type;   /* of a reduction: a predefined handle, or the size of a user's type */
    uint32_t operation;
    uint16_t user_type, in_place;
} mv2_spelling_t;

/* From one rank to one other. */
typedef struct mv2_statement {
    mv2_spelling_t spelling;
    uint64_t sends; /* bytes, in the collectives where only these two know that */
} mv2_statement_t;

/* Fills in one statement for each rank. */
void mv2_statements_make(const mv2_team_t *team, const mv2_request_t *request,
                         const ucc_coll_args_t *args, mv2_statement_t *statements);

/* Given each rank's statement to this one. Of the ranks that see a fault, one says what it is. */
bool mv2_statements_fit(const mv2_team_t *team, const mv2_request_t *request, uint64_t number,
                        const mv2_statement_t *statements);

#endif
