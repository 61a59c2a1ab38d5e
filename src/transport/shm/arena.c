#include "transport/shm/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int mv2_arena_create(void)
{
    const int file = memfd_create("mv2-arena", MFD_CLOEXEC);
    if (file >= 0) {
        fchmod(file, S_IRUSR | S_IWUSR);
    }
    return file;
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

/* The kernel lifts such a lock when its process ends, and a child does not inherit it. */
static struct flock lock_on(uint32_t region)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = region, .l_len = 1};
}

bool mv2_arena_map(mv2_arena_t *arena, int file, uint32_t own, bool claims, mv2_error_t *error)
{
    struct flock lock = lock_on(own);
    const bool mapped =
        (!claims || fcntl(file, F_SETLK, &lock) == 0) && reserve_and_map(arena, file, own);
    if (!mapped) {
        mv2_fail(error, "cannot reserve %" PRIu64 " KiB of shared memory (%s)",
                 arena->region_bytes / 1024, strerror(errno));
    }
    arena->is_claimed = mapped && claims;
    arena->file = file;
    if (!arena->is_claimed) {
        close(file);
    }
    return mapped;
}

void mv2_arena_unmap(mv2_arena_t *arena)
{
    if (arena->base != NULL) {
        munmap(arena->base, arena->region_bytes * arena->regions);
    }
    if (arena->is_claimed) {
        close(arena->file);
    }
    *arena = (mv2_arena_t){0};
}

bool mv2_arena_is_deserted(const mv2_arena_t *arena, uint32_t region)
{
    struct flock lock = lock_on(region);
    return arena->is_claimed && fcntl(arena->file, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}
