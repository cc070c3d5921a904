"""Keeps a database and the world that it describes together: after a restore, a loss, or a wrong kubeconfig.

`broker.db.identity` notices a restore, and `broker.runtime.restore` stops the broker from acting on it. This
package collects what the database has missed, from the sold namespaces and from peers, and records it.
"""
