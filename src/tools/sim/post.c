#include "tools/sim/post.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "tools/harness/memory.h"

void mv2_letters_append(mv2_letters_t *letters, mv2_letter_t *letter)
{
    letter->next = NULL;
    *(letters->first == NULL ? &letters->first : &letters->last->next) = letter;
    letters->last = letter;
}

mv2_letter_t *mv2_letters_take(mv2_letters_t *letters)
{
    mv2_letter_t *letter = letters->first;
    if (letter != NULL) {
        letters->first = letter->next;
    }
    return letter;
}

mv2_letter_t *mv2_letters_find(const mv2_letters_t *letters, mv2_rank_t to)
{
    mv2_letter_t *letter = letters->first;
    while (letter != NULL && letter->channel.to != to) {
        letter = letter->next;
    }
    return letter;
}

void mv2_letters_remove(mv2_letters_t *letters, const mv2_letter_t *letter)
{
    mv2_letter_t *before = NULL;
    for (mv2_letter_t *other = letters->first; other != letter; other = other->next) {
        before = other;
    }
    *(before == NULL ? &letters->first : &before->next) = letter->next;
    letters->last = letters->last == letter ? before : letters->last;
}

mv2_post_t mv2_post_open(mv2_rank_t ranks)
{
    const uint64_t buckets = 32 * (uint64_t)mv2_floor_power_of_two(ranks);
    return (mv2_post_t){MV2_NEW(mv2_letters_t, buckets), buckets - 1};
}

static bool same_channel(mv2_channel_t a, mv2_channel_t b)
{
    return a.from == b.from && a.to == b.to && a.lane == b.lane;
}

mv2_letter_t *mv2_post_match(mv2_post_t *post, mv2_channel_t channel, const mv2_cue_t *cue)
{
    const uint64_t hash = mv2_hash((uint64_t)channel.from << 32 | channel.to, channel.lane);
    const bool sends = mv2_act_sends(cue->act);
    mv2_letters_t *bucket = &post->buckets[hash & post->mask];
    mv2_letter_t *letter = bucket->first;

    /* The letters that wait at one channel all lack the same side. */
    while (letter != NULL && !same_channel(letter->channel, channel)) {
        letter = letter->next;
    }
    if (letter != NULL && (sends ? letter->send : letter->receive) == NULL) {
        mv2_letters_remove(bucket, letter);
    } else {
        letter = mv2_needed(malloc(sizeof *letter));
        *letter = (mv2_letter_t){.channel = channel};
        mv2_letters_append(bucket, letter);
    }
    *(sends ? &letter->send : &letter->receive) = cue;
    return letter;
}
