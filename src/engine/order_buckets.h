/* Dealing a long line's words into buckets, by splitters from a sample of its keys. One step serves three
 * ends: threads get a bucket each, buckets that hold no wanted entry are never written, and a very common key
 * gets a bucket of its own, which is then in order already. */
#ifndef OSM_ENGINE_ORDER_BUCKETS_H
#define OSM_ENGINE_ORDER_BUCKETS_H

#include "engine/order.h"

enum {
    OSM_MOST_SORTERS = 16, /* every bucket costs a comparison of every key, so more threads would not gain */
    OSM_MOST_BUCKETS = 2 * OSM_MOST_SORTERS + 3
};

typedef struct osm_bucket {
    osm_key_range keys;
    int64_t skipped, kept; /* of its words, in the order of their indices */
    int64_t place;         /* among all that are kept */
} osm_bucket;

typedef struct osm_buckets {
    const osm_team *team;
    const osm_sorting *sorting;
    int count;
    osm_bucket each[OSM_MOST_BUCKETS];
    int64_t kept, skipped; /* in all, and ahead of the first that is kept */
    osm_key_range keys;    /* holds those that are kept */
    osm_split split;
    int64_t counts[OSM_MOST_SORTERS][OSM_MOST_BUCKETS]; /* by chunk */
    char *words;
} osm_buckets;

/* Chooses the buckets for keys in that range, and counts their words. False if one bucket would do. */
bool osm_plan_buckets(osm_buckets *buckets, const osm_team *team, const osm_sorting *sorting,
                      osm_key_range keys);

/* Writes the words that are kept, by the sorting's packing. A line that has changed cannot make them more. */
void osm_fill_buckets(osm_buckets *buckets, char *words);

#endif
