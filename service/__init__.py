"""Front doors: the HTTP routes, the web page and the command line."""
