"""Who speaks, to whom, and whom each mention means: rankers that take turns, each seeing the last beliefs."""
