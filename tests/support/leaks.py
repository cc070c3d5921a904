"""Finds secrets where none may be: those that are known, and any token or kubeconfig by its looks."""

import base64
import json
import re

_LOOKS = re.compile(r"brk_[\w-]{43}|eyJ[\w-]+\.eyJ[\w-]+|certificate-authority-data")
_PRIVATE_KEY = re.compile("password|kubeconfig|token", re.IGNORECASE)


def found(places, secrets):
    """Each leak as the place, the secret's start, and what stands before it. A place is text or JSON."""
    encoded = [(s, json.dumps(s)[1:-1], base64.b64encode(s.encode()).decode()) for s in secrets]
    leaks = []
    for place, content in places.items():
        text = content if isinstance(content, str) else json.dumps(content)
        seen = {form for forms in encoded for form in forms if form in text} | set(_LOOKS.findall(text))
        leaks += [(place, form[:30], text.partition(form)[0][-200:]) for form in sorted(seen)]
    return leaks


def in_cluster(plane):
    """Of all that operators have ever written there: what is not a Secret, and the secrets in the Secrets."""
    public, secrets = [], set()
    for resource, body in plane.written():
        if resource != "secrets":
            public.append(body)
        elif isinstance(body, dict):
            data = body.get("data") or {}
            secrets |= {base64.b64decode(data[key]).decode() for key in data if _PRIVATE_KEY.search(key)}
    return public, secrets - {""}
