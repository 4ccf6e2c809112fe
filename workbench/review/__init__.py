"""Queues, labels, and what a reading lets one claim."""
