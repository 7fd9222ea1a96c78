"""What time makes due: the barrier, waits and retries, the sweep, and retention."""
