"""What happens across all flows when an owner is revoked, or a contract is given to another owner."""
