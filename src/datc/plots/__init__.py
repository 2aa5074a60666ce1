"""Pictures of a clustering, and the page that gathers them."""
