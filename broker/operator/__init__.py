"""The Kubernetes edge: it translates a CR to a flow's call, and the result to a status.

The database is the truth. kopf only watches; each change, in a CR or in the database, queues the object, and
`reconciling` brings its status to the present level. So any step can be repeated, or cut off and resumed.
"""
