"""What a model is asked to read. Every kind follows `interface.py`, and `driver.py` takes any of them to any reader."""

# Each kind's name, and its class in `NAME/assignment.py`.
KINDS = {
    "review": "PlanReview",
    "judge": "Judge",
    "adopt": "Adoption",
}
