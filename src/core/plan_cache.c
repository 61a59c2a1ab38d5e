#include "core/plan_cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "engine/tag.h"

#define CACHE_BYTES (4 * MV2_MIB)

/* Counts that change at every call would fill the cache with plans that are never used again, and
 * make each new one cold in the processor's. */
enum { VARYING_PLANS = 32 };

void mv2_plan_cache_init(mv2_plan_cache_t *cache, const mv2_tuning_t *tuning, mv2_said_t *log)
{
    *cache = (mv2_plan_cache_t){.tuning = tuning, .log = log};
    ucs_list_head_init(&cache->by_age);
    for (size_t index = 0; index < MV2_PLAN_BUCKETS; index++) {
        ucs_list_head_init(&cache->buckets[index]);
    }
}

void mv2_plan_cache_release(mv2_plan_cache_t *cache)
{
    mv2_builder_release(&cache->builder);
}

void mv2_plan_set_init(mv2_plan_set_t *set, mv2_plan_cache_t *cache, const mv2_topology_t *topology,
                       mv2_rank_t rank)
{
    *set = (mv2_plan_set_t){.cache = cache, .topology = topology, .rank = rank};
    ucs_list_head_init(&set->plans);
    ucs_list_head_init(&set->varying_plans);
}

void mv2_plan_put(mv2_cached_plan_t *cached)
{
    if (--cached->users == 0) {
        free(cached->plan);
        free(cached);
    }
}

static bool is_varying(const mv2_cached_plan_t *cached)
{
    return mv2_collectives[cached->request.collective].varying;
}

static void evict(mv2_cached_plan_t *cached)
{
    mv2_cached_plan_t **latest = &cached->set->latest[cached->request.collective];
    *latest = *latest == cached ? NULL : *latest;
    cached->set->cache->bytes -= cached->bytes;
    cached->set->varying_count -= is_varying(cached);
    cached->set = NULL;
    ucs_list_del(&cached->by_hash);
    ucs_list_del(&cached->by_age);
    ucs_list_del(&cached->by_set);
    mv2_plan_put(cached);
}

static void evict_all(ucs_list_link_t *plans)
{
    mv2_cached_plan_t *cached;
    mv2_cached_plan_t *next;
    ucs_list_for_each_safe (cached, next, plans, by_set) {
        evict(cached);
    }
}

void mv2_plan_set_clear(mv2_plan_set_t *set)
{
    evict_all(&set->plans);
    evict_all(&set->varying_plans);
}

static inline bool same_extents(const mv2_extent_t *a, const mv2_extent_t *b, mv2_rank_t count)
{
    return a == NULL || memcmp(a, b, count * sizeof *a) == 0;
}

/* Requests that agree in the rest have extents on the same sides. */
static inline bool same_request(const mv2_request_t *a, const mv2_request_t *b, mv2_rank_t size)
{
    return a->collective == b->collective && a->root == b->root && a->block == b->block &&
           a->element == b->element && a->in_place == b->in_place &&
           a->commutative == b->commutative && same_extents(a->src_blocks, b->src_blocks, size) &&
           same_extents(a->dst_blocks, b->dst_blocks, size);
}

static ucs_list_link_t *bucket_of(const mv2_plan_set_t *set, const mv2_request_t *request)
{
    const mv2_extent_t *const sides[] = {request->src_blocks, request->dst_blocks};
    uint64_t digest = mv2_hash((uintptr_t)set + request->collective, request->block);
    digest = mv2_hash(digest + request->root, request->element);
    for (size_t side = 0; side < MV2_COUNT_OF(sides); side++) {
        for (mv2_rank_t rank = 0; sides[side] != NULL && rank < set->topology->size; rank++) {
            digest =
                mv2_hash(digest + (uint64_t)sides[side][rank].offset, sides[side][rank].length);
        }
    }
    return &set->cache->buckets[digest % MV2_PLAN_BUCKETS];
}

static void log_choice(const mv2_plan_set_t *set, const mv2_call_t *call,
                       const mv2_decision_t *decision)
{
    char text[MV2_ERROR_CAPACITY];
    mv2_decision_describe(decision, text, sizeof text);
    mv2_say_once(set->cache->log, mv2_hash_text(call->collective, text),
                 "%s of %" PRIu64 " bytes on %u ranks: %s", mv2_collectives[call->collective].name,
                 call->bytes, set->topology->size, text);
}

