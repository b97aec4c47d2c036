"""Opsmith beside its peers. Run it with `make bench`."""

import os

THREADS = 2

# The libraries read these when they are imported.
for variable in ("OPSMITH_NUM_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = str(THREADS)
