"""The application, and the names that plug-ins import."""
