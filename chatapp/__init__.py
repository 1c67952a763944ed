import os

import django_stubs_ext

# Lets Django's classes take the type parameters that their stubs declare.
django_stubs_ext.monkeypatch()

# Recall's matrices are small. Shared among threads, each product waits for the busiest core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
