/* What a rank shows the others of its node: the calls in which it waits, and how it has ended.
 *
 * Only the owner writes a board, and only while it waits, so a call that ends soon pays nothing.
 * For the same reason a record is never taken down: it lapses unless it is renewed. */
#ifndef MV2_CORE_DIAGNOSTICS_BOARD_H
#define MV2_CORE_DIAGNOSTICS_BOARD_H

#include <stdatomic.h>

#include "plan/call.h"
#include "transport/ucx/failure_notice.h"

enum { MV2_WAIT_RECORDS = 8, MV2_AWAITED_SHOWN = 64 };

/* A team, as far as its ranks can tell that they mean the same. */
typedef struct mv2_team_mark {
    uint64_t members; /* their digest */
    uint64_t key;     /* 0 until this rank has it */
    uint64_t name;    /* stands in for the key: its id, or its place in the order of creation */
} mv2_team_mark_t;

/* What every rank of a call knows alike. */
typedef struct mv2_outline {
    uint64_t bytes;
    uint32_t collective; /* mv2_collective_t */
    mv2_rank_t root;
} mv2_outline_t;

static inline mv2_outline_t mv2_outline_of(const mv2_call_t *call)
{
    return (mv2_outline_t){call->bytes, call->collective, call->root};
}

typedef enum mv2_alarm {
    MV2_ALARM_SET,      /* it will report at `due` */
    MV2_ALARM_REPORTED, /* it has */
    MV2_ALARM_SILENT,   /* it never will */
} mv2_alarm_t;

typedef struct mv2_wait_record {
    mv2_team_mark_t team;
    uint64_t number;
    mv2_outline_t outline;
    uint64_t renewed_at, due;
    uint32_t team_id; /* as its owner's program knows it */
    uint32_t alarm;   /* mv2_alarm_t */
    uint64_t awaited_count;
    mv2_rank_t awaited[MV2_AWAITED_SHOWN];
} mv2_wait_record_t;

/* A sequence lock: the edition is odd while the words change. */
typedef struct mv2_frame {
    _Atomic uint64_t edition;
    _Atomic uint64_t words[sizeof(mv2_wait_record_t) / sizeof(uint64_t)];
} mv2_frame_t;

/* Starts out zeroed. */
typedef struct mv2_board {
    _Atomic bool finished, failed;
    _Atomic uint64_t polled_at;
    mv2_failure_notice_t failure;
    mv2_frame_t frames[MV2_WAIT_RECORDS];
} mv2_board_t;

bool mv2_same_team(const mv2_team_mark_t *a, const mv2_team_mark_t *b);

/* By team and number. The ranks may yet disagree on what the call is. */
bool mv2_same_call(const mv2_wait_record_t *a, const mv2_wait_record_t *b);

/* Puts it up, or renews it. A full board keeps the oldest calls. */
void mv2_board_post(mv2_board_t *board, const mv2_wait_record_t *record);

/* Copies out those that have not lapsed, and returns their number. */
uint32_t mv2_board_read(const mv2_board_t *board, mv2_wait_record_t records[MV2_WAIT_RECORDS]);

/* The owner makes progress, but has no call under way. */
void mv2_board_note_poll(mv2_board_t *board);
bool mv2_board_shows_polls(const mv2_board_t *board, uint64_t after);

/* The owner has destroyed its context, as it should. */
void mv2_board_finish(mv2_board_t *board);
bool mv2_board_has_finished(const mv2_board_t *board);

/* The owner's traffic has ended. At most once. */
void mv2_board_fail(mv2_board_t *board, const mv2_failure_notice_t *notice);

/* NULL unless the owner has failed. */
const mv2_failure_notice_t *mv2_board_failure(const mv2_board_t *board);

#endif
