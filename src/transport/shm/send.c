/* The sending side of a link: cells, the slots that they name, and the outbox. */

#include "base/bytes.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "transport/shm/link.h"

void mv2_shm_drop_slot(mv2_shm_t *shm, uint16_t slot)
{
    if (slot != MV2_NO_SLOT && --shm->slot_users[slot] == 0) {
        shm->free_slots[(shm->oldest_free + shm->free_count++) % MV2_SLOT_COUNT] = slot;
    }
}

static uint64_t load_receipt(const mv2_link_t *link)
{
    /* Acquire: the peer has finished reading what is now written over. */
    return atomic_load_explicit(link->peer_receipt, memory_order_acquire);
}

/* A receipt that has changed comes from the peer's cache, so its delay tells the distance. Two
 * readings in a row must agree, as an interrupt may spoil one. */
static uint64_t load_receipt_and_measure(mv2_link_t *link)
{
    const uint64_t idle = mv2_nanoseconds();
    const uint64_t before = mv2_nanoseconds();
    const uint64_t receipt = load_receipt(link);
    const uint64_t after = mv2_nanoseconds();
    if ((uint32_t)receipt != link->acknowledged) {
        const bool seems_far = after - before > before - idle + MV2_FAR_NANOSECONDS;
        link->far = seems_far == link->seemed_far ? seems_far : link->far;
        link->seemed_far = seems_far;
    }
    return receipt;
}

/* The receipt is read only when something has run out, so that it costs one miss in many calls. */
__attribute__((noinline)) static void read_receipt(mv2_link_t *link)
{
    const bool measure = link->measures && link->sent_much;
    const uint64_t receipt = measure ? load_receipt_and_measure(link) : load_receipt(link);
    link->sent_much = false;
    link->congested = (receipt & MV2_CONGESTED) != 0;
    for (uint32_t cell = link->acknowledged; cell != (uint32_t)receipt && link->slots_lent > 0;) {
        const uint16_t slot = link->slot_in_cell[cell++ & link->cell_mask];
        link->slots_lent -= slot != MV2_NO_SLOT;
        mv2_shm_drop_slot(link->shm, slot);
    }
    link->acknowledged = (uint32_t)receipt;
}

/* The one that has been free the longest. Its lines have left their last reader's own cache, and so
 * need not be taken from it: within a die, that makes a stream a tenth faster. */
static uint16_t next_slot(const mv2_shm_t *shm)
{
    return shm->free_slots[shm->oldest_free % MV2_SLOT_COUNT];
}

static char *own_slot(const mv2_shm_t *shm, uint16_t slot)
{
    return shm->slots + (size_t)slot * MV2_SLOT_BYTES;
}

/* A slot for so many bytes, with one user, or MV2_NO_SLOT. */
static inline uint16_t take_slot(mv2_shm_t *shm, uint64_t length)
{
    if (shm->free_count == 0) {
        for (uint32_t peer = 0; peer < shm->ranks; peer++) {
            if (shm->links[peer].slots_lent > 0) {
                read_receipt(&shm->links[peer]);
            }
        }
        if (shm->free_count == 0) {
            return MV2_NO_SLOT;
        }
    }
    const uint16_t slot = next_slot(shm);
    shm->oldest_free++;
    shm->free_count--;
    shm->slot_users[slot] = 1;
    shm->staged_bytes += length;
    return slot;
}

/* The same, holding these bytes. */
static uint16_t fill_slot(mv2_shm_t *shm, const void *data, uint64_t length, bool far)
{
    const uint16_t slot = take_slot(shm, length);
    if (slot == MV2_NO_SLOT) {
        return slot;
    }
    if (far && length >= MV2_STREAMING_BYTES) {
        mv2_stream(own_slot(shm, slot), data, length);
        mv2_stream_fence();
    } else {
        mv2_copy_long(own_slot(shm, slot), data, length);
    }
    return slot;
}

/* Only whole lines can be written past the cache, so they are put together on the stack. */
__attribute__((noinline)) static void stream_packed(char *slot, const mv2_layout_t *layout,
                                                    const void *origin, int64_t position,
                                                    uint64_t length)
{
    _Alignas(MV2_LINE) char lines[4096];
    for (uint64_t at = 0; at < length; at += sizeof lines) {
        const uint64_t part = mv2_min(sizeof lines, length - at);
        mv2_layout_pack(layout, origin, position + (int64_t)at, lines, part);
        mv2_stream(slot + at, lines, part);
    }
    mv2_stream_fence();
}

static uint16_t pack_slot(mv2_shm_t *shm, const mv2_layout_t *layout, const void *origin,
                          int64_t position, uint64_t length, bool far)
{
    const uint16_t slot = take_slot(shm, length);
    if (slot != MV2_NO_SLOT && far && length >= MV2_STREAMING_BYTES) {
        stream_packed(own_slot(shm, slot), layout, origin, position, length);
    } else if (slot != MV2_NO_SLOT) {
        mv2_layout_pack(layout, origin, position, own_slot(shm, slot), length);
    }
    return slot;
}

