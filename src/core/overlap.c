/* Two elements coincide when a sum of strides, each taken a bounded number of times, hits a target. That is a
 * knapsack problem, but reach and divisibility prune the search to a few steps for any sliced layout. */
#include "core/overlap.h"

enum {
    MAX_TERMS = 2 * OSM_MAX_RANK,
    SEARCH_STEPS = 1 << 16
};

/* The sums of step[i] * x[i], for 0 <= x[i] <= most[i]. Steps are positive and descending. */
typedef struct sums {
    int count;
    int64_t step[MAX_TERMS], most[MAX_TERMS];
    int64_t reach[MAX_TERMS + 1], divisor[MAX_TERMS + 1]; /* of the terms from i on */
    int steps_left;
} sums;

static void add_term(sums *s, int64_t step, int64_t most) {
    if (step == 0 || most == 0)
        return;
    for (int i = 0; i < s->count; i++) {
        if (s->step[i] == step) {
            s->most[i] += most;
            return;
        }
    }
    int place = s->count++;
    for (; place > 0 && s->step[place - 1] < step; place--) {
        s->step[place] = s->step[place - 1];
        s->most[place] = s->most[place - 1];
    }
    s->step[place] = step;
    s->most[place] = most;
}

static int64_t gcd(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool search(sums *s, int term, int64_t low, int64_t high) {
    low = osm_max(low, 0);
    high = osm_min(high, s->reach[term]);
    if (low > high)
        return false;
    if (term == s->count || --s->steps_left < 0)
        return true;
    if (high - high % s->divisor[term] < low)
        return false;
    const int64_t step = s->step[term];
    const int64_t last = osm_min(s->most[term], high / step);
    for (int64_t x = osm_ceil_div(osm_max(low - s->reach[term + 1], 0), step); x <= last; x++)
        if (search(s, term + 1, low - x * step, high - x * step))
            return true;
    return false;
}

static bool some_sum_within(sums *s, int64_t low, int64_t high) {
    s->reach[s->count] = s->divisor[s->count] = 0;
    for (int i = s->count - 1; i >= 0; i--) {
        s->reach[i] = s->reach[i + 1] + s->step[i] * s->most[i];
        s->divisor[i] = gcd(s->step[i], s->divisor[i + 1]);
    }
    s->steps_left = SEARCH_STEPS;
    return search(s, 0, low, high);
}

bool osm_search_own_overlap(const osm_tensor *tensor) {
    /* Look for two indices that first differ on `first`. There the difference is 1 + x, and on each later
     * axis it is x - (size - 1). */
    for (int first = 0; first < tensor->rank; first++) {
        if (tensor->shape[first] == 1)
            continue;
        sums s = {0};
        int64_t target = -osm_magnitude(tensor->strides[first]);
        add_term(&s, -target, tensor->shape[first] - 2);
        for (int axis = first + 1; axis < tensor->rank; axis++) {
            const int64_t last = tensor->shape[axis] - 1;
            if (last == 0)
                continue;
            if (tensor->strides[axis] == 0)
                return true;
            add_term(&s, osm_magnitude(tensor->strides[axis]), 2 * last);
            target += osm_magnitude(tensor->strides[axis]) * last;
        }
        if (some_sum_within(&s, target, target))
            return true;
    }
    return false;
}

static void add_axes(sums *s, const osm_tensor *tensor) {
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->shape[axis] > 1)
            add_term(s, osm_magnitude(tensor->strides[axis]) * osm_width(tensor->dtype),
                     tensor->shape[axis] - 1);
}

bool osm_search_overlap(const osm_tensor *a, const osm_tensor *b, int64_t distance) {
    sums s = {0};
    add_axes(&s, a);
    add_axes(&s, b);
    return some_sum_within(&s, distance - (osm_width(a->dtype) + osm_width(b->dtype) - 2), distance);
}

bool osm_same_elements(const osm_tensor *a, const osm_tensor *b) {
    if (a->data != b->data || osm_width(a->dtype) != osm_width(b->dtype) || !osm_same_shape(a, b))
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    return true;
}
