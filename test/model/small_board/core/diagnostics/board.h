/* Takes the place of src/core/diagnostics/board.h, with one record of two words. */
#ifndef MV2_CORE_DIAGNOSTICS_BOARD_H
#define MV2_CORE_DIAGNOSTICS_BOARD_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A reader gives up after its second attempt. Later ones would be like that, and too many. */
#define sched_yield() \
    if (attempt > 0)  \
    break

enum { MV2_WAIT_RECORDS = 1 };

typedef struct mv2_team_mark {
    uint8_t members, key;
    uint16_t name;
} mv2_team_mark_t;

typedef struct mv2_wait_record {
    mv2_team_mark_t team;
    uint32_t number;
    uint64_t renewed_at;
} mv2_wait_record_t;

typedef struct mv2_failure_notice {
    uint64_t speaker;
} mv2_failure_notice_t;

typedef struct mv2_frame {
    _Atomic uint64_t edition;
    _Atomic uint64_t words[sizeof(mv2_wait_record_t) / sizeof(uint64_t)];
} mv2_frame_t;

typedef struct mv2_board {
    _Atomic bool finished, failed;
    _Atomic uint64_t polled_at;
    mv2_failure_notice_t failure;
    mv2_frame_t frames[MV2_WAIT_RECORDS];
} mv2_board_t;

bool mv2_same_team(const mv2_team_mark_t *a, const mv2_team_mark_t *b);
bool mv2_same_call(const mv2_wait_record_t *a, const mv2_wait_record_t *b);
void mv2_board_post(mv2_board_t *board, const mv2_wait_record_t *record);
uint32_t mv2_board_read(const mv2_board_t *board, mv2_wait_record_t records[MV2_WAIT_RECORDS]);
void mv2_board_note_poll(mv2_board_t *board);
bool mv2_board_shows_polls(const mv2_board_t *board, uint64_t after);
void mv2_board_finish(mv2_board_t *board);
bool mv2_board_has_finished(const mv2_board_t *board);
void mv2_board_fail(mv2_board_t *board, const mv2_failure_notice_t *notice);
const mv2_failure_notice_t *mv2_board_failure(const mv2_board_t *board);

#endif
