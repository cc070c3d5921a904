"""This broker's own flavors, how they are read from Flavor manifests and Nodes, and exchange rates."""
