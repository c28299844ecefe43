"""Tables, statistics, plots and a web page, made from finished runs alone."""
