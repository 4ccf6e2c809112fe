"""The screens that lead to the reader and away from it: arms, comparisons, row lists and queues."""
