/* What a rank says of its call under UCC_TL_MV2_CHECK, and whether the ranks' signatures fit. */
#ifndef MV2_CORE_DIAGNOSTICS_CALL_SIGNATURE_H
#define MV2_CORE_DIAGNOSTICS_CALL_SIGNATURE_H

#include "core/team.h"

/* A reduction's type and operation, as far as ranks can compare them. */
typedef struct mv2_reducer {
    uint8_t type;      /* mv2_type_t; MV2_TYPE_COUNT for a user's */
    uint8_t operation; /* mv2_operation_t; MV2_OPERATION_COUNT for an average */
} mv2_reducer_t;

/* Alike on all ranks of a right call. What may differ, or means nothing in it, is 0. */
typedef struct mv2_spelling {
    mv2_outline_t outline;
    uint64_t counts; /* a digest of the blocks' lengths, where every rank has them all */
    uint64_t type;   /* of a reduction: an mv2_type_t, or the size of a user's type */
    uint32_t operation;
    uint16_t user_type, in_place;
} mv2_spelling_t;

/* From one rank to one other. */
typedef struct mv2_call_signature {
    mv2_spelling_t spelling;
    uint64_t sends; /* bytes, in the collectives where only these two know that */
} mv2_call_signature_t;

/* Fills in one signature for each rank. */
void mv2_signatures_make(const mv2_team_t *team, const mv2_request_t *request,
                         mv2_reducer_t reducer, mv2_call_signature_t *signatures);

/* Given each rank's signature to this one. Of the ranks that see a fault, one says what it is. */
bool mv2_signatures_fit(const mv2_team_t *team, const mv2_request_t *request, uint64_t number,
                        const mv2_call_signature_t *signatures);

#endif
