"""The review desk and its queues."""
