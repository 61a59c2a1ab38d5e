/* Tells who served a collective on MPI_COMM_WORLD. */
#ifndef MV2_BENCH_CLUSTER_SERVER_H
#define MV2_BENCH_CLUSTER_SERVER_H

void server_watch_next_call(void);

/* "coll/mv2", a UCC team layer such as "TL_UCP", or "Open_MPI". */
const char *server_of_watched_call(void);

#endif
