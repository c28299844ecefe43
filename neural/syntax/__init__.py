"""A small dependency parser whose weights are bundled. The guards on raw text read its trees."""
