/* filter.h's functions on tensors, which are operators with a subset for their mask. */
#include "ops/call/op.h"

static osm_status require_both(const osm_subset *subset, const osm_tensor *out) {
    return subset && out ? OSM_OK
                         : OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected one", out ? "subset" : "out");
}

osm_status osm_subset_compress(const osm_context *context, const osm_subset *subset, const osm_tensor *self,
                               int64_t dim, const osm_tensor *out) {
    OSM_TRY(require_both(subset, out));
    const osm_tensor mask = osm_subset_as_mask(subset), count = osm_scalar(&(int64_t){0}, OSM_INT64);
    return osm_compress(context, self, &mask, dim, out, &count);
}

osm_status osm_subset_nonzero(const osm_context *context, const osm_subset *subset, const osm_tensor *out) {
    OSM_TRY(require_both(subset, out));
    const osm_tensor mask = osm_subset_as_mask(subset), count = osm_scalar(&(int64_t){0}, OSM_INT64);
    return osm_nonzero(context, &mask, out, &count);
}

osm_status osm_subset_mask(const osm_context *context, const osm_subset *subset, const osm_tensor *out) {
    OSM_TRY(require_both(subset, out));
    const osm_tensor mask = osm_subset_as_mask(subset), yes = osm_number(&(bool){true}, OSM_BOOL),
                     no = osm_number(&(bool){false}, OSM_BOOL);
    return osm_where(context, &mask, &yes, &no, out);
}
