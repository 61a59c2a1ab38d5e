#include "shapes.h"

#include <stdlib.h>

enum { AXES = 3, VECTOR_RUN = 4 * sizeof(double) / sizeof(float) };

static shape_t with_types(shape_t shape, int type_count)
{
    shape.type_count = type_count;
    shape.types = calloc((size_t)type_count, sizeof(MPI_Datatype));
    if (shape.types == NULL) {
        abort();
    }
    return shape;
}

/* The largest power of two, up to `limit`, that divides `count`. */
static int dividing_power(int count, int limit)
{
    while (count % limit != 0) {
        limit /= 2;
    }
    return limit;
}

shape_t shape_plain(int count, int slack)
{
    const int room = count + slack;
    return (shape_t){.run = room, .pitch = room, .step = count, .room = room};
}

shape_t shape_vector(int count)
{
    const int run = dividing_power(count, VECTOR_RUN);
    const int elements = run == 1 ? 1 : run / 2;
    const shape_t shape = with_types(
        (shape_t){.run = run, .pitch = 2 * run, .step = 2 * count, .room = 2 * count}, 1);

    MPI_Datatype vector;
    MPI_Type_vector(count / run, elements, 2 * elements, run == 1 ? MPI_FLOAT : MPI_DOUBLE,
                    &vector);
    MPI_Type_create_resized(vector, 0, shape.step * (MPI_Aint)sizeof(float), &shape.types[0]);
    MPI_Type_commit(&shape.types[0]);
    MPI_Type_free(&vector);
    return shape;
}

/* The largest divisor of `number` that is at most its square or cube root. */
static int divisor_near_root(int number, int degree)
{
    int best = 1;
    for (long side = 2; side * side * (degree == 3 ? side : 1) <= number; side++) {
        best = number % side == 0 ? (int)side : best;
    }
    return best;
}

shape_t shape_subarrays(int count, int axis, int ranks)
{
    const int floats = dividing_power(count, 4); /* in an element */
    MPI_Datatype element = floats == 4   ? MPI_C_DOUBLE_COMPLEX
                           : floats == 2 ? MPI_C_FLOAT_COMPLEX
                                         : MPI_FLOAT;
    int block[AXES];
    int whole[AXES];
    int left = count / floats;
    int run = floats;
    for (int i = 0; i < AXES; i++) {
        block[i] = i == AXES - 1 ? left : divisor_near_root(left, AXES - i);
        left /= block[i];
        whole[i] = block[i] * (i == axis ? ranks : 1);
        run *= i >= axis ? block[i] : 1;
    }

    const shape_t shape =
        with_types((shape_t){.run = run, .pitch = run * ranks, .step = run, .room = count}, ranks);
    for (int peer = 0; peer < ranks; peer++) {
        int start[AXES] = {0};
        start[axis] = peer * block[axis];
        MPI_Type_create_subarray(AXES, whole, block, start, MPI_ORDER_C, element,
                                 &shape.types[peer]);
        MPI_Type_commit(&shape.types[peer]);
    }
    return shape;
}

void shape_destroy(shape_t *shape)
{
    for (int i = 0; i < shape->type_count; i++) {
        MPI_Type_free(&shape->types[i]);
    }
    free((void *)shape->types);
}
