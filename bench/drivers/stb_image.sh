program *
