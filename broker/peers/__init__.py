"""The brokers and FLUIDOS nodes that this broker may buy from, and the REAR protocol that it speaks.

`seller` is the interface for trading with one. It is implemented in `sellers`, on top of `client` and `transport`.
"""
