"""What this broker offers, and how it is read from Flavor manifests and Nodes."""
