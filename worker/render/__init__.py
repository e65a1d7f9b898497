"""Videos that show a result: the overlay and the reframed clip."""
