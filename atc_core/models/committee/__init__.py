"""`builtin`: a committee of small models, each fitted on its own resample of the pool."""
