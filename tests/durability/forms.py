"""These tests have a short form, and a long one: WORKBENCH_LONG=1 pytest -s tests/durability"""

import os

IS_LONG = bool(os.environ.get("WORKBENCH_LONG"))
