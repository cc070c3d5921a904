"""One module for each kind: its models, from which its CRD is generated, and its controller."""
