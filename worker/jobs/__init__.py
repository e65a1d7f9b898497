"""The queue: job records, the worker process that runs them, and what keeps both in order."""
