#include "ucc_tl/statement.h"

#include <string.h>

#include "base/hash.h"
#include "select/words.h"
#include "ucc_tl/naming.h"

#define TYPE(name, text) [UCC_DT_##name >> UCC_DATATYPE_SHIFT] = (text)

/* Those that mv2 reduces. */
static const char *const type_names[UCC_DT_PREDEFINED_LAST] = {
    TYPE(INT8, "int8"),
    TYPE(INT16, "int16"),
    TYPE(INT32, "int32"),
    TYPE(INT64, "int64"),
    TYPE(UINT8, "uint8"),
    TYPE(UINT16, "uint16"),
    TYPE(UINT32, "uint32"),
    TYPE(UINT64, "uint64"),
    TYPE(BFLOAT16, "bfloat16"),
    TYPE(FLOAT32, "float"),
    TYPE(FLOAT64, "double"),
    TYPE(FLOAT128, "long double"),
    TYPE(FLOAT32_COMPLEX, "complex float"),
    TYPE(FLOAT64_COMPLEX, "complex double"),
    TYPE(FLOAT128_COMPLEX, "complex long double"),
};

static const char *const operation_names[UCC_OP_LAST] = {
    [UCC_OP_SUM] = "sum",   [UCC_OP_PROD] = "prod", [UCC_OP_MAX] = "max",   [UCC_OP_MIN] = "min",
    [UCC_OP_LAND] = "land", [UCC_OP_LOR] = "lor",   [UCC_OP_LXOR] = "lxor", [UCC_OP_BAND] = "band",
    [UCC_OP_BOR] = "bor",   [UCC_OP_BXOR] = "bxor", [UCC_OP_AVG] = "avg",
};

static ucc_datatype_t reduced_type(const mv2_call_t *call, const ucc_coll_args_t *args)
{
    if (call->collective == MV2_REDUCE_SCATTERV) {
        return args->dst.info_v.datatype;
    }
    const bool by_dst = call->in_place || call->collective == MV2_REDUCE_SCATTER;
    return by_dst ? args->dst.info.datatype : args->src.info.datatype;
}

/* Ranks that only move data may give any types of equal bytes, and a root alone is in place. */
static mv2_spelling_t spell(const mv2_call_t *call, const ucc_coll_args_t *args, mv2_rank_t size)
{
    const mv2_collective_traits_t *traits = &mv2_collectives[call->collective];
    mv2_spelling_t spelling = {mv2_outline_of(call), .in_place = call->in_place && !traits->rooted};

    for (mv2_rank_t rank = 0; traits->varying && traits->sized && rank < size; rank++) {
        const mv2_span_t block = mv2_block(traits->reduces ? &call->src : &call->dst, rank);
        spelling.counts = mv2_hash(spelling.counts, block.length);
    }
    if (traits->reduces) {
        const ucc_datatype_t type = reduced_type(call, args);
        spelling.user_type = (type & UCC_DATATYPE_CLASS_MASK) != UCC_DATATYPE_PREDEFINED;
        spelling.type = spelling.user_type ? call->element : type;
        spelling.operation = spelling.user_type ? 0 : args->op;
    }
    return spelling;
}

/* The bytes from one rank to another, as `side` has them, if their length is known to no third. */
static uint64_t private_length(const mv2_call_t *call, const mv2_blocks_t *side, mv2_rank_t from,
                               mv2_rank_t to)
{
    const bool flows = call->collective == MV2_ALLTOALLV ||
                       (call->collective == MV2_GATHERV && to == call->root) ||
                       (call->collective == MV2_SCATTERV && from == call->root);
    return flows && from != to ? mv2_block(side, side == &call->src ? to : from).length : 0;
}

void mv2_statements_make(const mv2_team_t *team, const mv2_request_t *request,
                         const ucc_coll_args_t *args, mv2_statement_t *statements)
{
    const mv2_roster_t *roster = team->roster;
    const mv2_call_t call = mv2_team_call(team, request);
    const mv2_spelling_t spelling = spell(&call, args, roster->size);

    for (mv2_rank_t rank = 0; rank < roster->size; rank++) {
        statements[rank] =
            (mv2_statement_t){spelling, private_length(&call, &call.src, roster->rank, rank)};
    }
}

/* The first respect in which they differ, or NULL. */
static const char *difference(const mv2_spelling_t *a, const mv2_spelling_t *b)
{
    if (a->outline.collective != b->outline.collective) {
        return "collective";
    }
    if (a->outline.root != b->outline.root) {
        return "root";
    }
    if (a->type != b->type || a->user_type != b->user_type) {
        return "type";
    }
    if (a->outline.bytes != b->outline.bytes) {
        return "size";
    }
    if (a->counts != b->counts) {
        return "counts";
    }
    if (a->operation != b->operation) {
        return "operation";
    }
    return a->in_place != b->in_place ? "being in place" : NULL;
}

