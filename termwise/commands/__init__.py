"""The command line. Each command's module has `run(arguments)`, and is imported only when used."""
