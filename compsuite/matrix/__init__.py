"""Running a matrix of corpora, budgets, systems and seeds."""
