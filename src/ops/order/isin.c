#include "ops/call/op.h"
#include "predicate/key_set.h"

enum {
    SELF,
    TEST_ELEMENTS
};

static osm_status infer(osm_call *call) {
    osm_describe_like(&call->results[0], OSM_BOOL, call->inputs[SELF]);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    if (call->device.type != OSM_DEVICE_CPU)
        return OSM_FAIL(OSM_ERR_UNSUPPORTED,
                        "the CUDA back end does not cover this call; make it on CPU tensors");
    osm_view src, members, dst;
    osm_view_of(&src, call->inputs[SELF]);
    osm_view_of(&members, call->inputs[TEST_ELEMENTS]);
    osm_view_of(&dst, call->outputs[0]);
    return osm_find_among(call->context, &src, &members, &dst);
}

const osm_op osm_op_isin = {
    .name = "isin",
    .summary = "Whether each element of self equals any of the test elements.",
    .details =
        "They are compared exactly, as eq compares tensors of any two dtypes. So NaN is in nothing, and -0 "
        "equals 0.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values to look for.", OSM_SET_REAL},
            {OSM_ROLE_INPUT, "test_elements", "Of any shape, and in any order.", OSM_SET_REAL},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_BOOL},
        },
    .infer = infer,
    .run = run,
};
