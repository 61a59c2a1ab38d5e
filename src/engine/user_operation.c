#include "engine/user_operation.h"

#include <limits.h>

#include "base/numbers.h"

enum {
    /* Two copies of this size stay in the first cache. */
    PIECE_BYTES = 8192,
    /* A function may assign whole structs, so a copy has room for the padding round an element. */
    MAX_PADDING = 4096,
};

/* A copy of some elements, as the function wants them. */
typedef struct copy {
    char *memory; /* NULL if none is needed */
    mv2_place_t place;
} copy_t;

static uint64_t stride_of(const mv2_type_bounds_t *bounds)
{
    return bounds->extent < 0 ? -(uint64_t)bounds->extent : (uint64_t)bounds->extent;
}

/* A type of bytes may stand for any struct of its extent. */
static uint64_t alignment_of(const mv2_type_bounds_t *bounds)
{
    const uint64_t bits = (uint64_t)bounds->extent | _Alignof(max_align_t);
    return mv2_max(bounds->alignment, bits & -bits);
}

/* The address that the function takes for the elements from `place` on. */
static char *origin_of(const mv2_user_operation_t *user, uint64_t element, mv2_place_t place)
{
    const int64_t offset = place.layout != NULL
                               ? place.position / (int64_t)element * user->bounds.extent
                               : place.position - user->bounds.true_lower;
    return (char *)((uintptr_t)place.origin + (uintptr_t)offset);
}

static bool suits(const mv2_user_operation_t *user, uint64_t element, mv2_place_t place)
{
    return place.layout != NULL ||
           (user->layout == NULL &&
            ((uintptr_t)origin_of(user, element, place) & (alignment_of(&user->bounds) - 1)) == 0);
}

/* Elements that reach into one another may overlap, in a type that is only sent. */
static uint64_t elements_per_piece(const mv2_type_bounds_t *bounds)
{
    const uint64_t stride = stride_of(bounds);
    return stride < (uint64_t)bounds->true_extent ? 1 : mv2_max(PIECE_BYTES / stride, 1);
}

static uint64_t padding_of(int64_t distance)
{
    return distance > 0 ? mv2_min((uint64_t)distance, MAX_PADDING) : 0;
}

static bool make_copy(mv2_engine_t *engine, const mv2_user_operation_t *user, uint64_t count,
                      copy_t *copy)
{
    const mv2_type_bounds_t *bounds = &user->bounds;
    const uint64_t alignment = alignment_of(bounds);
    const uint64_t others = (count - 1) * stride_of(bounds);
    const uint64_t before = padding_of(bounds->true_lower - bounds->lower);
    const uint64_t after =
        padding_of(bounds->lower + bounds->extent - bounds->true_lower - bounds->true_extent);

    copy->memory = mv2_scratch_take(&engine->scratch, alignment + before + others + after +
                                                          (uint64_t)bounds->true_extent);
    const uintptr_t first = (uintptr_t)copy->memory + before + (bounds->extent < 0 ? others : 0);
    const uintptr_t origin = (first - (uintptr_t)bounds->true_lower + alignment - 1) & -alignment;
    copy->place =
        (mv2_place_t){(char *)origin, user->layout != NULL ? 0 : bounds->true_lower, user->layout};
    return copy->memory != NULL ||
           mv2_fail(&engine->failure, "out of memory for a user-defined reduction");
}

void mv2_user_operation_apply(mv2_engine_t *engine, const mv2_user_operation_t *user,
                              uint64_t element, mv2_place_t target, mv2_place_t left,
                              mv2_place_t right, uint64_t bytes)
{
    /* The right operand is moved to the target anyway, so it should be the one that is not fit. */
    if (user->commutes && !mv2_places_coincide(target, right) &&
        (mv2_places_coincide(target, left) || !suits(user, element, left))) {
        const mv2_place_t former_left = left;
        left = right;
        right = former_left;
    }
    const bool copies_left = !suits(user, element, left) || mv2_places_coincide(target, left);
    const bool copies_target = !suits(user, element, target);
    const bool moves_right = copies_target || !mv2_places_coincide(target, right);
    const uint64_t count = bytes / element;
    const uint64_t piece =
        mv2_min(count, copies_left || moves_right ? elements_per_piece(&user->bounds) : INT_MAX);
    copy_t in = {0}, inout = {0};

    if (count > 0 && (!copies_left || make_copy(engine, user, piece, &in)) &&
        (!copies_target || make_copy(engine, user, piece, &inout))) {
        user->leave(engine);
        for (uint64_t done = 0; done < count; done += piece) {
            const uint64_t part = mv2_min(piece, count - done);
            const uint64_t at = done * element, length = part * element;
            in.place = copies_left ? in.place : mv2_place_after(left, at);
            inout.place = copies_target ? inout.place : mv2_place_after(target, at);
            if (copies_left) {
                mv2_place_copy(in.place, mv2_place_after(left, at), length);
            }
            if (moves_right) {
                mv2_place_copy(inout.place, mv2_place_after(right, at), length);
            }
            user->functions->apply(user->operation, user->type, origin_of(user, element, in.place),
                                   origin_of(user, element, inout.place), part);
            if (copies_target) {
                mv2_place_copy(mv2_place_after(target, at), inout.place, length);
            }
        }
        user->come_back(engine);
    }
    if (in.memory != NULL) {
        mv2_scratch_give(&engine->scratch, in.memory);
    }
    if (inout.memory != NULL) {
        mv2_scratch_give(&engine->scratch, inout.memory);
    }
}
