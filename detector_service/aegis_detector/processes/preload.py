"""Imported only by the process that the workers are forked from."""

import gc
import os

from aegis_detector.memory import release_freed_memory
from aegis_detector.processes import worker

worker.loaded(worker.Plan.model_validate_json(os.environ[worker.PLAN_VARIABLE]))
release_freed_memory()
gc.freeze()  # A collection would write to every object, and so give each worker its own copy.
