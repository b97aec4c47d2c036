#include "check/run/overflow.h"

#include <math.h>
#include <string.h>

#include "check/reference/reference.h"

static bool is_filled_with(const char *element, size_t width, uint8_t byte) {
    return (uint8_t)*element == byte && memcmp(element, element + 1, width - 1) == 0;
}

/* Conversions pass through 32 or 64 bits, and keep the low ones. What even 32 bits cannot hold differs from
 * one instruction to the next, so there it is enough that something was written. */
static bool is_usual(long double whole, const char *got, size_t width, uint8_t poison) {
    if (fabsl(whole) < 0x1p63L && memcmp(got, &(int64_t){(int64_t)whole}, width) == 0)
        return true;
    if (fabsl(whole) < 0x1p31L) /* x86 has all ones for a negative number in a wide unsigned dtype */
        return width >= sizeof(uint32_t) && is_filled_with(got, width, 0xff);
    return !is_filled_with(got, width, poison);
}

void chk_excuse_overflows(const chk_binding *binding, const chk_call *made) {
    const chk_call *call = &binding->call;
    const osm_tensor *input = &call->inputs[0], *output = &made->outputs[0];
    if (!call->reference->converts || !chk_is_floating(input->dtype) ||
        chk_kind_of(output->dtype) != CHK_INTEGER_KIND)
        return;
    const chk_dtype_facts *from = chk_dtype(input->dtype), *to = chk_dtype(output->dtype);
    const size_t width = (size_t)to->width;
    const int64_t count = chk_shape_count(&call->domain);
    chk_block values, results, excused;
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        const char *source = chk_read(input, &call->domain, begin, n, &values);
        memcpy(excused.bytes, chk_read(output, &call->domain, begin, n, &results), (size_t)n * width);
        for (int64_t i = 0; i < n; i++) {
            const long double whole = truncl(chk_load_one(from->part, source + i * from->width));
            char *got = excused.bytes + i * to->width;
            if (!(whole >= to->least && whole <= to->greatest) && is_usual(whole, got, width, made->poison))
                chk_convert(input->dtype, source + i * from->width, 1, output->dtype, got);
        }
        chk_write(output, begin, n, excused.bytes);
    }
}
