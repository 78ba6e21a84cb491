"""The parts that screens and forms are built from."""
