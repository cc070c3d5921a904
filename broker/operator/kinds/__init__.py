"""The custom resource kinds. Each has its models, from which its CRD is generated, and its controller.

The docstrings of the models and their fields are published as the descriptions that `kubectl explain` prints.
Run `make crds` after changing one.
"""
