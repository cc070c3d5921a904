"""One module for each command or group of commands. `broker.cli.command_registry` lists them."""
