/* The many datatypes that have one signature: so many elements of one type. Beside each MPI
 * datatype stands a list of its bytes, worked out here and not by MPI. */
#ifndef MV2_TEST_MPI_SPELLING_H
#define MV2_TEST_MPI_SPELLING_H

#include "mpi/values.h"

typedef struct {
    long offset, bytes;
} byte_run_t;

/* An "item" is one of the datatype. */
typedef struct {
    MPI_Datatype handle;
    bool is_derived;
    long extent;      /* may be negative, or less than high - low */
    long low, high;   /* the bounds of an item's bytes */
    long base;        /* the address that the runs count from, if the buffer is MPI_BOTTOM */
    byte_run_t *runs; /* in the order of the signature */
    int run_count;
    char name[96]; /* the constructors, from the innermost out */
} spelling_t;

/* Whether items follow one another without a gap. */
static inline bool spelling_is_dense(const spelling_t *spelling)
{
    return spelling->run_count == 1 && spelling->runs[0].bytes == spelling->extent;
}

/* The predefined type itself. */
spelling_t spelling_plain(const type_t *type);

/* A number of elements for an item that divides `count`. It is 0 only if `count` is. */
int spelling_draw_length(int count, uint64_t *stream);

/* A committed type of `length` elements, of which up to `places` in a row share no byte. */
spelling_t spelling_draw(const type_t *type, int length, int places, uint64_t *stream);

/* Changes the handle into one for MPI_BOTTOM. The runs still count from `origin`. */
void spelling_make_absolute(spelling_t *spelling, const void *origin);

/* Both take a zeroed spelling too, and the second may follow the first. */
void spelling_free_handle(spelling_t *spelling);
void spelling_free(spelling_t *spelling);

#endif