void mv2_shm_begin_publish(mv2_shm_t *shm, const void *data, uint64_t length)
{
    shm->publishing = true;
    if (length > MV2_CELL_BYTES && length <= MV2_SLOT_BYTES &&
        !mv2_is_read_in_place(shm, data, length)) {
        shm->published = fill_slot(shm, data, length, false);
    }
}

void mv2_shm_begin_packed_publish(mv2_shm_t *shm, const mv2_layout_t *layout, const void *origin,
                                  int64_t position, uint64_t length)
{
    shm->publishing = true;
    if (length > MV2_CELL_BYTES && length <= MV2_SLOT_BYTES) {
        shm->published = pack_slot(shm, layout, origin, position, length, false);
    }
}

void mv2_shm_end_publish(mv2_shm_t *shm)
{
    mv2_shm_drop_slot(shm, shm->published);
    shm->published = MV2_NO_SLOT;
    shm->publishing = false;
}

static uint16_t share_published(mv2_shm_t *shm)
{
    if (shm->published != MV2_NO_SLOT) {
        shm->slot_users[shm->published]++;
    }
    return shm->published;
}

mv2_link_cell_t *mv2_link_claim(mv2_link_t *link)
{
    if (link->sent - link->acknowledged > link->cell_mask) {
        read_receipt(link);
        if (link->sent - link->acknowledged > link->cell_mask) {
            return NULL;
        }
    }
    link->slot_in_cell[link->sent & link->cell_mask] = MV2_NO_SLOT;
    return &link->out[link->sent & link->cell_mask];
}

void mv2_link_post(mv2_link_t *link, mv2_link_cell_t *cell, uint64_t tag, mv2_envelope_t envelope)
{
    cell->envelope = envelope;
    cell->tag = tag;
    /* Release: whoever sees the stamp also sees the cell and its slot. */
    atomic_store_explicit(&cell->stamp, ++link->sent, memory_order_release);
}

/* Passes a slot that holds a piece, if there is one, to the claimed cell. */
static bool lend_slot(mv2_link_t *link, mv2_link_cell_t *cell, uint16_t slot, uint64_t length)
{
    if (slot == MV2_NO_SLOT) {
        return false;
    }
    cell->slot = slot;
    cell->next_slot = next_slot(link->shm);
    link->slot_in_cell[link->sent & link->cell_mask] = slot;
    link->slots_lent++;
    link->sent_much |= length >= MV2_STREAMING_BYTES;
    return true;
}

/* The next message is probably like this one, and its slot's lines are still with their last
 * reader. Fetching them back now takes that delay out of the next call. */
static void prepare_next_slot(const mv2_link_t *link, uint64_t length)
{
    const mv2_shm_t *shm = link->shm;
    if (length < MV2_STREAMING_BYTES && shm->free_count > 0 && !shm->publishing) {
        const char *next = own_slot(shm, next_slot(shm));
        for (uint64_t at = 0; at < length; at += MV2_LINE) {
            mv2_claim_line(next + at);
        }
    }
}

static inline void post_whole(mv2_link_t *link, mv2_link_cell_t *cell, uint64_t tag,
                              uint64_t length)
{
    mv2_link_post(link, cell, tag, (mv2_envelope_t){MV2_CELL_EAGER, true, (uint16_t)length});
    /* The reader had the next cell last. With it fetched now, only the reader will miss. */
    mv2_claim_line(&link->out[link->sent & link->cell_mask]);
}

__attribute__((noinline)) static bool try_send_in_slot(mv2_link_t *link, mv2_link_cell_t *cell,
                                                       uint64_t tag, const void *data,
                                                       uint64_t length)
{
    if (length > MV2_SLOT_BYTES || mv2_is_read_in_place(link->shm, data, length)) {
        return false;
    }
    uint16_t slot = share_published(link->shm);
    slot = slot != MV2_NO_SLOT ? slot : fill_slot(link->shm, data, length, link->far);
    if (!lend_slot(link, cell, slot, length)) {
        return false;
    }
    post_whole(link, cell, tag, length);
    prepare_next_slot(link, length);
    return true;
}

static inline mv2_link_cell_t *claim_if_idle(mv2_link_t *link)
{
    return link->outbox.head == NULL && !link->congested ? mv2_link_claim(link) : NULL;
}

bool mv2_link_try_send(mv2_link_t *link, uint64_t tag, const void *data, uint64_t length)
{
    mv2_link_cell_t *cell = claim_if_idle(link);
    if (cell == NULL) {
        return false;
    }
    if (length > MV2_CELL_BYTES) {
        return try_send_in_slot(link, cell, tag, data, length);
    }
    mv2_copy_bytes(cell->bytes, data, length);
    post_whole(link, cell, tag, length);
    return true;
}

