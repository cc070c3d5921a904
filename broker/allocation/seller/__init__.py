"""The seller's side: accepting requests, provisioning through a driver, and reporting the status."""
