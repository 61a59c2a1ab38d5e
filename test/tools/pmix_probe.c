/* Prints all that mv2 assumes of PMIx's types and constants; see ci/pmix.sh. */
#include <stddef.h>
#include <stdio.h>

#include "base/pmix_abi.h"

#define NUMBER(name) printf(#name " %lld\n", (long long)(name))
#define TEXT(name) printf(#name " %s\n", name)
#define TYPE(type) printf(#type " %zu %zu\n", sizeof(type), _Alignof(type))
#define FIELD(type, field) \
    printf(#type "." #field " %zu %zu\n", offsetof(type, field), sizeof((type){0}.field))

int main(void)
{
    NUMBER(PMIX_SUCCESS);
    NUMBER(PMIX_OPERATION_SUCCEEDED);
    NUMBER(PMIX_BOOL);
    NUMBER(PMIX_INT);
    NUMBER(PMIX_BYTE_OBJECT);
    NUMBER(PMIX_GLOBAL);
    NUMBER(PMIX_RANK_WILDCARD);
    TEXT(PMIX_JOB_SIZE);
    TEXT(PMIX_LOCAL_SIZE);
    TEXT(PMIX_COLLECT_DATA);
    TEXT(PMIX_IMMEDIATE);
    TEXT(PMIX_GET_REFRESH_CACHE);
    TEXT(PMIX_TIMEOUT);
    TYPE(pmix_proc_t);
    FIELD(pmix_proc_t, nspace);
    FIELD(pmix_proc_t, rank);
    TYPE(pmix_value_t);
    FIELD(pmix_value_t, type);
    FIELD(pmix_value_t, data.flag);
    FIELD(pmix_value_t, data.integer);
    FIELD(pmix_value_t, data.uint32);
    FIELD(pmix_value_t, data.bo.bytes);
    FIELD(pmix_value_t, data.bo.size);
    TYPE(pmix_info_t);
    FIELD(pmix_info_t, key);
    FIELD(pmix_info_t, flags);
    FIELD(pmix_info_t, value);
    return 0;
}
