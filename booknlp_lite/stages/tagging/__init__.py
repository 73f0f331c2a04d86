"""The chunk stages: the network, and what mends its mentions."""
