#include "memory.h"

#include <string.h>

#include "base/numbers.h"
#include "explorer.h"
#include "heap.h"

enum { WORD = 8, LINE = 64, MAX_STORES = 40 };

/* An actor's epoch starts at 1, and ends with each of its atomic stores. A clock has the latest
 * epoch of each actor that happens before some event. */
typedef struct vector_clock {
    uint8_t epochs[MAX_ACTORS];
} vector_clock_t;

typedef struct word_history {
    uint8_t writer, written; /* the actor and its epoch, or 0 */
    vector_clock_t read;     /* since then */
    uint8_t storer, loader;  /* of an atomic: the actor plus 1 */
} word_history_t;

typedef struct store {
    uint64_t value;
    uint16_t offset;
    uint8_t writer;
    bool releases;
    vector_clock_t clock;
    uint8_t unused; /* The digest would cover padding. */
} store_t;

typedef struct counter {
    uint16_t offset; /* 0 unless it is declared */
    uint8_t sleepers;
    vector_clock_t released;
} counter_t;

typedef struct ordering {
    counter_t counters[MAX_ACTORS];
    vector_clock_t clocks[MAX_ACTORS];
    struct {
        uint16_t offset, declined; /* it will read none of that many oldest values */
    } awaited[MAX_ACTORS];
    unsigned count;
    store_t stores[MAX_STORES]; /* that their reader has not seen: by address, the oldest first */
} ordering_t;

static char *shared;
static size_t shared_bytes;
static word_history_t *histories;
static ordering_t *ordering;

char *memory_create(size_t bytes)
{
    shared = explorer_allocate(bytes + LINE);
    shared += -(uintptr_t)shared % LINE;
    shared_bytes = bytes;
    histories = explorer_allocate(mv2_divide_up(bytes, WORD) * sizeof *histories);
    ordering = explorer_allocate(sizeof *ordering);
    for (unsigned actor = 0; actor < MAX_ACTORS; actor++) {
        ordering->clocks[actor].epochs[actor] = 1;
    }
    return shared;
}

static size_t offset_of(const void *address)
{
    return (uintptr_t)address - (uintptr_t)shared;
}

static void require_order(size_t word, const char *access, unsigned rival, const char *rivals,
                          uint8_t epoch)
{
    const unsigned actor = explorer_actor();
    if (epoch > ordering->clocks[actor].epochs[rival]) {
        explorer_fail("data race: actor %u %s byte %zu, in no order with actor %u's %s", actor,
                      access, word * WORD, rival, rivals);
    }
}

static void access_word(size_t word, bool writes)
{
    const unsigned actor = explorer_actor();
    const uint8_t epoch = ordering->clocks[actor].epochs[actor];
    word_history_t *history = &histories[word];

    require_order(word, writes ? "writes" : "reads", history->writer, "write", history->written);
    if (!writes) {
        uint64_t value;
        memcpy(&value, shared + word * WORD, sizeof value);
        explorer_learn(value);
        history->read.epochs[actor] = epoch;
        return;
    }
    for (unsigned reader = 0; reader < MAX_ACTORS; reader++) {
        require_order(word, "writes", reader, "read", history->read.epochs[reader]);
    }
    history->writer = (uint8_t)actor;
    history->written = epoch;
    history->read = (vector_clock_t){0};
}

static void access_bytes(const void *address, size_t bytes, bool writes)
{
    const size_t offset = offset_of(address);
    if (explorer_actor() == NO_ACTOR || bytes == 0 || !explorer_holds(address)) {
        return;
    }
    if (is_retired(address)) {
        explorer_fail("actor %u uses a transfer or a buffer after its end", explorer_actor());
    }
    for (size_t word = offset / WORD; offset < shared_bytes && word * WORD < offset + bytes;
         word++) {
        access_word(word, writes);
    }
}

void memory_read(const void *address, size_t bytes)
{
    access_bytes(address, bytes, false);
}

