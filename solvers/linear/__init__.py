"""Hashed features, and the online learner that `mcdonald`, `thadani` and `filippova-altun` share."""
