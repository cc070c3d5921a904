"""The Kubernetes operator, which translates custom resources (CRs) into service calls and results into
statuses.

The database is the source of truth: a CR's spec is a request, and its status is a projection of database
rows. Reconciliation is level-based and idempotent, so any step can be repeated, or interrupted and resumed.

`manager` runs the process. `informer` watches CRs, `reconciler` queues them in the `workqueue`, and each
module in `kinds` reconciles one kind. The home namespace is the broker's own, BROKER_NAMESPACE.
"""