void memory_write(const void *address, size_t bytes)
{
    access_bytes(address, bytes, true);
}

static void require_sole(uint8_t *holder, const char *role)
{
    if (*holder != 0 && *holder != explorer_actor() + 1) {
        explorer_fail("an atomic has a second %s, which this model cannot follow", role);
    }
    *holder = (uint8_t)(explorer_actor() + 1);
}

/* The place of the first store at or after `offset`. */
static unsigned first_store(size_t offset)
{
    unsigned index = 0;
    while (index < ordering->count && ordering->stores[index].offset < offset) {
        index++;
    }
    return index;
}

static unsigned stores_at(size_t offset)
{
    return first_store(offset + 1) - first_store(offset);
}

/* Makes the oldest store at `offset` the value that its reader last saw. */
static store_t take_store(size_t offset, size_t bytes)
{
    const unsigned index = first_store(offset);
    store_t *place = &ordering->stores[index];
    const store_t store = *place;
    const uint32_t narrow = (uint32_t)store.value;

    memcpy(shared + offset, bytes == sizeof narrow ? (const void *)&narrow : &store.value, bytes);
    memmove(place, place + 1, (--ordering->count - index) * sizeof *place);
    ordering->stores[ordering->count] = (store_t){0};
    return store;
}

static bool happens_before(const store_t *store, const vector_clock_t *clock)
{
    return store->clock.epochs[store->writer] <= clock->epochs[store->writer];
}

/* How many of the stores at `offset` a load takes. Sleeping here for a store that is still to come
 * is the only way in which actors interleave, and covers all others: to store early, or to read a
 * given store late, changes nothing for anybody else. */
static unsigned choose_store(size_t offset)
{
    const unsigned actor = explorer_actor();
    for (;;) {
        const unsigned values = 1 + stores_at(offset);
        const unsigned open = values - ordering->awaited[actor].declined;
        const unsigned choice = explorer_choose(open + 1);
        if (choice < open || choice == 0) {
            ordering->awaited[actor].offset = ordering->awaited[actor].declined = 0;
            return values - 1 - choice;
        }
        ordering->awaited[actor].offset = (uint16_t)offset;
        ordering->awaited[actor].declined = (uint16_t)values;
        explorer_sleep();
    }
}

static void join_clock(vector_clock_t *clock, const vector_clock_t *other)
{
    for (unsigned actor = 0; actor < MAX_ACTORS; actor++) {
        clock->epochs[actor] = (uint8_t)mv2_max(clock->epochs[actor], other->epochs[actor]);
    }
}

void memory_declare_counter(unsigned owner, const void *address)
{
    ordering->counters[owner].offset = (uint16_t)offset_of(address);
}

static counter_t *counter_at(const void *address)
{
    for (unsigned owner = 0; owner < MAX_ACTORS; owner++) {
        if (ordering->counters[owner].offset == offset_of(address)) {
            return &ordering->counters[owner];
        }
    }
    return NULL;
}

void memory_await_counter(const void *address)
{
    counter_at(address)->sleepers |= (uint8_t)(1U << explorer_actor());
    explorer_sleep();
}

void memory_reach_counter(const void *address)
{
    while (counter_at(address) != NULL && explorer_choose(2) == 1) {
        memory_await_counter(address);
    }
    explorer_learn(*(const uint32_t *)address);
}

void memory_change_counter(uint32_t *counter, uint32_t value, memory_order order)
{
    counter_t *declared = counter_at(counter);
    *counter = value;
    if (declared == NULL) {
        return;
    }
    if (order != memory_order_relaxed) {
        join_clock(&declared->released, &ordering->clocks[explorer_actor()]);
        ordering->clocks[explorer_actor()].epochs[explorer_actor()]++;
    }
    for (; declared->sleepers != 0; declared->sleepers &= declared->sleepers - 1) {
        explorer_wake((unsigned)__builtin_ctz(declared->sleepers));
    }
}

