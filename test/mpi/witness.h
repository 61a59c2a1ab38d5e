/* Tells who served an MPI collective. Open MPI falls back on its own code without a word, so a
 * right result alone says nothing about mv2. */
#ifndef MV2_TEST_MPI_WITNESS_H
#define MV2_TEST_MPI_WITNESS_H

#define SERVED_BY_MV2 "TL_MV2"
#define SERVED_BY_OPEN_MPI "Open MPI"

/* Watches this thread's next MPI call, which must not be empty: no team layer serves those. */
void witness_begin(void);

/* The team layer that the call was posted to without error, or else SERVED_BY_OPEN_MPI. */
const char *witness_end(void);

#endif
