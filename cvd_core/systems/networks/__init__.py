"""Networks whose weights are one flat vector, so that any optimizer can train any of them."""
