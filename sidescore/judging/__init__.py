"""The judges at work: beside the sidecar, over files, and against people's labels."""
