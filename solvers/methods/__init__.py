"""A file for each ILP or reinforcement-learning method, and what several of them share."""
