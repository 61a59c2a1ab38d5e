/* What a rank shows its node without a message: its board, and its list of calls given up. An owner
 * writes them while a reader polls, in every order that weak memory allows. See docs/testing.md. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "core/diagnostics/board.h"
#include "explorer.h"
#include "heap.h"
#include "memory.h"
#include "transport/shm/link.h"

enum { OWNER, READER };
enum { SPEAKER = 7, LAST_WORD = 9, CALL_NOT_GIVEN_UP = 1, FIRST_CALL, SECOND_CALL };

/* Records of this time never lapse. */
#define FAR_FUTURE (UINT64_MAX / 2)

static struct {
    mv2_board_t board;
    uint64_t last_word;
    mv2_given_up_t given_up;
} * region;

/* Each takes the place of the one before, as a board keeps the oldest call. */
static void post_records(void)
{
    for (uint32_t number = 2; number > 0; number--) {
        const mv2_wait_record_t record = {.number = number, .renewed_at = FAR_FUTURE + number};
        mv2_board_post(&region->board, &record);
    }
}

static bool sees_last_record(void)
{
    mv2_wait_record_t record;

    if (mv2_board_read(&region->board, &record) == 0) {
        return false;
    }
    if (record.renewed_at != FAR_FUTURE + record.number) {
        explorer_fail("a record is torn");
    }
    return record.number == 1;
}

static void finish(void)
{
    memory_write(&region->last_word, sizeof region->last_word);
    region->last_word = LAST_WORD;
    mv2_board_finish(&region->board);
}

static void require_word(const uint64_t *word, uint64_t expected)
{
    memory_read(word, sizeof *word);
    if (*word != expected) {
        explorer_fail("wrong data");
    }
}

static bool sees_finish(void)
{
    const bool finished = mv2_board_has_finished(&region->board);

    if (finished) {
        require_word(&region->last_word, LAST_WORD);
    }
    return finished;
}

static void fail(void)
{
    mv2_board_fail(&region->board, &(mv2_failure_notice_t){SPEAKER});
}

static bool sees_failure(void)
{
    const mv2_failure_notice_t *notice = mv2_board_failure(&region->board);

    if (notice != NULL) {
        require_word(&notice->speaker, SPEAKER);
    }
    return notice != NULL;
}

static void give_up_calls(void)
{
    static mv2_shm_t shm;

    shm.given_up = &region->given_up;
    mv2_shm_give_up(&shm, FIRST_CALL);
    mv2_shm_give_up(&shm, SECOND_CALL);
}

static bool sees_calls_given_up(void)
{
    static mv2_link_t link;

    link.peer_given_up = &region->given_up;
    if (mv2_link_has_given_up(&link, CALL_NOT_GIVEN_UP)) {
        explorer_fail("the list shows a call that was never given up");
    }
    return mv2_link_has_given_up(&link, SECOND_CALL) && mv2_link_has_given_up(&link, FIRST_CALL);
}

static const struct showing {
    const char *name;
    void (*show)(void);
    bool (*is_seen)(void); /* It must come to be. */
} showings[] = {{"records", post_records, sees_last_record},
                {"finish", finish, sees_finish},
                {"failure", fail, sees_failure},
                {"calls_given_up", give_up_calls, sees_calls_given_up}},
  *showing;

static bool take_turn(unsigned actor)
{
    if (actor == READER) {
        return !showing->is_seen();
    }
    showing->show();
    return false;
}

static void conclude(void)
{
}

/* For code that is linked in, but that nothing here reaches. */
bool mv2_link_read(mv2_link_t *link)
{
    (void)link;
    explorer_fail("there are no rings here");
}

bool counter_is_contended(void)
{
    explorer_fail("there are no counters here");
}

heap_t *current_heap(void)
{
    explorer_fail("there is no heap here");
}

int main(void)
{
    for (showing = showings; showing < showings + MV2_COUNT_OF(showings); showing++) {
        explorer_begin(showing->name);
        region = (void *)memory_create(sizeof *region);
        explorer_add_actor(1);
        explorer_add_actor(1);
        printf("%-16s %9" PRIu64 " states\n", showing->name, explorer_run(take_turn, conclude));
    }
    return EXIT_SUCCESS;
}
