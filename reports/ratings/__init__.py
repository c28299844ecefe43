"""Human ratings: the outputs that people see, their ratings as metrics, and how far those can be trusted."""
