/* Values that a job's ranks leave for one another with its launcher, through PMIx. */
#ifndef MV2_MPI_OPEN_MPI_EXCHANGE_H
#define MV2_MPI_OPEN_MPI_EXCHANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each time that Open MPI starts, so that the topics of an earlier start are not read again. */
void mv2_exchange_begin(void);

uint32_t mv2_exchange_job_size(void);

/* Others can read it after the job's next fence. */
bool mv2_exchange_put(const char *topic, const void *value, size_t bytes);

/* False if that rank has left nothing. */
bool mv2_exchange_get(uint32_t rank, const char *topic, void *value, size_t bytes);

/* A front end's `allgather`, with a fence of its own. */
bool mv2_exchange_allgather(void *argument, const void *own, void *all, size_t bytes);

#endif
