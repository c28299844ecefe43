"""`grammar`: a learned judge of whether an output is a whole, grammatical English sentence."""
