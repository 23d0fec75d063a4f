"""The tokens and the webhooks through which other systems work with the door."""
