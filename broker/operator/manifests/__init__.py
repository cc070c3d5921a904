"""Generates the CRDs, the admission policies, the RBAC rules and the Helm chart's data files."""
