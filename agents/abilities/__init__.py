"""How each kind of request is carried out."""
