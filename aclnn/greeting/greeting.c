/* libge_runner, which torch_npu links to and calls nothing in. So its loading says that the client is
 * torch_npu, before that has read its settings. */
#include <stdlib.h>

#include "runtime/settings.h"

/* With its task queue, torch_npu launches on a thread of its own. Operators then go on after a failed launch,
 * and give wrong data, and the bridge would wait there for a GIL that the queue's owner may hold. The queue
 * only overlaps the host with a device, so nothing is lost without it. */
__attribute__((constructor)) static void greet(void) {
    setenv("TASK_QUEUE_ENABLE", "0", 1);
    osm_acl_serve_torch_npu();
}
