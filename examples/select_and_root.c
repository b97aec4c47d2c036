#include <opsmith/opsmith.h>
#include <stdio.h>

int main(void) {
    float values[] = {4, -1, 9, -7, 25}, kept[5];
    unsigned char flags[] = {1, 0, 1, 0, 1};
    int64_t n = 0;
    osm_tensor x = osm_vector(values, OSM_FP32, 5), mask = osm_vector(flags, OSM_BOOL, 5);
    osm_tensor out = osm_vector(kept, OSM_FP32, 5), count = osm_scalar(&n, OSM_INT64);

    osm_status status = osm_masked_select(NULL, &x, &mask, &out, &count);
    out.shape[0] = n;
    if (status != OSM_OK || osm_sqrt(NULL, &out, &out) != OSM_OK) {
        fprintf(stderr, "%s\n", osm_last_error());
        return 1;
    }
    for (int64_t i = 0; i < n; i++)
        printf("%g\n", kept[i]); /* 2, 3, 5 */
}
