"""How fast the product is, measured from outside: real processes, a real browser, real sockets."""
