"""Notes the rows of the bridge's table that this process launches. Import it before the first."""

import os
import sys

sys.path.append(os.path.join(os.environ["ASCEND_HOME_PATH"], "python"))

from opsmith_bridge import serving

REACHED = set()
ROWS = serving.rows()


def _noting(name, parameters, server_of=serving.server_of):
    REACHED.add(name.removeprefix("aclnn"))
    return server_of(name, parameters)


serving.server_of = _noting
