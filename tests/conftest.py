import os
import tempfile

from hypothesis import settings

# Where a fit without a log keeps its answers.
_USER_DATA = tempfile.TemporaryDirectory()
os.environ["XDG_DATA_HOME"] = _USER_DATA.name
os.environ["MPLBACKEND"] = "agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
