#include "mpi/open_mpi/exchange.h"

#include <stdio.h>
#include <string.h>

#include "mpi/open_mpi/abi.h"

/* PMIx would give up on a rank of this node after two seconds. */
static const pmix_info_t patiently = {PMIX_TIMEOUT, .value = {PMIX_INT, .data.integer = 86400}};
static const pmix_info_t at_once = {PMIX_IMMEDIATE, .value = {PMIX_BOOL, .data.flag = true}};
static const pmix_info_t afresh = {PMIX_GET_REFRESH_CACHE, .value = {PMIX_BOOL, .data.flag = true}};

static unsigned starts, rounds;

void mv2_exchange_begin(void)
{
    starts++;
    rounds = 0;
}

static void name_key(pmix_key_t key, const char *topic)
{
    snprintf(key, sizeof(pmix_key_t), "mv2.%u.%s", starts, topic);
}

static pmix_value_t *get(uint32_t rank, const char *key, const pmix_info_t *hint)
{
    pmix_proc_t owner = opal_process_info.pmix_name;
    pmix_value_t *value = NULL;

    owner.rank = rank;
    return PMIx_Get(&owner, key, hint, hint != NULL, &value) == PMIX_SUCCESS ? value : NULL;
}

static uint32_t get_size(const char *key)
{
    /* A process that no launcher started has none. */
    pmix_value_t *value = get(PMIX_RANK_WILDCARD, key, NULL);
    const uint32_t size = value != NULL ? value->data.uint32 : 1;
    free(value);
    return size;
}

uint32_t mv2_exchange_job_size(void)
{
    return get_size(PMIX_JOB_SIZE);
}

uint32_t mv2_exchange_node_size(void)
{
    return get_size(PMIX_LOCAL_SIZE);
}

bool mv2_exchange_put(const char *topic, const void *value, size_t bytes)
{
    pmix_value_t object = {.type = PMIX_BYTE_OBJECT, .data.bo = {(char *)value, bytes}};
    pmix_key_t key;

    name_key(key, topic);
    return PMIx_Put(PMIX_GLOBAL, key, &object) == PMIX_SUCCESS;
}

bool mv2_exchange_send(const char *topic, const void *value, size_t bytes)
{
    return mv2_exchange_put(topic, value, bytes) && PMIx_Commit() == PMIX_SUCCESS;
}

/* False if there is none, or it has another length. */
static bool take(pmix_value_t *object, void *value, size_t bytes)
{
    if (object == NULL) {
        return false;
    }
    const bool fits = object->data.bo.size == bytes;
    if (fits && bytes > 0) {
        memcpy(value, object->data.bo.bytes, bytes);
    }
    free(object->data.bo.bytes);
    free(object);
    return fits;
}

bool mv2_exchange_await(uint32_t rank, const char *topic, void *value, size_t bytes)
{
    pmix_key_t key;
    name_key(key, topic);
    return take(get(rank, key, &patiently), value, bytes);
}

bool mv2_exchange_find(uint32_t rank, const char *topic, void *value, size_t bytes)
{
    /* Without a fence, only a value that Open MPI leaves with ours shows that the rank is ready.
     */
    if (opal_pmix_base_async_modex && (rank == 0 || !opal_pmix_collect_all_data)) {
        take(get(rank, MV2_OMPI_PML_KEY, &patiently), NULL, 0);
    }
    pmix_key_t key;
    name_key(key, topic);
    /* PMIx may not have kept what a fence brought from other nodes. Unlike a plain request to such
     * a node, a refresh does not wait for ever for a value that is not there. */
    return take(get(rank, key, &at_once), value, bytes) ||
           take(get(rank, key, &afresh), value, bytes);
}

bool mv2_exchange_finds_early(void)
{
    return !opal_pmix_collect_all_data || !opal_pmix_base_async_modex;
}

bool mv2_exchange_allgather(void *argument, const void *own, void *all, size_t bytes)
{
    const pmix_info_t collect = {PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    const uint32_t size = mv2_exchange_job_size();
    char topic[16];

    (void)argument;
    snprintf(topic, sizeof topic, "%u", rounds++);
    bool done =
        mv2_exchange_send(topic, own, bytes) && PMIx_Fence(NULL, 0, &collect, 1) == PMIX_SUCCESS;
    for (uint32_t rank = 0; done && rank < size; rank++) {
        done = mv2_exchange_await(rank, topic, (char *)all + rank * bytes, bytes);
    }
    return done;
}
