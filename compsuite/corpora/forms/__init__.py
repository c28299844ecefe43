"""The forms that users' files come in. Each reader turns one form into `RawExample`s."""