static mv2_phrase_t name_spelling(const mv2_spelling_t *spelling)
{
    mv2_phrase_t name = mv2_name_outline(&spelling->outline);
    if (spelling->user_type) {
        mv2_append(name.text, sizeof name.text, " (a user's type of %" PRIu64 " bytes)",
                   spelling->type);
    } else if (mv2_collectives[spelling->outline.collective].reduces) {
        mv2_append(name.text, sizeof name.text, " (%s of %s)", operation_names[spelling->operation],
                   type_names[spelling->type >> UCC_DATATYPE_SHIFT]);
    }
    mv2_append(name.text, sizeof name.text, "%s", spelling->in_place ? " in place" : "");
    return name;
}

/* The ranks that spell their call one way. */
typedef struct party {
    const mv2_statement_t *statements;
    const mv2_spelling_t *spelling;
} party_t;

static bool belongs(const void *argument, mv2_rank_t rank)
{
    const party_t *party = argument;
    return difference(&party->statements[rank].spelling, party->spelling) == NULL;
}

static bool belongs_to_neither(const void *argument, mv2_rank_t rank)
{
    const party_t *parties = argument;
    return !belongs(&parties[0], rank) && !belongs(&parties[1], rank);
}

/* The majority, by Boyer and Moore's vote, or else rank 0's party. */
static party_t usual_party(const mv2_statement_t *statements, mv2_rank_t size)
{
    party_t party = {statements, NULL};
    mv2_rank_t lead = 0;
    mv2_rank_t members = 0;

    for (mv2_rank_t rank = 0; rank < size; rank++) {
        party.spelling = lead == 0 ? &statements[rank].spelling : party.spelling;
        lead = belongs(&party, rank) ? lead + 1 : lead - 1;
    }
    for (mv2_rank_t rank = 0; rank < size; rank++) {
        members += belongs(&party, rank);
    }
    party.spelling = members > size / 2 ? party.spelling : &statements[0].spelling;
    return party;
}

static void name_the_odd(const mv2_team_t *team, const char *call, party_t usual, mv2_rank_t odd)
{
    const party_t parties[] = {usual, {usual.statements, &usual.statements[odd].spelling}};
    const mv2_phrase_t rest = mv2_name_ranks(team, belongs_to_neither, parties);

    mv2_say(
        "check: %s: %s differs in %s: %s on %s, but %s on %s%s%s", call,
        mv2_name_peer(team, team->roster->peers[odd]).text,
        difference(parties[0].spelling, parties[1].spelling),
        name_spelling(parties[1].spelling).text, mv2_name_ranks(team, belongs, &parties[1]).text,
        name_spelling(parties[0].spelling).text, mv2_name_ranks(team, belongs, &parties[0]).text,
        rest.text[0] != '\0' ? "; yet another on " : "", rest.text);
}

static mv2_phrase_t name_call(const mv2_team_t *team, uint64_t number)
{
    mv2_phrase_t name = mv2_name_number(number);
    mv2_append(name.text, sizeof name.text, " of team %u", mv2_shown_id(team));
    return name;
}

bool mv2_statements_fit(const mv2_team_t *team, const mv2_request_t *request, uint64_t number,
                        const mv2_statement_t *statements)
{
    const mv2_roster_t *roster = team->roster;
    const mv2_call_t call = mv2_team_call(team, request);
    const party_t usual = usual_party(statements, roster->size);

    for (mv2_rank_t rank = 0; rank < roster->size; rank++) {
        if (!belongs(&usual, rank)) {
            if (roster->rank == 0) {
                name_the_odd(team, name_call(team, number).text, usual, rank);
            }
            return false;
        }
    }
    for (mv2_rank_t rank = 0; rank < roster->size; rank++) {
        const uint64_t expected = private_length(&call, &call.dst, rank, roster->rank);
        if (statements[rank].sends != expected) {
            mv2_say("check: %s: in %s, %s sends %" PRIu64 " bytes to %s, which expects %" PRIu64,
                    name_call(team, number).text, mv2_collectives[call.collective].name,
                    mv2_name_peer(team, roster->peers[rank]).text, statements[rank].sends,
                    mv2_name_peer(team, roster->peers[roster->rank]).text, expected);
            return false;
        }
    }
    return true;
}
