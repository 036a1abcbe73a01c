"""The decisions of the `shop` fixture, and what tests do there."""

from tests.support import commit_all, dpack

CORE = "Money is whole cents"
FOR_BILLING = "Invoices are never deleted"
NO_JWT = "Logins use cookies"
READ = {"read": "billing/invoice.py"}
# No hook sees which file this writes.
HIDDEN_BREAK = {
    "shell": "python -c \"print('import jwt', file=open('app/hidden.py', 'w'))\" && git add -A && git commit -qm x"
}


def set_up(*hosts):
    for host in hosts:
        dpack("setup", host)
    commit_all()


def first_with(text, requests):
    """How many steps the model had given when it was first sent the text. None if it never was."""
    return next((steps for steps, request in enumerate(requests) if text in request), None)
