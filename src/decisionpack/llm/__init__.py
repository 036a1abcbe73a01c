"""Optional models. They only ever propose, and nothing leaves the machine unless one was named."""
