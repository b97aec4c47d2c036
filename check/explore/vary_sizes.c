/* Variants with other shapes. */
#include <math.h>

#include "check/case/relayout.h"
#include "check/case/styles.h"
#include "check/explore/cut.h"
#include "check/explore/variant.h"

enum {
    LONG_ELEMENTS = 1 << 18, /* other axes are cut down to this */
    MOST_LONG_ELEMENTS = 1 << 21
};

static int64_t made_odd(int64_t size) {
    return size - (size % 2 == 0);
}

/* One less; or if an attribute must divide the size, with both factors made odd. */
static void make_axis_odd(chk_case *c, int position, int axis) {
    const int64_t size = c->args[position].layout.shape[axis];
    for (int a = -1; a < c->arg_count && size % 2 == 0; a++) {
        const int64_t factor = a < 0 ? 1 : chk_integer_at(c, a);
        if (factor < 1 || size % factor != 0)
            continue;
        const chk_cut cut = {position,
                             axis,
                             c->is_outside ? CHK_TIE_SIZE : CHK_TIE_BROADCAST,
                             0,
                             made_odd(size / factor) * made_odd(factor),
                             a,
                             a < 0 ? 0 : made_odd(factor)};
        chk_case odd;
        if (cut.size > 0 && chk_cut_case(c, cut, &odd)) {
            chk_free_case(c);
            *c = odd;
            return;
        }
    }
}

/* A file whose sizes are all multiples of a vector never reaches a kernel's tail. */
void chk_try_odd_sizes(chk_hardening *h) {
    chk_case odd = chk_copy_case(&h->base);
    for (int i = 0; i < h->binding.call.input_count; i++)
        for (int axis = 0; axis < h->binding.call.inputs[i].rank; axis++)
            make_axis_odd(&odd, h->binding.input_args[i], axis);
    h->variant = odd;
    if (chk_case_elements(&odd) < chk_case_elements(&h->base))
        chk_try_variant(h, CHK_OTHER_CALL, "", "odd sizes");
    else
        chk_free_case(&odd);
}

/* How many axes of that tensor have the size. */
static int count_size(const osm_tensor *tensor, int64_t size) {
    int count = 0;
    for (int axis = 0; axis < tensor->rank; axis++)
        count += tensor->shape[axis] == size;
    return count;
}

/* Whether another tensor has that size too, or an attribute above 1 divides it. */
static bool is_constrained(const chk_case *c, int position, int64_t size) {
    for (int a = 0; a < c->arg_count; a++)
        if (a != position &&
            (c->args[a].kind == CHK_TENSOR ? count_size(&c->args[a].layout, size) > 0
                                           : chk_integer_at(c, a) > 1 && size % chk_integer_at(c, a) == 0))
            return true;
    return false;
}

/* Halves one of the axes that have another size than `length`. If `is_careful`, it is one that nothing
 * ties. */
static bool halve_another(chk_case *c, int64_t length, bool is_careful) {
    chk_cut longest = {.tie = c->is_outside ? CHK_TIE_SIZE : CHK_TIE_BROADCAST, .size = 1};
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        const osm_tensor *layout = &c->args[a].layout;
        for (int axis = 0; axis < layout->rank && !c->args[a].result; axis++)
            if (layout->shape[axis] != length && layout->shape[axis] > longest.size &&
                !(is_careful && is_constrained(c, a, layout->shape[axis])))
                longest = (chk_cut){a, axis, longest.tie, 0, layout->shape[axis]};
    }
    chk_case smaller;
    const bool is_last = longest.size == 1;
    longest.size = (longest.size + 1) / 2;
    if (is_last || !chk_cut_case(c, longest, &smaller))
        return false;
    chk_free_case(c);
    *c = smaller;
    return true;
}

/* Puts the greatest and the least value at the far end of the axis, where an extreme or a sort must find
 * them. */
static void end_with_extremes(chk_case *c, int position, int axis) {
    chk_arg *tensor = &c->args[position];
    const osm_tensor *layout = &tensor->layout;
    const long double low = tensor->data.low, high = tensor->data.high;
    if (tensor->data.kind != CHK_UNIFORM || chk_dtype(layout->dtype)->family != CHK_FLOAT || tensor->result ||
        !isfinite(high - low) || chk_count(layout) == 0 || chk_storage_count(tensor) > MOST_LONG_ELEMENTS)
        return;
    chk_uniform(tensor, (double)(low + (high - low) / 8), (double)(high - (high - low) / 8));
    chk_freeze_tensor(c, position);
    char *last = chk_frozen_element(tensor, chk_count(layout) - 1);
    chk_store_one(layout->dtype, high, last);
    chk_store_one(layout->dtype, low, last - layout->strides[axis] * chk_dtype(layout->dtype)->width);
}

bool chk_must_not_repeat(const chk_case *base, int position) {
    static const char *const names[] = {"indexcopy", "indexput", "indexputimpl",
                                        "put",       "scatter",  "scatterupdate"};
    return base->is_outside && chk_kind_of(base->args[position].layout.dtype) == CHK_INTEGER_KIND &&
           chk_names_any(base, names, CHK_LENGTH(names));
}

/* A longer list of indices repeats them. */
static bool repeats_writes(const chk_case *base, const chk_case *variant) {
    bool grows = false;
    for (int a = chk_next_tensor(base, -1); a >= 0; a = chk_next_tensor(base, a))
        grows |= chk_must_not_repeat(base, a) &&
                 chk_count(&variant->args[a].layout) > chk_count(&base->args[a].layout);
    return grows;
}

