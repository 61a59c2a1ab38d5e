#include "prover/mailbox.h"

static mv2_posted_t *transfer_at(const mv2_mailbox_t *mailbox, uint32_t number)
{
    return &mailbox->transfers.items[number - 1];
}

static mv2_queue_t *queue_of(const mv2_mailbox_t *mailbox, const mv2_posted_t *transfer)
{
    /* A rank's senders are neighbours here, which spares the cache. */
    const size_t channel = (transfer->receiver + transfer->lane) * mailbox->row + transfer->sender;
    return &mailbox->buckets[channel & (mailbox->bucket_count - 1)];
}

bool mv2_mailbox_start(mv2_mailbox_t *mailbox, mv2_rank_t ranks)
{
    /* Enough for every pair of ranks to have a message waiting, up to 1024 ranks. */
    enum { MAX_BUCKETS = 1 << 20 };
    mailbox->row = ranks | 1U;
    mailbox->bucket_count = 1;
    while (mailbox->bucket_count < MAX_BUCKETS && mailbox->bucket_count / ranks < ranks) {
        mailbox->bucket_count *= 2;
    }
    mailbox->buckets = calloc(mailbox->bucket_count, sizeof *mailbox->buckets);
    return mailbox->buckets != NULL;
}

void mv2_mailbox_release(mv2_mailbox_t *mailbox)
{
    free(mailbox->transfers.items);
    free(mailbox->buckets);
}

static bool same_channel(const mv2_posted_t *a, const mv2_posted_t *b)
{
    return a->sender == b->sender && a->receiver == b->receiver && a->lane == b->lane;
}

bool mv2_mailbox_match(mv2_mailbox_t *mailbox, const mv2_posted_t *transfer, mv2_posted_t *other)
{
    mv2_queue_t *queue = queue_of(mailbox, transfer);
    uint32_t previous = 0;
    uint32_t number = queue->head;
    while (number != 0 && !same_channel(transfer_at(mailbox, number), transfer)) {
        previous = number;
        number = transfer_at(mailbox, number)->next;
    }
    if (number == 0 ||
        mv2_posted_sends(transfer_at(mailbox, number)) == mv2_posted_sends(transfer)) {
        return false;
    }
    *other = *transfer_at(mailbox, number);
    *(previous != 0 ? &transfer_at(mailbox, previous)->next : &queue->head) = other->next;
    queue->tail = queue->tail == number ? previous : queue->tail;
    *transfer_at(mailbox, number) = (mv2_posted_t){.next = mailbox->first_free};
    mailbox->first_free = number;
    return true;
}

bool mv2_mailbox_keep(mv2_mailbox_t *mailbox, const mv2_posted_t *transfer)
{
    uint32_t number = mailbox->first_free;
    if (number != 0) {
        mailbox->first_free = transfer_at(mailbox, number)->next;
    } else if (MV2_RESERVE(&mailbox->transfers, 1)) {
        number = (uint32_t)++mailbox->transfers.count;
    } else {
        return false;
    }
    mv2_queue_t *queue = queue_of(mailbox, transfer);
    *transfer_at(mailbox, number) = *transfer;
    transfer_at(mailbox, number)->next = 0;
    *(queue->tail != 0 ? &transfer_at(mailbox, queue->tail)->next : &queue->head) = number;
    queue->tail = number;
    return true;
}

const mv2_posted_t *mv2_mailbox_next(const mv2_mailbox_t *mailbox, const mv2_posted_t *after)
{
    const mv2_posted_t *transfers = mailbox->transfers.items;
    for (size_t at = after ? (size_t)(after - transfers) + 1 : 0; at < mailbox->transfers.count;
         at++) {
        if (transfers[at].step != 0) {
            return &transfers[at];
        }
    }
    return NULL;
}
