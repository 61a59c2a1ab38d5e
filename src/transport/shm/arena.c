#include "transport/shm/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEXT_CAPACITY = 64 };

static void label_of(const mv2_host_t *owner, char label[TEXT_CAPACITY])
{
    snprintf(label, TEXT_CAPACITY, "mv2-%016" PRIx64, owner->nonce);
}

int mv2_arena_offer(const mv2_host_t *self)
{
    char label[TEXT_CAPACITY];
    label_of(self, label);
    const int fd = memfd_create(label, MFD_CLOEXEC);
    if (fd >= 0) {
        fchmod(fd, S_IRUSR | S_IWUSR);
    }
    return fd;
}

/* The label is checked first, so that a pid which names some other process does no harm. */
static bool leads_to_arena(const char *path, const mv2_host_t *leader)
{
    char label[TEXT_CAPACITY];
    char target[TEXT_CAPACITY] = "";
    label_of(leader, label);
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, label) != NULL;
}

static bool reserve_and_map(mv2_arena_t *arena, int fd, uint32_t own)
{
    const uint64_t total = arena->region_bytes * arena->regions;
    /* The limit on files holds for this one too, and the kernel enforces it with a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < total) {
        errno = EFBIG;
        return false;
    }
    int status;
    do {
        status = fallocate(fd, 0, (off_t)(own * arena->region_bytes), (off_t)arena->region_bytes);
    } while (status != 0 && errno == EINTR);

    void *base =
        status == 0 ? mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (base == MAP_FAILED) {
        return false;
    }
    /* A child of the application must not keep the arena alive. */
    madvise(base, total, MADV_DONTFORK);
    arena->base = base;
#ifdef MADV_POPULATE_WRITE
    /* Or else the first calls would pay for the page faults. */
    madvise(arena->base + own * arena->region_bytes, arena->region_bytes, MADV_POPULATE_WRITE);
#endif
    return true;
}

mv2_arena_outcome_t mv2_arena_map(mv2_arena_t *arena, const mv2_host_t *leader, int leader_fd,
                                  uint32_t own, mv2_error_t *error)
{
    if (leader_fd < 0) {
        mv2_fail(error, "the node's first rank could not create shared memory");
        return MV2_ARENA_UNAVAILABLE;
    }
    char path[TEXT_CAPACITY];
    snprintf(path, sizeof path, "/proc/%" PRId32 "/fd/%d", leader->pid, leader_fd);
    if (!leads_to_arena(path, leader)) {
        mv2_fail(error, "cannot reach the node's shared memory through %s", path);
        return MV2_ARENA_FOREIGN;
    }
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    const bool mapped = fd >= 0 && reserve_and_map(arena, fd, own);
    if (!mapped) {
        mv2_fail(error, "cannot reserve %" PRIu64 " KiB of shared memory (%s)",
                 arena->region_bytes / 1024, strerror(errno));
    }
    if (fd >= 0) {
        close(fd);
    }
    return mapped ? MV2_ARENA_MAPPED : MV2_ARENA_UNAVAILABLE;
}

void mv2_arena_unmap(mv2_arena_t *arena)
{
    if (arena->base != NULL) {
        munmap(arena->base, arena->region_bytes * arena->regions);
        arena->base = NULL;
    }
}
