/* Streams and events. */
#ifndef OSM_ACL_STREAMS_H
#define OSM_ACL_STREAMS_H

#include "runtime/queue.h"

#pragma GCC visibility push(default)

/* The stream that new work goes to. NULL is the default one of this thread's device. */
aclError osm_acl_open_stream(const char *call, aclrtStream handle, osm_acl_stream **stream);

#pragma GCC visibility pop

#endif
