/* Keeps the prices of the orders where price > 0.5 and not quantity >= 100. */
#include <opsmith/opsmith.h>
#include <stdio.h>

int main(void) {
    double prices[] = {0.25, 0.75, 2, 4}, kept[4] = {0};
    int32_t quantities[] = {1, 20, 300, 40};
    const osm_tensor price = osm_vector(prices, OSM_FP64, 4), quantity = osm_vector(quantities, OSM_INT32, 4);
    const osm_literal half = {.value = {OSM_VALUE_REAL, .as.real = 0.5}};
    const osm_literal hundred = {.value = {OSM_VALUE_INT, .as.i = 100}};
    const osm_term terms[] = {
        {.test = OSM_TEST_GT, .operand.tensor = &price, .literals = &half, .literal_count = 1},
        {.test = OSM_TEST_GE, .operand.tensor = &quantity, .literals = &hundred, .literal_count = 1},
        {.test = OSM_TEST_NOT},
        {.test = OSM_TEST_AND},
    };

    osm_subset *subset = NULL;
    osm_status status = osm_subset_create(NULL, terms, 4, &subset);
    const osm_tensor out = osm_vector(kept, OSM_FP64, osm_subset_count(subset));
    if (status == OSM_OK)
        status = osm_subset_compress(NULL, subset, &price, 0, &out);
    osm_subset_release(subset);
    if (status != OSM_OK) {
        fprintf(stderr, "%s\n", osm_last_error());
        return 1;
    }
    for (int64_t i = 0; i < out.shape[0]; i++)
        printf("%g\n", kept[i]); /* 0.75, 4 */
}