static mv2_cached_plan_t *copy_request(const mv2_request_t *request, mv2_rank_t size)
{
    const size_t src_count = request->src_blocks != NULL ? size : 0;
    const size_t dst_count = request->dst_blocks != NULL ? size : 0;
    const size_t bytes = sizeof(mv2_cached_plan_t) + (src_count + dst_count) * sizeof(mv2_extent_t);
    mv2_cached_plan_t *cached = malloc(bytes);
    if (cached == NULL) {
        return NULL;
    }
    *cached = (mv2_cached_plan_t){.request = *request, .users = 1, .bytes = bytes};
    if (src_count > 0) {
        cached->request.src_blocks =
            memcpy(cached->extents, request->src_blocks, size * sizeof(mv2_extent_t));
    }
    if (dst_count > 0) {
        cached->request.dst_blocks =
            memcpy(cached->extents + src_count, request->dst_blocks, size * sizeof(mv2_extent_t));
    }
    return cached;
}

static mv2_cached_plan_t *build(mv2_plan_set_t *set, const mv2_request_t *request,
                                const char **error)
{
    mv2_plan_cache_t *cache = set->cache;
    const mv2_group_t team = mv2_team_group(set->topology, set->rank);
    const mv2_call_t call = mv2_call_from(request, &team);
    mv2_decision_t decision;

    if (cache->applies_scores && mv2_tuning_declines(cache->tuning, set->topology, &call)) {
        *error = NULL;
        return NULL;
    }
    mv2_select(cache->tuning, set->topology, &call, &decision);
    if (cache->log != NULL && set->rank == 0) {
        log_choice(set, &call, &decision);
    }
    mv2_choice_build(&cache->builder, &decision.choice, set->topology, set->rank, &call);
    mv2_plan_t *plan = mv2_builder_finish(&cache->builder, error);
    if (plan == NULL) {
        return NULL;
    }
    mv2_cached_plan_t *cached = copy_request(request, team.size);
    if (cached == NULL) {
        *error = "out of memory";
        free(plan);
        return NULL;
    }
    if (cache->summary != NULL) {
        cached->charge = mv2_charge_for(cache->summary, &team, &call, &decision.choice);
    }
    cached->plan = plan;
    cached->result = mv2_dst(&call);
    cached->size_mark = mv2_size_mark(call.bytes);
    cached->set = set;
    cached->bytes += mv2_plan_bytes(plan);
    return cached;
}

static void make_room(mv2_plan_cache_t *cache, uint64_t bytes)
{
    mv2_cached_plan_t *oldest;
    mv2_cached_plan_t *next;
    ucs_list_for_each_safe (oldest, next, &cache->by_age, by_age) {
        if (cache->bytes + bytes <= CACHE_BYTES) {
            break;
        }
        evict(oldest);
    }
}

static void add_to_set(mv2_plan_set_t *set, mv2_cached_plan_t *cached)
{
    if (is_varying(cached) && set->varying_count++ == VARYING_PLANS) {
        evict(ucs_list_head(&set->varying_plans, mv2_cached_plan_t, by_set));
    }
    ucs_list_add_tail(is_varying(cached) ? &set->varying_plans : &set->plans, &cached->by_set);
}

__attribute__((noinline)) static mv2_cached_plan_t *
find_or_build(mv2_plan_set_t *set, const mv2_request_t *request, const char **error)
{
    mv2_plan_cache_t *cache = set->cache;
    ucs_list_link_t *bucket = bucket_of(set, request);
    mv2_cached_plan_t *cached;

    ucs_list_for_each (cached, bucket, by_hash) {
        if (cached->set == set && same_request(request, &cached->request, set->topology->size)) {
            ucs_list_del(&cached->by_age);
            ucs_list_add_tail(&cache->by_age, &cached->by_age);
            return cached;
        }
    }
    cached = build(set, request, error);
    if (cached != NULL) {
        make_room(cache, cached->bytes);
        cache->bytes += cached->bytes;
        ucs_list_add_head(bucket, &cached->by_hash);
        ucs_list_add_tail(&cache->by_age, &cached->by_age);
        add_to_set(set, cached);
    }
    return cached;
}

mv2_cached_plan_t *mv2_plan_get(mv2_plan_set_t *set, const mv2_request_t *request,
                                const char **error)
{
    mv2_cached_plan_t *cached = set->latest[request->collective];
    if (cached == NULL || !same_request(request, &cached->request, set->topology->size)) {
        cached = find_or_build(set, request, error);
        if (cached == NULL) {
            return NULL;
        }
        set->latest[request->collective] = cached;
    }
    cached->users++;
    return cached;
}
