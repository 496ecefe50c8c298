# The tuning cache's part of the library.
