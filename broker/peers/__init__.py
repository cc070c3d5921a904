"""The brokers and FLUIDOS nodes that this broker may buy from, and the REAR protocol that it speaks."""
