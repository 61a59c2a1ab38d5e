#include "core/diagnostics/board.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "transport/shm/shm.h"

/* Many renewals long, since a rank may have to wait for a core. */
#define LIFETIME (2 * MV2_SECOND)

enum { WORDS = sizeof(mv2_wait_record_t) / sizeof(uint64_t), READ_ATTEMPTS = 16 };

_Static_assert(sizeof(mv2_board_t) <= MV2_BOARD_BYTES, "a board must fit its room");

bool mv2_same_team(const mv2_team_mark_t *a, const mv2_team_mark_t *b)
{
    return a->members == b->members &&
           (a->key != 0 && b->key != 0 ? a->key == b->key : a->name == b->name);
}

bool mv2_same_call(const mv2_wait_record_t *a, const mv2_wait_record_t *b)
{
    return a->number == b->number && mv2_same_team(&a->team, &b->team);
}

static bool is_recent(uint64_t time)
{
    return time != 0 && mv2_rough_nanoseconds() < time + LIFETIME;
}

static void write_frame(mv2_frame_t *frame, const mv2_wait_record_t *record)
{
    const uint64_t edition = atomic_load_explicit(&frame->edition, memory_order_relaxed);
    uint64_t words[WORDS];

    memcpy(words, record, sizeof words);
    atomic_store_explicit(&frame->edition, edition + 1, memory_order_relaxed);
    /* Release: whoever sees a new word also sees that the edition has changed. */
    for (size_t index = 0; index < WORDS; index++) {
        atomic_store_explicit(&frame->words[index], words[index], memory_order_release);
    }
    atomic_store_explicit(&frame->edition, edition + 2, memory_order_release);
}

/* False if the record has lapsed, or its owner was stopped while writing it. */
static bool read_frame(const mv2_frame_t *frame, mv2_wait_record_t *record)
{
    for (unsigned attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        const uint64_t edition = atomic_load_explicit(&frame->edition, memory_order_acquire);
        uint64_t words[WORDS];
        for (size_t index = 0; index < WORDS; index++) {
            words[index] = atomic_load_explicit(&frame->words[index], memory_order_acquire);
        }
        if (edition % 2 == 0 &&
            edition == atomic_load_explicit(&frame->edition, memory_order_relaxed)) {
            memcpy(record, words, sizeof words);
            return is_recent(record->renewed_at);
        }
        sched_yield();
    }
    return false;
}

void mv2_board_post(mv2_board_t *board, const mv2_wait_record_t *record)
{
    mv2_frame_t *chosen = NULL;
    uint64_t newest = record->number;
    for (mv2_frame_t *frame = board->frames; frame < board->frames + MV2_WAIT_RECORDS; frame++) {
        mv2_wait_record_t old;
        const bool taken = read_frame(frame, &old);
        if (taken && mv2_same_call(&old, record)) {
            chosen = frame;
            break;
        }
        const uint64_t number = taken ? old.number : UINT64_MAX;
        if (number > newest) {
            chosen = frame;
            newest = number;
        }
    }
    if (chosen != NULL) {
        write_frame(chosen, record);
    }
}

uint32_t mv2_board_read(const mv2_board_t *board, mv2_wait_record_t records[MV2_WAIT_RECORDS])
{
    uint32_t count = 0;
    for (size_t index = 0; index < MV2_WAIT_RECORDS; index++) {
        count += read_frame(&board->frames[index], &records[count]);
    }
    return count;
}

void mv2_board_note_poll(mv2_board_t *board)
{
    atomic_store_explicit(&board->polled_at, mv2_rough_nanoseconds(), memory_order_relaxed);
}

bool mv2_board_shows_polls(const mv2_board_t *board, uint64_t after)
{
    const uint64_t polled_at = atomic_load_explicit(&board->polled_at, memory_order_relaxed);
    return polled_at > after && is_recent(polled_at);
}

void mv2_board_finish(mv2_board_t *board)
{
    /* Release: whoever sees this also sees all the owner's messages. */
    atomic_store_explicit(&board->finished, true, memory_order_release);
}

bool mv2_board_has_finished(const mv2_board_t *board)
{
    return atomic_load_explicit(&board->finished, memory_order_acquire);
}

void mv2_board_fail(mv2_board_t *board, const mv2_failure_notice_t *notice)
{
    board->failure = *notice;
    /* Release: whoever sees this also sees the notice. */
    atomic_store_explicit(&board->failed, true, memory_order_release);
}

const mv2_failure_notice_t *mv2_board_failure(const mv2_board_t *board)
{
    return atomic_load_explicit(&board->failed, memory_order_acquire) ? &board->failure : NULL;
}
