/* Lets Open MPI move its own messages while a call of mv2's is under way. */
#ifndef MV2_MPI_OPEN_MPI_HOST_PROGRESS_H
#define MV2_MPI_OPEN_MPI_HOST_PROGRESS_H

/* Returns after one round of Open MPI's progress. Not from within one. */
void mv2_host_progress(void);

/* Every such round must call this. */
void mv2_host_progress_note_round(void);

#endif
