"""Finds leaked secrets: known values, and anything that looks like a token or a kubeconfig."""

import base64
import json
import re

_SECRET_PATTERN = re.compile(r"brk_[\w-]{43}|eyJ[\w-]+\.eyJ[\w-]+|certificate-authority-data")
_SENSITIVE_KEY = re.compile("password|kubeconfig|token", re.IGNORECASE)


def found(places, secrets):
    """Return each leak as (place, start of the secret, preceding text). `places` hold text or JSON."""
    encoded = [(s, json.dumps(s)[1:-1], base64.b64encode(s.encode()).decode()) for s in secrets]
    leaks = []
    for place, content in places.items():
        text = content if isinstance(content, str) else json.dumps(content)
        seen = {form for forms in encoded for form in forms if form in text} | set(
            _SECRET_PATTERN.findall(text)
        )
        leaks += [(place, form[:30], text.partition(form)[0][-200:]) for form in sorted(seen)]
    return leaks


def in_cluster(plane):
    """Split what operators wrote to the cluster into public objects and the sensitive values of Secrets."""
    public, secrets = [], set()
    for resource, body in plane.written():
        if resource != "secrets":
            public.append(body)
        elif isinstance(body, dict):
            data = body.get("data") or {}
            secrets |= {base64.b64decode(data[key]).decode() for key in data if _SENSITIVE_KEY.search(key)}
    return public, secrets - {""}