uint64_t memory_load(void *address, size_t bytes, memory_order order)
{
    const size_t offset = offset_of(address);
    vector_clock_t *clock = &ordering->clocks[explorer_actor()];
    store_t store = {0};

    if (counter_at(address) != NULL) {
        memory_reach_counter(address);
        if (order != memory_order_relaxed) {
            join_clock(clock, &counter_at(address)->released);
        }
        return *(uint32_t *)address;
    }
    while (stores_at(offset) > 0 && happens_before(&ordering->stores[first_store(offset)], clock)) {
        take_store(offset, bytes);
    }
    for (unsigned count = choose_store(offset); count > 0; count--) {
        require_sole(&histories[offset / WORD].loader, "reader");
        store = take_store(offset, bytes);
    }
    if (store.releases && order != memory_order_relaxed) {
        join_clock(clock, &store.clock);
    }
    const uint64_t value = bytes == sizeof(uint32_t) ? *(uint32_t *)address : *(uint64_t *)address;
    explorer_learn(value);
    return value;
}

void memory_store(void *address, size_t bytes, uint64_t value, memory_order order)
{
    const unsigned actor = explorer_actor();
    const size_t offset = offset_of(address);
    vector_clock_t *clock = &ordering->clocks[actor];
    const unsigned index = first_store(offset + bytes);
    store_t *place = &ordering->stores[index];

    if (ordering->count == MAX_STORES || clock->epochs[actor] == UINT8_MAX) {
        explorer_fail("too many stores");
    }
    require_sole(&histories[offset / WORD].storer, "writer");
    memmove(place + 1, place, (ordering->count++ - index) * sizeof *place);
    *place = (store_t){value, (uint16_t)offset, (uint8_t)actor, order != memory_order_relaxed,
                       .clock = *clock};
    clock->epochs[actor]++;
    for (unsigned other = 0; other < MAX_ACTORS; other++) {
        if (ordering->awaited[other].declined > 0 && ordering->awaited[other].offset == offset) {
            explorer_wake(other);
        }
    }
}

/* An epoch is only ever compared with clocks, so it need say no more than how many of their values
 * lie below it. */
static void renumber_epochs(unsigned actor, unsigned actors, uint8_t *numbers)
{
    bool on_a_clock[UINT8_MAX + 1] = {false};
    for (unsigned other = 0; other < actors; other++) {
        on_a_clock[ordering->clocks[other].epochs[actor]] = true;
        on_a_clock[ordering->counters[other].released.epochs[actor]] = true;
    }
    for (unsigned index = 0; index < ordering->count; index++) {
        on_a_clock[ordering->stores[index].clock.epochs[actor]] = true;
    }
    uint8_t below = 0;
    for (unsigned epoch = 0; epoch <= ordering->clocks[actor].epochs[actor]; epoch++) {
        numbers[epoch] = below;
        below += on_a_clock[epoch];
    }
}

static void renumber_clock(vector_clock_t *clock, uint8_t (*numbers)[UINT8_MAX + 1])
{
    for (unsigned actor = 0; actor < MAX_ACTORS; actor++) {
        clock->epochs[actor] = numbers[actor][clock->epochs[actor]];
    }
}

void memory_simplify(unsigned actors)
{
    uint8_t numbers[MAX_ACTORS][UINT8_MAX + 1] = {{0}};

    for (unsigned actor = 0; actor < actors; actor++) {
        renumber_epochs(actor, actors, numbers[actor]);
    }
    for (unsigned actor = 0; actor < actors; actor++) {
        renumber_clock(&ordering->clocks[actor], numbers);
        renumber_clock(&ordering->counters[actor].released, numbers);
    }
    for (unsigned index = 0; index < ordering->count; index++) {
        renumber_clock(&ordering->stores[index].clock, numbers);
    }
    for (word_history_t *word = histories; word < histories + shared_bytes / WORD; word++) {
        renumber_clock(&word->read, numbers);
        word->written = numbers[word->writer][word->written];
        word->writer = word->written != 0 ? word->writer : 0;
    }
}