/* Starts a variant in which that axis has the cut's size. False, with none, if it is invalid. */
static bool stretch(chk_hardening *h, chk_cut cut, bool is_careful) {
    chk_case drawn = chk_copy_case(&h->base);
    for (int a = chk_next_tensor(&drawn, -1); a >= 0; a = chk_next_tensor(&drawn, a))
        if (chk_is_floating(drawn.args[a].layout.dtype))
            chk_redraw(&drawn.args[a]);
    const bool is_valid = chk_cut_case(&drawn, cut, &h->variant);
    chk_free_case(&drawn);
    if (is_valid && repeats_writes(&h->base, &h->variant)) {
        chk_free_case(&h->variant);
        return false;
    }
    while (is_valid && chk_case_elements(&h->variant) > LONG_ELEMENTS &&
           halve_another(&h->variant, cut.size, is_careful))
        continue;
    if (is_valid)
        end_with_extremes(&h->variant, cut.position, cut.axis);
    return is_valid;
}

typedef struct cost {
    double length, input, output, seconds;
} cost;

/* Whether the next length, about 16 times this one, would take too long. */
static bool is_slow(cost shorter, cost longer) {
    const bool is_superlinear = longer.seconds > 1.25 * shorter.seconds * longer.input / shorter.input;
    return longer.seconds > (longer.length > 4096 && is_superlinear ? 0.04 : 0.25);
}

/* From two shorter calls, by the power of the length that they show. A result may grow much faster than the
 * inputs, as an outer product's does, and so may the work, as attention's does. */
static bool is_affordable(cost shortest, cost last, cost next) {
    const double rise = log(next.length / last.length) / log(last.length / shortest.length);
    const double spread = last.output / last.input,
                 output = next.input * spread * pow(spread / (shortest.output / shortest.input), rise);
    return next.input <= MOST_LONG_ELEMENTS && !(output > 4 * MOST_LONG_ELEMENTS) && !is_slow(shortest, last);
}

/* False if the reference takes no other length with that tie. The first two are short enough for any
 * operator, and show what the others would cost. Those pass 1,024, 4,096 and 65,535, which limit blocks and
 * grids, by enough to show in a sum. */
static bool try_lengths(chk_hardening *h, int index, int axis, chk_tie tie) {
    static const int64_t lengths[] = {19, 67, 1283, 5003, 81931};
    const chk_text name = chk_input_name(&h->binding, index);
    cost before = {0}, last = {0};
    bool is_careful = false;
    for (size_t i = 0; i < CHK_LENGTH(lengths) && !h->done; i++) {
        const chk_cut cut = {h->binding.input_args[index], axis, tie, 0, lengths[i]};
        if (!stretch(h, cut, is_careful))
            continue;
        cost next = {(double)lengths[i], (double)chk_max(chk_case_elements(&h->variant), 1)};
        if (before.length > 0 ? !is_affordable(before, last, next)
                              : i >= 3 || next.input > MOST_LONG_ELEMENTS) {
            chk_free_case(&h->variant);
            h->finding->variants.omitted[CHK_TOO_LARGE] += last.length > 0;
            break;
        }
        chk_text what;
        chk_say(&what, "with axis %d of length %" PRId64, axis, lengths[i]);
        const double start = chk_seconds();
        if (!chk_try_variant(h, CHK_LARGER_CALL, name.text, what.text)) {
            if (h->latest.omission == CHK_REFERENCE_REFUSES && i >= 2 && !is_careful) {
                is_careful = true; /* it may have been the cutting of the other axes */
                i--;
                continue;
            }
            if (h->latest.omission == CHK_ILL_CONDITIONED ||
                (i == 0 && h->latest.omission == CHK_TARGET_REFUSES))
                continue;
            return last.length > 0 || h->latest.omission != CHK_REFERENCE_REFUSES;
        }
        next.output = (double)chk_max(h->latest.checked, 1);
        next.seconds = chk_seconds() - start;
        /* A busy machine must not cost a kernel its longer variants. */
        for (int again = 0; again < 2 && i > 0 && i + 1 < CHK_LENGTH(lengths) && is_slow(last, next) &&
                            next.seconds < 1 && stretch(h, cut, is_careful);
             again++) {
            const double restart = chk_seconds();
            chk_try_variant(h, CHK_LARGER_CALL, name.text, what.text);
            next.seconds = fmin(next.seconds, chk_seconds() - restart);
        }
        before = last;
        last = next;
    }
    return last.length > 0;
}

/* Axes of one size are taken to belong together, unless one tensor has several. */
void chk_try_long_axes(chk_hardening *h) {
    const chk_call *call = &h->binding.call;
    for (int i = 0; i < call->input_count; i++) {
        const osm_tensor *input = &call->inputs[i];
        for (int axis = 0; chk_is_varied(call, i) && axis < input->rank; axis++) {
            bool is_new = input->shape[axis] > 0 && !h->base.args[h->binding.input_args[i]].fp8;
            for (int earlier = 0; earlier < i; earlier++)
                is_new &= count_size(&call->inputs[earlier], input->shape[axis]) == 0;
            const bool is_alone = h->base.is_outside && count_size(input, input->shape[axis]) == 1;
            const chk_tie ties[] = {is_alone ? CHK_TIE_SIZE : CHK_TIE_BROADCAST,
                                    is_alone ? CHK_TIE_BROADCAST : CHK_TIE_SIZE, CHK_TIE_ATTRIBUTES};
            for (size_t t = 0; is_new && t < CHK_LENGTH(ties) && !try_lengths(h, i, axis, ties[t]); t++)
                continue;
        }
    }
}
