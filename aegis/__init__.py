"""The command line, evaluation, and the wiring that joins the services."""
