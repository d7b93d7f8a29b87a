"""The commands of `dtcore`: each module has `add_arguments(parser)` and `run(args)`."""
