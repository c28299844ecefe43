"""Hashed features, and the online learner that `mcdonald` and `filippova-altun` share."""
