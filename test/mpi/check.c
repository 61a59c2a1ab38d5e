#include "mpi/check.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    int rank;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fprintf(stderr, "FAILED on rank %d: %s\n", rank, text);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (memory == NULL) {
        fail("out of memory");
    }
    return memory;
}

void shuffle(uint64_t *state, int *order, int count)
{
    for (int i = 0; i < count; i++) {
        const int place = draw_int(state, i + 1);
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
}
