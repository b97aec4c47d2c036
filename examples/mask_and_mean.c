#include <opsmith/opsmith.h>
#include <stdio.h>

int main(void) {
    float monday[] = {4, -1, 9}, tuesday[] = {-7, 23}, all[5], kept[5], mean = 0;
    bool flags[5];
    int64_t n = 0;
    osm_tensor first = osm_vector(monday, OSM_FP32, 3), second = osm_vector(tuesday, OSM_FP32, 2);
    osm_tensor x = osm_vector(all, OSM_FP32, 5), mask = osm_vector(flags, OSM_BOOL, 5);
    osm_tensor out = osm_vector(kept, OSM_FP32, 5), count = osm_scalar(&n, OSM_INT64);
    osm_tensor limit = osm_number(&(double){0.5}, OSM_FP64), result = osm_scalar(&mean, OSM_FP32);

    bool failed = osm_cat(NULL, (const osm_tensor *[]){&first, &second}, 2, 0, &x) != OSM_OK ||
                  osm_gt(NULL, &x, &limit, &mask) != OSM_OK || /* mask = x > 0.5 */
                  osm_masked_select(NULL, &x, &mask, &out, &count) != OSM_OK;
    out.shape[0] = n;
    if (failed || osm_mean(NULL, &out, NULL, 0, false, &result) != OSM_OK) {
        fprintf(stderr, "%s\n", osm_last_error());
        return 1;
    }
    printf("%g\n", mean); /* 12 */
}
