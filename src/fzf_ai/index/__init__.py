"""A cache of every store: change detection, the worker pool, the catalog and the text segments."""
