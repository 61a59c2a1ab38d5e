#include "mpi/device.h"

#include "mpi/check.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_MAPPINGS = 128 };

/* The start of Open MPI 5's opal_accelerator_base_module_t. */
typedef struct {
    int (*check_addr)(const void *address, int *device, uint64_t *flags);
    void (*streams_and_events[5])(void);
    int (*mem_copy)(int to_device, int from_device, void *to, const void *from, size_t size,
                    int direction);
} accelerator_t;

enum { UNSPECIFIED, HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE };

typedef struct {
    char *address, *bytes;
    size_t size;
} mapping_t;

static mapping_t mappings[MAX_MAPPINGS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t copies;

/* Where `size` bytes at a device address really are, or NULL for a host address. */
static char *translate(const void *address, size_t size)
{
    char *bytes = NULL;

    pthread_mutex_lock(&lock);
    for (const mapping_t *at = mappings; at < mappings + MAX_MAPPINGS && bytes == NULL; at++) {
        const size_t offset = (uintptr_t)address - (uintptr_t)at->address;
        if (offset < at->size) {
            if (size > at->size - offset) {
                fail("a copy of %zu bytes runs past the end of a device buffer", size);
            }
            bytes = at->bytes + offset;
        }
    }
    pthread_mutex_unlock(&lock);
    return bytes;
}

static int check_addr(const void *address, int *device, uint64_t *flags)
{
    const bool on_device = translate(address, 0) != NULL;

    *device = on_device ? 0 : -1;
    *flags = 0;
    return on_device;
}

static int mem_copy(int to_device, int from_device, void *to, const void *from, size_t size,
                    int direction)
{
    char *target = translate(to, size);
    const char *source = translate(from, size);
    const int actual = HOST_TO_HOST + (target != NULL) + 2 * (source != NULL);

    (void)to_device, (void)from_device;
    if (direction != UNSPECIFIED && direction != actual && size > 0) {
        fail("a copy in direction %d was said to be in direction %d", actual, direction);
    }
    copies += actual != HOST_TO_HOST;
    memcpy(target != NULL ? target : to, source != NULL ? source : from, size);
    return 0;
}

void device_install(void)
{
    accelerator_t *accelerator = dlsym(RTLD_DEFAULT, "opal_accelerator");

    if (accelerator == NULL) {
        fail("this Open MPI has no accelerator interface");
    }
    accelerator->check_addr = check_addr;
    accelerator->mem_copy = mem_copy;
}

/* Puts a mapping in the place of that with this address, which it returns. */
static mapping_t exchange(const void *address, mapping_t mapping)
{
    mapping_t *at = mappings;

    pthread_mutex_lock(&lock);
    while (at->address != address) {
        if (++at == mappings + MAX_MAPPINGS) {
            fail("the device has too many buffers, or not this one");
        }
    }
    const mapping_t previous = *at;
    *at = mapping;
    pthread_mutex_unlock(&lock);
    return previous;
}

void *device_map(void *bytes, size_t size)
{
    char *address = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (address == MAP_FAILED) {
        fail("out of addresses");
    }
    exchange(NULL, (mapping_t){address, bytes, size});
    return address;
}

void device_unmap(void *address)
{
    munmap(address, exchange(address, (mapping_t){0}).size);
}

uint64_t device_copies(void)
{
    return copies;
}
