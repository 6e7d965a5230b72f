"""How `nano` learns a look."""
