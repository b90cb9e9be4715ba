"""How the parameters of a method's next candidate are chosen."""