bool mv2_link_try_send_packed(mv2_link_t *link, uint64_t tag, const mv2_layout_t *layout,
                              const void *origin, int64_t position, uint64_t length)
{
    mv2_link_cell_t *cell = length <= MV2_SLOT_BYTES ? claim_if_idle(link) : NULL;
    if (cell == NULL) {
        return false;
    }
    if (length <= MV2_CELL_BYTES) {
        mv2_layout_pack(layout, origin, position, cell->bytes, length);
        post_whole(link, cell, tag, length);
        return true;
    }
    const uint16_t slot = pack_slot(link->shm, layout, origin, position, length, link->far);
    if (!lend_slot(link, cell, slot, length)) {
        return false;
    }
    post_whole(link, cell, tag, length);
    prepare_next_slot(link, length);
    return true;
}

static uint16_t slot_for_piece(const mv2_link_t *link, const mv2_transfer_t *send, uint64_t length)
{
    if (send->slot != MV2_NO_SLOT) {
        return send->slot;
    }
    return send->layout != NULL ? pack_slot(link->shm, send->layout, send->data,
                                            send->start + (int64_t)send->done, length, link->far)
                                : fill_slot(link->shm, send->data + send->done, length, link->far);
}

static bool write_piece(mv2_link_t *link, mv2_transfer_t *send)
{
    mv2_link_cell_t *cell = mv2_link_claim(link);
    if (cell == NULL) {
        return false;
    }
    uint64_t length = mv2_min(send->length - send->done, MV2_SLOT_BYTES);
    if (length > MV2_CELL_BYTES &&
        !lend_slot(link, cell, slot_for_piece(link, send, length), length)) {
        if (link->slots_lent > 0) {
            return false; /* This very peer will free a slot. */
        }
        /* Other peers hold every slot, and may be asleep: go on through the cells alone. */
        length = MV2_COMBINE_UNIT;
    }
    if (length <= MV2_CELL_BYTES && send->layout != NULL) {
        mv2_transfer_pack(send, send->done, cell->bytes, length);
    } else if (length <= MV2_CELL_BYTES && length > 0) {
        mv2_copy_bytes(cell->bytes, send->data + send->done, length);
    }
    send->done += length;

    const bool eager = send->phase == MV2_PHASE_EAGER;
    const bool last = send->done == send->length;
    mv2_link_post(
        link, cell, eager ? send->tag : send->peer_transfer,
        (mv2_envelope_t){eager ? MV2_CELL_EAGER : MV2_CELL_STREAM, last, (uint16_t)length});
    if (last) {
        mv2_queue_remove(&link->outbox, &link->outbox.head);
        send->phase = MV2_PHASE_ENDED;
        --*send->pending;
    }
    return true;
}

/* A congested peer gets offers in place of data, so that a rank far ahead piles nothing up. */
static void hold_back_if_congested(mv2_link_t *link, mv2_transfer_t *send)
{
    if (link->congested && send->phase == MV2_PHASE_EAGER && send->done == 0) {
        read_receipt(link);
        if (link->congested) {
            mv2_shm_drop_slot(link->shm, send->slot);
            send->slot = MV2_NO_SLOT;
            send->phase = MV2_PHASE_OFFER;
        }
    }
}

bool mv2_link_write(mv2_link_t *link)
{
    mv2_transfer_t *first = link->outbox.head;
    hold_back_if_congested(link, first);
    const bool in_pieces = first->phase == MV2_PHASE_EAGER || first->phase == MV2_PHASE_STREAM;
    const bool moved = in_pieces ? write_piece(link, first) : mv2_rendezvous_step(link, first);
    mv2_link_tell_if_ended(link, first);
    return moved;
}

static bool waits_for_receive(const mv2_link_t *link, const mv2_transfer_t *send)
{
    /* Rather than be given a copy each, many readers fetch their own. */
    const bool fetched = link->shm->publishing && link->pid != 0 && send->layout == NULL;
    return send->in_window || send->length > (fetched ? MV2_SLOT_BYTES : MV2_EAGER_BYTES);
}

void mv2_link_send(mv2_link_t *link, mv2_transfer_t *transfer)
{
    transfer->sending = true;
    transfer->copy_failed = false;
    transfer->in_window = transfer->layout == NULL &&
                          mv2_is_read_in_place(link->shm, transfer->data, transfer->length);
    transfer->phase = waits_for_receive(link, transfer) ? MV2_PHASE_OFFER : MV2_PHASE_EAGER;
    if (transfer->phase == MV2_PHASE_OFFER && link->measures) {
        link->sent_much = true;
        read_receipt(link);
    }
    transfer->done = 0;
    transfer->slot = share_published(link->shm);
    mv2_queue_append(&link->outbox, transfer);
    mv2_link_activate(link);
    mv2_link_write(link);
}
